import { dirname, join } from 'node:path';
import { counted } from '@thinkspan/helpers';
import { SETTINGS_FILE, writeStack } from '@thinkspan/stack';
import { tell } from '../terminal.js';

export interface StackFlags {
  force?: boolean;
}

export function stackCommand(folder: string, { force = false }: StackFlags): number {
  // This file runs from dist/, which is beside the files that the stack is made from.
  const packageRoot = dirname(import.meta.dirname);
  const { written, kept, replaced } = writeStack(folder, { packageRoot, force });
  for (const path of kept) tell(`Kept your changes to ${path}.`);
  for (const { path, copy } of replaced) tell(`Replaced ${path}. Your version is in ${copy}.`);
  if (written.length === 0) tell(`The stack in ${folder} is up to date.`);
  else {
    tell(`Wrote ${counted(written.length, 'file')} in ${folder}.`);
    tell('To start or update the stack, run this there: docker compose up -d --force-recreate');
  }
  tell(`To change it, edit ${join(folder, SETTINGS_FILE)} and run this command again.`);
  return 0;
}

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { counted, UsageError } from '@thinkspan/helpers';
import { SETTINGS_FILE, writeStack } from '@thinkspan/stack';
import { tell, warn } from '../terminal.js';

interface StackFlags {
  force?: boolean;
}

/** Compose reads the first of these that it finds, in place of docker-compose.yml. */
const PREFERRED_BY_COMPOSE = ['compose.yaml', 'compose.yml'];

export function stackCommand(folder: string, { force = false }: StackFlags): number {
  // An unset shell variable gives an empty name, which would mean the current folder.
  if (folder === '')
    throw new UsageError('the name of the folder is empty. For the current folder, use a dot.');
  // This file runs from dist/, which is beside the files that the stack is made from.
  const packageRoot = dirname(import.meta.dirname);
  const { written, kept, replaced, warnings } = writeStack(folder, { packageRoot, force });
  for (const warning of warnings) warn(warning);
  for (const path of kept) tell(`Kept your changes to ${path}.`);
  for (const { path, copy } of replaced) tell(`Replaced ${path}. Your version is in ${copy}.`);
  if (written.length === 0) tell(`The stack in ${folder} is up to date.`);
  else {
    tell(`Wrote ${counted(written.length, 'file')} in ${folder}.`);
    tell('To start or update the stack, run this there: docker compose up -d --force-recreate');
  }
  tell(`To change it, edit ${join(folder, SETTINGS_FILE)} and run this command again.`);
  const preferred = PREFERRED_BY_COMPOSE.map((name) => join(folder, name)).find((path) => existsSync(path));
  if (preferred)
    warn(
      `Compose will read ${preferred}, and not the stack's docker-compose.yml. Move it away, or have it include docker-compose.yml.`,
    );
  return 0;
}

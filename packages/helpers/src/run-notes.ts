// How a program under `thinkspan run` tells it that the same turns are recorded a second way.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from './attempt.js';

/** Names the folder of notes, which lasts as long as the command. */
export const RUN_NOTES = 'THINKSPAN_RUN_NOTES';
export const HOOK_NOTE = 'hook';
export const noteOfCallTo = (port: string) => `port-${port}`;

export function leaveRunNote(name: string): void {
  const folder = process.env[RUN_NOTES];
  if (!folder) return;
  attempt(() => {
    writeFileSync(join(folder, name), '', { flag: 'wx' });
  });
}

import { join, resolve } from 'node:path';
import type { Environment } from '@thinkspan/core';
import envPaths from 'env-paths';

/** Spans can hold content, so only their owner may read them. */
export const PRIVATE_FOLDER = { recursive: true, mode: 0o700 } as const;
export const PRIVATE_FILE = { mode: 0o600 } as const;

/** The folder that holds the journal and all other state. */
export function thinkspanHome(env: Environment): string {
  if (env.THINKSPAN_HOME) return resolve(env.THINKSPAN_HOME);
  const paths = envPaths('thinkspan', { suffix: '' });
  // env-paths calls the XDG state folder `log`. Other platforms keep state with an app's data.
  return process.platform === 'darwin' || process.platform === 'win32' ? paths.data : paths.log;
}

export function journalRoot(home: string): string {
  return join(home, 'journal', 'v1');
}

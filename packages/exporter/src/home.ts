import { join, resolve } from 'node:path';
import type { Environment } from '@thinkspan/core';
import envPaths from 'env-paths';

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

/** The hooks' spans are kept apart, so that `--journal` means a user's own apps. */
export function hookJournalRoot(home: string): string {
  return journalRoot(join(home, 'hook'));
}

/** A symbol of the process, since the app's processor and the one import are in different bundles. */
const JOURNALED = Symbol.for('thinkspan.journaled');

export function markJournaled(span: object): void {
  Reflect.set(span, JOURNALED, true);
}

/** Whether a `JournalSpanProcessor` has taken this span. */
export function isJournaled(span: object): boolean {
  return JOURNALED in span;
}

import type { Environment } from '@thinkspan/core';

/** A `note` is a choice worth knowing about. A `fail` is something set up that does not work. */
export type Status = 'ok' | 'note' | 'fail';

export interface Result {
  status: Status;
  finding: string;
  advice?: string;
}

const resultOf =
  (status: Status) =>
  (finding: string, advice?: string): Result => ({ status, finding, advice });

export const ok = resultOf('ok');
export const note = resultOf('note');
export const fail = resultOf('fail');

/** A check only reads. */
export type Check = (env: Environment, cwd: string) => Result[] | Promise<Result[]>;

export interface Checks {
  checks: Check[];
  /** Makes the safe changes to the user's own settings, and returns a sentence for each. */
  fix?: (env: Environment) => string[];
}

import type { Retry } from './sender.js';

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;
/** A mistaken `Retry-After` must not stop delivery for good. */
const LONGEST_REQUESTED_WAIT_MS = 3_600_000;

/** How long to wait after the nth failure in a row. The jitter keeps processes from retrying in step. */
export function backoffMs(failures: number, { afterMs = 0 }: Retry): number {
  const ceiling = Math.min(FIRST_WAIT_MS * 2 ** (failures - 1), LONGEST_WAIT_MS);
  return Math.max(Math.min(afterMs, LONGEST_REQUESTED_WAIT_MS), ceiling * (0.5 + Math.random() / 2));
}

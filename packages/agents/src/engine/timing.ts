/** A session with no line this recent is taken to be over, and its open calls to be unanswered. */
export const IDLE_MS = 30 * 60_000;

/** The lines of one response are written together, so this much quiet means that no more are coming. */
export const QUIET_MS = 2000;

/** Epoch milliseconds. */
export function timeOf(timestamp: unknown): number | undefined {
  const at = typeof timestamp === 'string' ? Date.parse(timestamp) : NaN;
  return at >= 0 ? at : undefined;
}

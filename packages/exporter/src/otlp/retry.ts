import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;
/** A mistaken `Retry-After` must not stop delivery for good. */
const LONGEST_REQUESTED_WAIT_MS = 3_600_000;

export interface Retry {
  reason: string;
  /** The wait that the backend asked for. */
  afterMs?: number;
  /** The backend is there, but busy. */
  busy?: boolean;
}

interface RetryOptions {
  /** How long after the first failure to keep trying. */
  patienceMs: (latest: Retry) => number;
  onWait?: (retry: Retry) => void;
  /** Waits between attempts, in place of a plain timer. */
  pause?: (milliseconds: number) => Promise<void>;
  signal?: AbortSignal;
}

/** An address that has never taken a span is more likely wrong than down, and a person is waiting. */
export function patienceFor({ busy = false }: Retry, hasAnswered: boolean): number {
  return busy || hasAnswered ? 60_000 : 4000;
}

/** The one retry loop. It repeats an attempt until it works, and returns its last failure if patience runs out. */
export async function keepTrying(
  attempt: () => Promise<Retry | undefined>,
  { patienceMs, onWait, signal, pause }: RetryOptions,
): Promise<Retry | undefined> {
  let failingSince: number | undefined;
  for (let failures = 1; ; failures++) {
    const retry = await attempt();
    if (!retry) return undefined;
    // Not the time of day, which can be set back.
    failingSince ??= performance.now();
    const leftMs = failingSince + patienceMs(retry) - performance.now();
    const askedMs = Math.min(retry.afterMs ?? 0, LONGEST_REQUESTED_WAIT_MS);
    if (leftMs <= Math.max(askedMs, FIRST_WAIT_MS / 2)) return retry;
    onWait?.(retry);
    const waitMs = Math.max(askedMs, Math.min(backoffMs(failures), leftMs));
    await (pause?.(waitMs) ?? sleep(waitMs, undefined, { signal }).catch(() => undefined));
    if (signal?.aborted) return retry;
  }
}

/** The jitter keeps processes from retrying in step. */
function backoffMs(failures: number): number {
  return Math.min(FIRST_WAIT_MS * 2 ** (failures - 1), LONGEST_WAIT_MS) * (0.5 + Math.random() / 2);
}

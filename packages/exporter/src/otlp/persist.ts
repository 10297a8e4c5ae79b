import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs } from './backoff.js';
import type { Retry } from './sender.js';

export interface Persistence {
  /** How long after the first failure to keep trying. */
  patienceMs: (latest: Retry) => number;
  onWait?: (retry: Retry) => void;
  signal?: AbortSignal;
}

/** An address that has never answered is more likely wrong than down, and a person is waiting. */
export function patienceFor({ busy = false }: Retry, hasAnswered: boolean): number {
  return busy || hasAnswered ? 60_000 : 4000;
}

/** Repeats an attempt with backoff until it works. Returns its last failure if patience runs out. */
export async function persist(
  attempt: () => Promise<Retry | undefined>,
  { patienceMs, onWait, signal }: Persistence,
): Promise<Retry | undefined> {
  let failingSince: number | undefined;
  for (let failures = 1; ; failures++) {
    const retry = await attempt();
    if (!retry) return undefined;
    failingSince ??= Date.now();
    const waitMs = backoffMs(failures, retry);
    if (Date.now() + waitMs > failingSince + patienceMs(retry)) return retry;
    onWait?.(retry);
    await sleep(waitMs, undefined, { signal }).catch(() => undefined);
    if (signal?.aborted) return retry;
  }
}

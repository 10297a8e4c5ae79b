import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs } from './backoff.js';
import type { Retry } from './sender.js';

export interface Persistence {
  /** How long to keep trying. */
  patienceMs: number;
  onWait?: (retry: Retry) => void;
  signal?: AbortSignal;
}

/** Repeats an attempt with backoff until it works. Returns its last failure if patience runs out. */
export async function persist(
  attempt: () => Promise<Retry | undefined>,
  { patienceMs, onWait, signal }: Persistence,
): Promise<Retry | undefined> {
  let deadline: number | undefined;
  for (let failures = 1; ; failures++) {
    const retry = await attempt();
    if (!retry) return undefined;
    deadline ??= Date.now() + patienceMs;
    const waitMs = backoffMs(failures, retry);
    if (Date.now() + waitMs > deadline) return retry;
    onWait?.(retry);
    await sleep(waitMs, undefined, { signal }).catch(() => undefined);
    if (signal?.aborted) return retry;
  }
}

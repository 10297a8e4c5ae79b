import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { asCount, asObject, attempt } from '@thinkspan/helpers';
import { PRIVATE_FILE, readJsonIfPresent } from '@thinkspan/helpers/files';
import type { SegmentSender } from './segment-sender.js';

const SHORTEST_MS = 1500;
export const LONGEST_EXIT_MS = 10_000;
/** After each exit that got no answer the next waits longer. A backend that outlasts them all hangs, and is not waited for again soon. */
const WAITS_MS = [SHORTEST_MS, 3000, 6000, LONGEST_EXIT_MS];
const EXITS_BETWEEN_TRIALS = 64;

/**
 * How long an app that is ending waits for a silent backend. A slow one looks like one that hangs,
 * and giving up on it too soon sends the same spans at every run, so runs share what they learn.
 */
export class ExitTimeout {
  readonly milliseconds: number;
  readonly #path: string;
  readonly #unanswered: number;

  constructor(folder: string) {
    this.#path = join(folder, 'patience.json');
    const { unanswered, latencyMs } = asObject(readJsonIfPresent(this.#path));
    this.#unanswered = asCount(unanswered) ?? 0;
    const trial = WAITS_MS[this.#unanswered % EXITS_BETWEEN_TRIALS] ?? SHORTEST_MS;
    this.milliseconds = Math.min(Math.max(trial, 2 * (asCount(latencyMs) ?? 0)), LONGEST_EXIT_MS);
  }

  /** Tells later runs how the backend behaved during this exit. */
  learnFrom({ answeredAt, waitingSince, latencyMs }: SegmentSender): void {
    const isUnanswered =
      waitingSince !== undefined && performance.now() - waitingSince >= this.milliseconds * 0.9;
    const isUsual = this.#unanswered === 0 && Math.max(this.milliseconds, 2 * latencyMs) <= SHORTEST_MS;
    if (isUnanswered) this.#save({ unanswered: this.#unanswered + 1 });
    else if (answeredAt !== undefined && !isUsual) this.#save({ latencyMs: Math.round(latencyMs) });
  }

  #save(state: object): void {
    attempt(() => {
      writeFileSync(this.#path, JSON.stringify(state), PRIVATE_FILE);
    });
  }
}

import { guard } from '../guard.js';

/** Something that owes a span, and waits on the app before it can end it. */
export interface Waiting {
  /** When it last made progress, in epoch milliseconds, or `undefined` while it needs no deadline. */
  readonly idleSince: number | undefined;
  /** Ends the span with what is known. */
  abandon(): void;
}

const CHECKS_PER_WAIT = 20;

/** Gives up on what has waited too long, so that every span ends and memory stays bounded. */
export class Deadlines {
  readonly #maxWaitMs: number;
  readonly #waiting = new Set<Waiting>();
  #timer: NodeJS.Timeout | undefined;

  constructor(maxWaitMs: number) {
    this.#maxWaitMs = maxWaitMs;
  }

  add(item: Waiting): void {
    this.#waiting.add(item);
    this.#timer ??= setInterval(() => {
      this.#abandonOverdue();
    }, this.#maxWaitMs / CHECKS_PER_WAIT).unref();
  }

  delete(item: Waiting): void {
    this.#waiting.delete(item);
  }

  /** Returns whether anything was waiting. */
  abandonAll(): boolean {
    const anyWaiting = this.#waiting.size > 0;
    this.#abandon(() => true);
    return anyWaiting;
  }

  #abandonOverdue(): void {
    const cutoff = Date.now() - this.#maxWaitMs;
    this.#abandon(({ idleSince }) => idleSince !== undefined && idleSince <= cutoff);
  }

  #abandon(isDue: (item: Waiting) => boolean): void {
    for (const item of this.#waiting) {
      if (!isDue(item)) continue;
      this.#waiting.delete(item);
      guard(() => {
        item.abandon();
      });
    }
    if (this.#waiting.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}

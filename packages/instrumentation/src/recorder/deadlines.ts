import { guard, warnOnce } from '../guard.js';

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
  readonly #maxIdle: () => number;
  /** The size at which the idle are next counted. */
  #countAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(maxWaitMs: number, maxIdle = () => Infinity) {
    this.#maxIdle = maxIdle;
    this.#maxWaitMs = maxWaitMs;
  }

  add(item: Waiting): void {
    this.#waiting.add(item);
    if (this.#waiting.size > Math.max(this.#maxIdle(), this.#countAt)) this.#abandonExcess();
    this.#timer ??= setInterval(() => {
      this.#abandonOverdue();
    }, this.#maxWaitMs / CHECKS_PER_WAIT).unref();
  }

  delete(item: Waiting): void {
    this.#waiting.delete(item);
    if (this.#waiting.size === 0) this.#countAt = 0;
  }

  /** Returns whether anything was waiting. */
  abandonAll(): boolean {
    const anyWaiting = this.#waiting.size > 0;
    this.#abandon(() => true);
    return anyWaiting;
  }

  #abandonExcess(): void {
    const most = this.#maxIdle();
    const idle = [...this.#waiting].filter(({ idleSince }) => idleSince !== undefined);
    const excess = new Set(
      idle.length > most
        ? idle.sort((left, right) => Number(left.idleSince) - Number(right.idleSince)).slice(0, -most)
        : [],
    );
    if (excess.size > 0)
      warnOnce(
        'unread',
        `over ${String(most)} responses are unread, so the oldest are marked unknown. Read or cancel each stream.`,
      );
    this.#abandon((item) => excess.has(item));
    this.#countAt = this.#waiting.size + most / 10;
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

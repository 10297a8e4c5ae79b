import { messageOf } from '@thinkspan/helpers';
import { backoffMs } from '../otlp/backoff.js';
import type { Retry } from '../otlp/sender.js';

/** How long spans gather before they are sent. */
const GATHER_MS = 1000;
/** A flush gives up after this long without an answer, and after the longer time in any case. */
const PATIENCE_MS = 1500;
const LONGEST_FLUSH_MS = 10_000;
const CHECK_EVERY_MS = 50;
/** A backend that failed this recently is not worth a second try while the app waits. */
const JUST_FAILED_MS = 100;

/** Runs delivery passes in the background, one at a time, and backs off while they fail. */
export class DeliveryLoop {
  /** Why the last pass stopped early, if it did. */
  failure: Retry | undefined;

  readonly #pass: () => Promise<Retry | undefined>;
  readonly #lastProgress: () => number;
  #running: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #failures = 0;
  #notBefore = 0;
  #stopped = false;

  constructor(pass: () => Promise<Retry | undefined>, lastProgress: () => number) {
    this.#pass = pass;
    this.#lastProgress = lastProgress;
  }

  /** Asks for a pass soon. This never keeps the process from exiting. */
  wake(afterMs = GATHER_MS): void {
    if (this.#stopped) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      if (this.#running) this.wake();
      else void this.#run();
    }, afterMs).unref();
  }

  /** Delivers what waits, for as long as the backend keeps answering. It never rejects. */
  flush(): Promise<void> {
    const started = Date.now();
    return new Promise((resolve) => {
      const finish = () => {
        clearInterval(check);
        resolve();
      };
      // The sockets do not hold the process open, so this timer is what does.
      const check = setInterval(() => {
        const silentMs = Date.now() - Math.max(started, this.#lastProgress());
        if (silentMs >= PATIENCE_MS || Date.now() - started >= LONGEST_FLUSH_MS) finish();
      }, CHECK_EVERY_MS);
      void this.#runNow().then(finish);
    });
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  async #runNow(): Promise<void> {
    // A pass that is under way may have read the journal before the latest spans were in it.
    await this.#running;
    if (Date.now() >= this.#notBefore) await this.#run();
  }

  #run(): Promise<void> {
    this.#running ??= this.#pass()
      .catch((error: unknown): Retry => ({ reason: messageOf(error) }))
      .then((retry) => {
        this.#running = undefined;
        this.failure = retry;
        this.#failures = retry ? this.#failures + 1 : 0;
        if (!retry) return;
        const waitMs = backoffMs(this.#failures, retry);
        this.#notBefore = Date.now() + Math.min(waitMs, Math.max(retry.afterMs ?? 0, JUST_FAILED_MS));
        clearTimeout(this.#timer);
        this.#timer = undefined;
        this.wake(waitMs);
      });
    return this.#running;
  }
}

import { messageOf } from '@thinkspan/helpers';
import { keepTrying, type Retry } from '../otlp/retry.js';

/** How long spans gather before they are sent. */
const GATHER_MS = 1000;
/** A pass with no new spans finds what another process left when it died. */
const IDLE_PASS_MS = 20_000;
/** A backend that failed this recently is not worth a second try while the app waits. */
const JUST_FAILED_MS = 100;
const CHECK_EVERY_MS = 50;

/** Runs delivery passes in the background, one at a time. It never keeps the process from exiting. */
export class DeliveryLoop {
  /** Why the last pass stopped early, if it did. */
  failure: Retry | undefined;

  readonly #pass: () => Promise<Retry | undefined>;
  readonly #stop = new AbortController();
  /** Those who wait for the next pass that begins. */
  readonly #flushes: (() => void)[] = [];
  #hasNewSpans = true;
  #notBefore = 0;
  #pausing: { end: () => void; isIdle: boolean } | undefined;

  constructor(pass: () => Promise<Retry | undefined>) {
    this.#pass = pass;
    void this.#run();
  }

  /** Asks for a pass soon. */
  wake(): void {
    this.#hasNewSpans = true;
    if (this.#pausing?.isIdle) this.#pausing.end();
  }

  /** Delivers what waits now, unless `isOutOfPatience` says to stop. It never rejects. */
  flush(isOutOfPatience: () => boolean): Promise<void> {
    if (this.#stop.signal.aborted || performance.now() < this.#notBefore) return Promise.resolve();
    return new Promise((resolve) => {
      const finish = () => {
        clearInterval(check);
        resolve();
      };
      // The sockets do not hold the process open, so this timer is what does.
      const check = setInterval(() => {
        if (isOutOfPatience()) finish();
      }, CHECK_EVERY_MS);
      this.#flushes.push(finish);
      this.#pausing?.end();
    });
  }

  stop(): void {
    this.#stop.abort();
    this.#pausing?.end();
  }

  async #run(): Promise<void> {
    const { signal } = this.#stop;
    for (;;) {
      if (!this.#hasNewSpans) await this.#pause(IDLE_PASS_MS, true);
      await this.#pause(GATHER_MS);
      if (signal.aborted) return;
      await keepTrying(() => this.#attempt(), {
        patienceMs: () => Infinity,
        pause: (ms) => this.#pause(ms),
        signal,
      });
    }
  }

  async #attempt(): Promise<Retry | undefined> {
    // A pass that is under way may have read the journal before a flush's spans were in it.
    const flushes = this.#flushes.splice(0);
    this.#hasNewSpans = false;
    this.failure = await this.#pass().catch((error: unknown): Retry => ({ reason: messageOf(error) }));
    if (this.failure) {
      this.#notBefore = performance.now() + Math.max(this.failure.afterMs ?? 0, JUST_FAILED_MS);
      flushes.push(...this.#flushes.splice(0));
    } else {
      this.#notBefore = 0;
    }
    for (const finish of flushes) finish();
    return this.failure;
  }

  #pause(milliseconds: number, isIdle = false): Promise<void> {
    if (this.#flushes.length > 0 || this.#stop.signal.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        this.#pausing = undefined;
        resolve();
      };
      const timer = setTimeout(end, milliseconds).unref();
      this.#pausing = { end, isIdle };
    });
  }
}

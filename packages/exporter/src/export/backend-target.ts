import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { counted } from '@thinkspan/helpers';
import { publicUrl, type Destination } from '../otlp/destination.js';
import { keepTrying, patienceFor, type Retry } from '../otlp/retry.js';
import { Sender } from '../otlp/sender.js';
import { OnceSender } from './once-sender.js';
import type { Target, Written } from './span-export.js';

interface BackendOptions {
  resend: boolean;
  /** Never give up, until this aborts. */
  waitUntil?: AbortSignal;
  warn: (message: string) => void;
}

export class UndeliveredError extends Error {
  override name = 'UndeliveredError';
}

/** An OTLP backend, which is sent only the spans that it lacks. */
export class BackendTarget implements Target {
  readonly url: string;
  refused = 0;
  /** Spans that the backend took from a batch without saying which they were, so that a rerun repeats them. */
  unidentified = 0;

  readonly #options: BackendOptions;
  readonly #sender: OnceSender;
  #hasAnswered = false;
  #lastWait: string | undefined;

  constructor(destination: Destination, home: string, options: BackendOptions) {
    this.url = publicUrl(destination);
    this.#options = options;
    this.#sender = new OnceSender(home, new Sender(destination), {
      resend: options.resend,
      skipPartlyTaken: options.waitUntil !== undefined,
    });
  }

  has(spanId: string): boolean {
    return this.#sender.has(spanId);
  }

  awaits(spanId: string): boolean {
    return this.#sender.awaits(spanId);
  }

  async write(spans: ReadableSpan[]): Promise<Written> {
    const { waitUntil, warn } = this.#options;
    const result = { written: 0, skipped: 0 };
    const failure = await keepTrying(() => this.#send(spans, result), {
      patienceMs: (retry) => (waitUntil ? Infinity : patienceFor(retry, this.#hasAnswered)),
      onWait: ({ reason }) => {
        if (reason !== this.#lastWait) warn(`waiting for ${this.url}: ${reason}`);
        this.#lastWait = reason;
      },
      signal: waitUntil,
    });
    if (failure) throw new UndeliveredError(`cannot send to ${this.url}: ${failure.reason}`);
    return result;
  }

  async #send(spans: ReadableSpan[], into: Written): Promise<Retry | undefined> {
    const result = await this.#sender.send(spans);
    if (result.retry) return result.retry;
    into.skipped = result.skipped ?? 0;
    into.written = spans.length - into.skipped;
    this.#hasAnswered ||= into.written > 0;
    for (const { spans: batch, count, reason } of result.refusals) {
      into.written -= count;
      this.refused += count;
      this.unidentified += batch.length - count;
      this.#options.warn(`${this.url} refused ${counted(count, 'span')} (${reason})`);
    }
    return undefined;
  }
}

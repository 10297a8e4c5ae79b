import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { counted } from '@thinkspan/helpers';
import { publicUrl, type Destination } from '../otlp/destination.js';
import { patienceFor, persist } from '../otlp/persist.js';
import { Sender, type Retry } from '../otlp/sender.js';
import { SentSpans, type RepeatOptions } from './sent-spans.js';
import { idOf, type Target, type Written } from './span-export.js';

export interface BackendOptions extends RepeatOptions {
  /** Never give up, until this aborts. */
  waitUntil?: AbortSignal;
  onWait?: (reason: string) => void;
  onRefusal: (reason: string) => void;
}

export class UndeliveredError extends Error {
  override name = 'UndeliveredError';
}

/** An OTLP backend, which is sent only the spans that it lacks. */
export class BackendTarget implements Target {
  refused = 0;
  /** Spans that the backend took from a batch without saying which they were, so that a rerun repeats them. */
  unidentified = 0;

  readonly #sender: Sender;
  readonly #options: BackendOptions;
  readonly #sent: SentSpans;
  #hasAnswered = false;

  constructor(destination: Destination, home: string, options: BackendOptions) {
    this.#sender = new Sender(destination);
    this.#options = options;
    this.#sent = new SentSpans(home, destination, options);
  }

  has(spanId: string): boolean {
    return this.#sent.has(spanId);
  }

  awaits(spanId: string): boolean {
    return this.#sent.awaits(spanId);
  }

  async write(spans: ReadableSpan[]): Promise<Written> {
    const { waitUntil, onWait } = this.#options;
    const result = { written: 0, skipped: 0 };
    const failure = await persist(() => this.#send(spans, result), {
      patienceMs: (retry) => (waitUntil ? Infinity : patienceFor(retry, this.#hasAnswered)),
      onWait: ({ reason }) => onWait?.(reason),
      signal: waitUntil,
    });
    if (failure)
      throw new UndeliveredError(`cannot send to ${publicUrl(this.#sender.destination)}: ${failure.reason}`);
    return result;
  }

  async #send(spans: ReadableSpan[], into: Written): Promise<Retry | undefined> {
    const result = await this.#sent.sendNew(spans, idOf, (fresh) => this.#sender.send(fresh));
    if (result.retry) return result.retry;
    into.skipped = result.skipped ?? 0;
    into.written = spans.length - into.skipped;
    this.#hasAnswered ||= into.written > 0;
    for (const { items, count, reason } of result.refusals) {
      into.written -= count;
      this.refused += count;
      this.unidentified += items.length - count;
      this.#options.onRefusal(
        `${publicUrl(this.#sender.destination)} refused ${counted(count, 'span')} (${reason})`,
      );
    }
    return undefined;
  }
}

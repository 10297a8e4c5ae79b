import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { counted } from '@thinkspan/helpers';
import { claim, PRIVATE_FOLDER, readIfPresent } from '@thinkspan/helpers/files';
import { destinationId, publicUrl, type Destination } from '../otlp/destination.js';
import { patienceFor, persist } from '../otlp/persist.js';
import { Sender, type Retry } from '../otlp/sender.js';
import { Ledger } from './ledger.js';
import { idOf, type Target, type Written } from './span-export.js';

export interface BackendOptions {
  /** Send spans again that this destination has taken before. */
  resend?: boolean;
  /** For a sender that runs by itself: OTLP forbids it to repeat a batch of which the backend took a part. */
  skipPartlyTaken?: boolean;
  /** Never give up, until this aborts. */
  waitUntil?: AbortSignal;
  onWait?: (reason: string) => void;
  onRefusal: (reason: string) => void;
}

export class UndeliveredError extends Error {
  override name = 'UndeliveredError';
}

const [SENT, PARTLY_TAKEN] = ['sent.txt', 'partial.txt'];

export function exportStateFolder(home: string, destination: Destination): string {
  return join(home, 'export', 'v1', destinationId(destination));
}

/** How many spans were in batches of which the backend took only a part, and have not been sent again. */
export function countPartlyTaken(home: string, destination: Destination): number {
  const folder = exportStateFolder(home, destination);
  const ids = readIfPresent(join(folder, PARTLY_TAKEN))?.match(/\w+/g);
  const sent = ids && new Ledger(join(folder, SENT));
  return ids?.filter((id) => !sent?.has(id)).length ?? 0;
}

/** An OTLP backend, with a ledger of the span ids that it has accepted. */
export class BackendTarget implements Target {
  refused = 0;
  /** Spans that the backend took from a batch without saying which they were, so that a rerun repeats them. */
  unidentified = 0;

  readonly #sender: Sender;
  readonly #options: BackendOptions;
  readonly #claimPath: string;
  readonly #sent: Ledger;
  readonly #partlyTaken: Ledger;
  #hasAnswered = false;

  constructor(destination: Destination, home: string, options: BackendOptions) {
    const folder = exportStateFolder(home, destination);
    mkdirSync(folder, PRIVATE_FOLDER);
    this.#sender = new Sender(destination);
    this.#options = options;
    this.#claimPath = join(folder, `${SENT}.claim`);
    this.#sent = new Ledger(join(folder, SENT));
    this.#partlyTaken = new Ledger(join(folder, PARTLY_TAKEN));
  }

  has(spanId: string): boolean {
    const { resend, skipPartlyTaken = false } = this.#options;
    return !resend && (this.#sent.has(spanId) || (skipPartlyTaken && this.#partlyTaken.has(spanId)));
  }

  async write(spans: ReadableSpan[]): Promise<Written> {
    const { waitUntil, onWait } = this.#options;
    const result = { written: 0, skipped: 0 };
    const attempt = async (): Promise<Retry | undefined> => {
      // Several hooks can hold the same spans, and only one of them should send each.
      const release = claim(this.#claimPath);
      return release
        ? this.#send(spans, result).finally(release)
        : { reason: 'another export is sending', busy: true };
    };
    const failure = await persist(attempt, {
      patienceMs: (retry) => (waitUntil ? Infinity : patienceFor(retry, this.#hasAnswered)),
      onWait: ({ reason }) => onWait?.(reason),
      signal: waitUntil,
    });
    if (failure)
      throw new UndeliveredError(`cannot send to ${publicUrl(this.#sender.destination)}: ${failure.reason}`);
    return result;
  }

  async #send(spans: ReadableSpan[], into: Written): Promise<Retry | undefined> {
    this.#sent.catchUp();
    this.#partlyTaken.catchUp();
    const fresh = spans.filter((span) => !this.has(idOf(span)));
    into.skipped = spans.length - fresh.length;
    if (fresh.length === 0) return undefined;
    const result = await this.#sender.send(fresh);
    if (result.retry) return result.retry;
    this.#hasAnswered = true;

    const inDoubt = new Set(result.refusals.flatMap(({ items }) => items));
    this.#sent.add(fresh.filter((span) => !inDoubt.has(span)).map(idOf));
    into.written = fresh.length;
    for (const { items, count, reason } of result.refusals) {
      if (count < items.length) this.#partlyTaken.add(items.map(idOf));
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

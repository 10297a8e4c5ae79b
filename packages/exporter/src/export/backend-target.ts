import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { counted, IdSet } from '@thinkspan/helpers';
import { claim, PRIVATE_FILE, PRIVATE_FOLDER, readLines } from '@thinkspan/helpers/files';
import { destinationId, publicUrl, type Destination } from '../otlp/destination.js';
import { patienceFor, persist } from '../otlp/persist.js';
import { Sender, type Retry } from '../otlp/sender.js';
import type { Target } from './span-export.js';

export interface BackendOptions {
  /** Send spans again that this destination has taken before. */
  resend?: boolean;
  /** Never give up, until this aborts. */
  waitUntil?: AbortSignal;
  onWait?: (reason: string) => void;
  onRefusal: (reason: string) => void;
}

export class UndeliveredError extends Error {
  override name = 'UndeliveredError';
}

export function exportStateFolder(home: string, destination: Destination): string {
  return join(home, 'export', 'v1', destinationId(destination));
}

const idOf = (span: ReadableSpan) => span.spanContext().spanId;

/** An OTLP backend, with a ledger of the span ids that it has accepted: one to a line, only appended. */
export class BackendTarget implements Target {
  refused = 0;

  readonly #sender: Sender;
  readonly #options: BackendOptions;
  readonly #ledger: string;
  readonly #accepted = new IdSet();
  #ledgerOffset = 0;
  #hasAnswered = false;

  constructor(destination: Destination, home: string, options: BackendOptions) {
    const folder = exportStateFolder(home, destination);
    this.#sender = new Sender(destination);
    this.#options = options;
    this.#ledger = join(folder, 'sent.txt');
    mkdirSync(folder, PRIVATE_FOLDER);
    appendFileSync(this.#ledger, '', PRIVATE_FILE);
    this.#readLedger();
  }

  has(spanId: string): boolean {
    return !this.#options.resend && this.#accepted.has(spanId);
  }

  async write(spans: ReadableSpan[]): Promise<number> {
    const { waitUntil, onWait } = this.#options;
    let written = 0;
    const attempt = async (): Promise<Retry | undefined> => {
      // Several hooks can hold the same spans, and only one of them should send each.
      const release = claim(`${this.#ledger}.claim`);
      if (!release) return { reason: 'another export is sending', busy: true };
      const result = await this.#send(spans).finally(release);
      if (typeof result !== 'number') return result;
      written = result;
      return undefined;
    };
    const failure = await persist(attempt, {
      patienceMs: (retry) => (waitUntil ? Infinity : patienceFor(retry, this.#hasAnswered)),
      onWait: ({ reason }) => onWait?.(reason),
      signal: waitUntil,
    });
    if (failure)
      throw new UndeliveredError(`cannot send to ${publicUrl(this.#sender.destination)}: ${failure.reason}`);
    return written;
  }

  async #send(spans: ReadableSpan[]): Promise<number | Retry> {
    this.#readLedger();
    const fresh = spans.filter((span) => !this.has(idOf(span)));
    if (fresh.length === 0) return 0;
    const result = await this.#sender.send(fresh);
    if (result.retry) return result.retry;
    this.#hasAnswered = true;

    let written = fresh.length;
    const done = new Set(fresh.map(idOf).filter((id) => !this.#accepted.has(id)));
    for (const { spans: group, count, reason } of result.refusals) {
      // A partial success does not say which spans were left out, and OTLP forbids sending it again.
      if (count >= group.length) for (const span of group) done.delete(idOf(span));
      written -= count;
      this.refused += count;
      this.#options.onRefusal(
        `${publicUrl(this.#sender.destination)} refused ${counted(count, 'span')} (${reason})`,
      );
    }
    // The leading line feed ends any line that a killed run left torn.
    if (done.size > 0) appendFileSync(this.#ledger, `\n${[...done].join('\n')}\n`);
    return written;
  }

  #readLedger(): void {
    for (const { bytes, end, terminated } of readLines(this.#ledger, this.#ledgerOffset)) {
      if (!terminated) break;
      if (bytes) this.#accepted.add(bytes.toString('latin1'));
      this.#ledgerOffset = end;
    }
  }
}

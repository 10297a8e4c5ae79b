import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { claim, PRIVATE_FOLDER, readIfPresent } from '@thinkspan/helpers/files';
import { destinationId, type Destination } from '../otlp/destination.js';
import type { SendResult } from '../otlp/reply.js';
import type { Sender } from '../otlp/sender.js';
import { Ledger } from './ledger.js';
import { idOf } from './span-export.js';

/** The ids that a backend took, those in batches of which it took a part, and those that a hook put in the journal. */
const LEDGERS = { sent: 'sent.txt', partlyTaken: 'partial.txt', journaled: 'journaled.txt' };

/** It has a state folder for each destination that was exported to, named by its id. */
export const exportStateRoot = (home: string) => join(home, 'export', 'v1');
export const exportStateFolder = (home: string, destination: Destination) =>
  join(exportStateRoot(home), destinationId(destination));

/** How many spans were in batches of which the backend took only a part, and have not been sent again. */
export function countPartlyTaken(home: string, destination: Destination): number {
  const folder = exportStateFolder(home, destination);
  const ids = readIfPresent(join(folder, LEDGERS.partlyTaken))?.match(/\w+/g);
  const sent = ids && new Ledger(join(folder, LEDGERS.sent));
  return ids?.filter((id) => !sent?.has(id)).length ?? 0;
}

/** Says whether a span was sent or journaled for any of the destinations whose state folders these are. */
export function readHandledSpans(folders: string[]): (spanId: string) => boolean {
  const ledgers = folders.flatMap((folder) =>
    Object.values(LEDGERS).map((name) => new Ledger(join(folder, name))),
  );
  return (spanId) => ledgers.some((ledger) => ledger.has(spanId));
}

interface RepeatOptions {
  /** Send spans again that this destination has taken before. */
  resend?: boolean;
  /** For a sender that runs by itself: OTLP forbids it to repeat a batch of which the backend took a part. */
  skipPartlyTaken?: boolean;
}

/** Sends a log's spans only once. `export` and the hooks share its record of what a destination has taken. */
export class OnceSender {
  readonly destination: Destination;
  readonly #folder: string;
  readonly #sent: Ledger;
  readonly #partlyTaken: Ledger;
  #journaled: Ledger | undefined;

  constructor(
    home: string,
    private readonly sender: Sender,
    private readonly options: RepeatOptions,
  ) {
    this.destination = sender.destination;
    this.#folder = exportStateFolder(home, sender.destination);
    mkdirSync(this.#folder, PRIVATE_FOLDER);
    this.#sent = new Ledger(join(this.#folder, LEDGERS.sent));
    this.#partlyTaken = new Ledger(join(this.#folder, LEDGERS.partlyTaken));
  }

  has(spanId: string): boolean {
    const { resend, skipPartlyTaken = false } = this.options;
    return !resend && (this.#sent.has(spanId) || (skipPartlyTaken && this.#partlyTaken.has(spanId)));
  }

  get journaled(): Ledger {
    return (this.#journaled ??= new Ledger(join(this.#folder, LEDGERS.journaled)));
  }

  awaits(spanId: string): boolean {
    return !this.#sent.has(spanId) && this.journaled.has(spanId);
  }

  async send(spans: ReadableSpan[]): Promise<SendResult> {
    // Several processes can hold the same spans, and only one of them should send each.
    const release = claim(join(this.#folder, `${LEDGERS.sent}.claim`));
    if (!release) return { retry: { reason: 'another export is sending', busy: true } };
    try {
      this.#sent.catchUp();
      this.#partlyTaken.catchUp();
      const fresh = spans.filter((span) => !this.has(idOf(span)));
      const result = fresh.length > 0 ? await this.sender.send(fresh) : { refusals: [] };
      if (result.retry) return result;
      const inDoubt = new Set(result.refusals.flatMap((refusal) => refusal.spans));
      this.#sent.add(fresh.filter((span) => !inDoubt.has(span)).map(idOf));
      for (const refusal of result.refusals)
        if (refusal.count < refusal.spans.length) this.#partlyTaken.add(refusal.spans.map(idOf));
      return { ...result, skipped: spans.length - fresh.length };
    } finally {
      release();
    }
  }
}

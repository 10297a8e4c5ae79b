import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { claim, PRIVATE_FOLDER, readIfPresent } from '@thinkspan/helpers/files';
import { destinationId, type Destination } from '../otlp/destination.js';
import type { SendResult } from '../otlp/reply.js';
import { Ledger } from './ledger.js';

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

/** The spans of logs that one destination has taken. `export` and the hooks share it, so that none goes twice. */
export class SentSpans {
  readonly #options: RepeatOptions;
  readonly #claimPath: string;
  readonly #sent: Ledger;
  readonly #partlyTaken: Ledger;
  readonly #folder: string;
  #journaled: Ledger | undefined;

  constructor(home: string, destination: Destination, options: RepeatOptions) {
    const folder = (this.#folder = exportStateFolder(home, destination));
    mkdirSync(folder, PRIVATE_FOLDER);
    this.#options = options;
    this.#claimPath = join(folder, `${LEDGERS.sent}.claim`);
    this.#sent = new Ledger(join(folder, LEDGERS.sent));
    this.#partlyTaken = new Ledger(join(folder, LEDGERS.partlyTaken));
  }

  has(spanId: string): boolean {
    const { resend, skipPartlyTaken = false } = this.#options;
    return !resend && (this.#sent.has(spanId) || (skipPartlyTaken && this.#partlyTaken.has(spanId)));
  }

  get journaled(): Ledger {
    return (this.#journaled ??= new Ledger(join(this.#folder, LEDGERS.journaled)));
  }

  awaits(spanId: string): boolean {
    return !this.#sent.has(spanId) && this.journaled.has(spanId);
  }

  /** Sends the items that the destination lacks, and records those that it takes. */
  async sendNew<Item>(
    items: Item[],
    idOf: (item: Item) => string,
    send: (items: Item[]) => Promise<SendResult<Item>>,
  ): Promise<SendResult<Item>> {
    // Several processes can hold the same spans, and only one of them should send each.
    const release = claim(this.#claimPath);
    if (!release) return { retry: { reason: 'another export is sending', busy: true } };
    try {
      this.#sent.catchUp();
      this.#partlyTaken.catchUp();
      const fresh = items.filter((item) => !this.has(idOf(item)));
      const result = fresh.length > 0 ? await send(fresh) : { refusals: [] };
      if (result.retry) return result;
      const inDoubt = new Set(result.refusals.flatMap((refusal) => refusal.items));
      this.#sent.add(fresh.filter((item) => !inDoubt.has(item)).map(idOf));
      for (const refusal of result.refusals)
        if (refusal.count < refusal.items.length) this.#partlyTaken.add(refusal.items.map(idOf));
      return { ...result, skipped: items.length - fresh.length };
    } finally {
      release();
    }
  }
}

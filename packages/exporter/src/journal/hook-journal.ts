import { rmSync } from 'node:fs';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import type { Environment } from '@thinkspan/core';
import { OnceSender } from '../export/once-sender.js';
import { idOf, type Target, type Written } from '../export/span-export.js';
import { hookJournalRoot } from '../home.js';
import { destinationId, type Destination } from '../otlp/destination.js';
import { encodeLine } from '../otlp/encode.js';
import { keepTrying, patienceFor, type Retry } from '../otlp/retry.js';
import { Sender } from '../otlp/sender.js';
import { readDestination } from '../otlp/settings.js';
import { DeliveryLoop } from './delivery-loop.js';
import { DestinationStore } from './layout.js';
import { readLimits } from './limits.js';
import { SegmentSender } from './segment-sender.js';
import { listSegments } from './segments.js';
import { openWriter, type SegmentWriter } from './writer.js';

/** Where a hook puts a log's spans, so that their delivery no longer needs the log. */
export class HookJournal implements Target {
  readonly destination: Destination;
  readonly #store: DestinationStore;
  readonly #once: OnceSender;
  readonly #writer: SegmentWriter;
  readonly #sender: SegmentSender;
  #loop: DeliveryLoop | undefined;

  constructor(home: string, env: Environment) {
    const destination = (this.destination = readDestination(env));
    const store = (this.#store = new DestinationStore(hookJournalRoot(home), destinationId(destination)));
    this.#once = new OnceSender(home, new Sender(destination, { env }), { skipPartlyTaken: true });
    this.#sender = new SegmentSender(store, this.#once);
    this.#writer = openWriter(store, store.waiting, readLimits(env), destination);
  }

  has(spanId: string): boolean {
    return this.#once.journaled.has(spanId) || this.#once.has(spanId);
  }

  write(spans: ReadableSpan[]): Promise<Written> {
    this.#once.journaled.catchUp();
    const fresh = spans.filter((span) => !this.has(idOf(span)));
    if (fresh.length > 0) {
      this.#writer.append(Buffer.concat(fresh.map((span) => encodeLine([span]))));
      // A span that is noted is never read from its log again, so a power failure must not take it.
      this.#writer.sync();
      this.#once.journaled.add(fresh.map(idOf));
    }
    void this.#loop?.flush(() => true);
    return Promise.resolve({ written: fresh.length, skipped: spans.length - fresh.length });
  }

  /** Later spans go in another batch, so that one session's refusal does not set another's aside. */
  endSegment(): void {
    this.#writer.close();
  }

  /** Delivers in the background while `work` runs, and then what is left, unless the backend stays away. */
  async deliverDuring(work: () => Promise<void>): Promise<void> {
    this.#loop = new DeliveryLoop(() => this.#deliver());
    await work();
    this.endSegment();
    await this.#loop.flush(() => false);
    this.#loop.stop();
    const { failure } = this.#loop;
    if (!failure) return;
    // The loop's failure counts as the first attempt, so that a wait that the backend asked for is kept.
    const earlier = [failure];
    await keepTrying(async () => earlier.pop() ?? this.#deliver(), {
      patienceMs: (retry) => patienceFor(retry, this.#sender.answeredAt !== undefined),
    });
  }

  async #deliver(): Promise<Retry | undefined> {
    const retry = await this.#sender.deliver(this.#writer.segments());
    // Audits read the logs themselves, so nothing needs these.
    for (const { path } of listSegments(this.#store.delivered)) rmSync(path, { force: true });
    return retry;
  }
}

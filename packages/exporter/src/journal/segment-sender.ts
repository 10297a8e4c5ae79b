import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { attempt, counted, messageOf } from '@thinkspan/helpers';
import { claim, errorCode, PRIVATE_FOLDER, readLines } from '@thinkspan/helpers/files';
import { OtlpDecoder } from '../otlp/decode.js';
import { publicUrl } from '../otlp/destination.js';
import { encodeLine } from '../otlp/encode.js';
import type { Refusal } from '../otlp/reply.js';
import type { Retry } from '../otlp/retry.js';
import type { Sender } from '../otlp/sender.js';
import type { DestinationStore } from './layout.js';
import { warn } from './limits.js';
import { noteLoss } from './losses.js';
import { readCursor, removeCursor, sizeOf, writeCursor, type Segment } from './segments.js';
import { SegmentWriter } from './writer.js';

/** Small enough that reading a batch does not stall the app, and that a socket's buffer holds it. */
export const BATCH_BYTES = 512 * 1024;

const CLAIMED: Retry = { reason: 'another process is delivering them', busy: true };

/** Carries the lines of segments to one destination, at least once, and files them in that destination's store. */
export class SegmentSender {
  /** The destination, as it may be shown. */
  readonly url: string;
  delivered = 0;
  /** By `performance.now()`: when the backend last answered a batch, and since when it has owed an answer. */
  answeredAt: number | undefined;
  waitingSince: number | undefined;
  /** How long the last answer took. */
  latencyMs = 0;

  /** Cursors that a full or read-only disk would not take. */
  readonly #unsaved = new Map<string, number>();

  constructor(
    private readonly store: DestinationStore,
    private readonly sender: Pick<Sender, 'destination' | 'send'>,
  ) {
    this.url = publicUrl(sender.destination);
  }

  /**
   * Sends the whole lines that wait in each segment, also in one that is still open, whose writer may
   * have died unseen. Returns why it stopped early, or that another process has a segment that `matters`.
   */
  async deliver(
    segments: Segment[],
    matters: (segment: Segment) => boolean = () => true,
  ): Promise<Retry | undefined> {
    let claimed: Retry | undefined;
    for (const segment of segments) {
      const retry = await this.#deliverSegment(segment);
      if (retry && retry !== CLAIMED) return retry;
      if (retry && matters(segment)) claimed = retry;
    }
    return claimed;
  }

  /** Sends spans, and sets aside those that the backend refuses for good. */
  async send(spans: ReadableSpan[], areOnDisk: boolean): Promise<Retry | undefined> {
    if (spans.length === 0) return undefined;
    const started = (this.waitingSince = performance.now());
    const result = await this.sender.send(spans);
    this.waitingSince = undefined;
    if (result.retry) return result.retry;
    this.answeredAt = performance.now();
    this.latencyMs = this.answeredAt - started;

    const refused = result.refusals.reduce((sum, { count }) => sum + count, 0);
    this.delivered += spans.length - refused - (result.skipped ?? 0);
    for (const refusal of result.refusals) {
      const failure = this.#setAside(refusal);
      // Spans in a segment can wait there. Those in memory would hold up all that follow.
      if (failure && areOnDisk) return { reason: failure };
      if (failure) warn(`DATA LOST: ${failure}`);
    }
    return undefined;
  }

  cursorOf({ path }: Segment): number {
    return Math.max(this.#unsaved.get(path) ?? 0, readCursor(path));
  }

  async #deliverSegment(segment: Segment): Promise<Retry | undefined> {
    const { path } = segment;
    // Asked first: a line can be added until the moment that a segment closes.
    const { closed } = segment;
    while (this.cursorOf(segment) < sizeOf(path)) {
      const release = claim(`${path}.claim`);
      if (!release) return CLAIMED;
      const step = await this.#deliverBatch(segment, closed).finally(release);
      if (step !== true) return step || undefined;
    }
    if (closed) this.#archive(path);
    return undefined;
  }

  /** Returns whether it got further, or why the batch has to wait. */
  async #deliverBatch(segment: Segment, closed: boolean): Promise<boolean | Retry> {
    const { path } = segment;
    const start = this.cursorOf(segment);
    const batch = readBatch(path, start, closed);
    const retry = await this.send(batch.spans, true);
    if (retry) return retry;
    if (batch.broken > 0) warn(`skipped ${counted(batch.broken, 'torn line')} in ${path}.`);
    if (batch.damaged > 0)
      attempt(() => {
        noteLoss(this.store.root, batch.damaged, 'damage');
      });
    if (batch.end === start) return false;
    try {
      writeCursor(path, batch.end);
    } catch {
      this.#unsaved.set(path, batch.end);
    }
    return true;
  }

  #archive(path: string): void {
    try {
      mkdirSync(this.store.delivered, PRIVATE_FOLDER);
      renameSync(path, join(this.store.delivered, basename(path)));
    } catch (error) {
      // Where its cursor says that it is delivered, moving it only keeps the folder short.
      if (errorCode(error) !== 'ENOENT' && !(this.#unsaved.has(path) && this.#remove(path))) return;
    }
    attempt(removeCursor.bind(undefined, path));
    this.#unsaved.delete(path);
  }

  /** With no room to record that a segment is delivered, every run would send it again. */
  #remove(path: string): boolean {
    try {
      rmSync(path);
    } catch {
      return false;
    }
    warn('the disk is full, so delivered spans are not kept for the audit.');
    return true;
  }

  /** Returns why that was not possible. */
  #setAside({ spans, count, reason }: Refusal): string | undefined {
    const refusal = `${this.url} refused ${counted(count, 'span')} (${reason}).`;
    const writer = new SegmentWriter(this.store.refused, Infinity);
    try {
      writer.append(Buffer.concat(spans.map((span) => encodeLine([span]))));
      writer.close();
    } catch (error) {
      return `${refusal} The batch could not be set aside: ${messageOf(error)}`;
    }
    const copies =
      count < spans.length
        ? `, with copies of the ${counted(spans.length - count, 'span')} that it took`
        : '';
    warn(
      `${refusal} The batch is set aside. To send it again${copies}: npx thinkspan flush --retry ${this.store.id}`,
    );
    return undefined;
  }
}

function readBatch(path: string, start: number, closed: boolean) {
  const decoder = new OtlpDecoder();
  const batch = { spans: [] as ReadableSpan[], end: start, broken: 0, damaged: 0 };
  try {
    for (const { bytes, end, terminated } of readLines(path, start)) {
      if (!terminated && !closed) break;
      const spans = bytes && decoder.decode(bytes.toString());
      if (spans) batch.spans.push(...spans);
      else batch.broken++;
      // A power failure leaves zeros. A killed writer leaves a line without its end, of a span that it never stored.
      if (!spans && (terminated || bytes?.includes(0))) batch.damaged++;
      batch.end = end;
      if (end - start >= BATCH_BYTES) break;
    }
  } catch (error) {
    // Another process has delivered the segment, or has removed it to keep the cap and reported that.
    if (errorCode(error) !== 'ENOENT') throw error;
  }
  return batch;
}

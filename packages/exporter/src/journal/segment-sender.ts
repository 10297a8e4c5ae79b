import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt, counted, messageOf } from '@thinkspan/helpers';
import { claim, errorCode, PRIVATE_FOLDER, readLines } from '@thinkspan/helpers/files';
import type { SentSpans } from '../export/sent-spans.js';
import { OtlpDecoder } from '../otlp/decode.js';
import { publicUrl } from '../otlp/destination.js';
import type { Refusal } from '../otlp/reply.js';
import type { Retry } from '../otlp/retry.js';
import type { Sender } from '../otlp/sender.js';
import { looksWhole } from '../otlp/splice.js';
import type { DestinationStore } from './layout.js';
import { warn } from './limits.js';
import { readCursor, removeCursor, sizeOf, writeCursor, type Segment } from './segments.js';
import { SegmentWriter } from './writer.js';

/** Small enough that reading a batch does not stall the app, and that a socket's buffer holds it. */
export const BATCH_BYTES = 512 * 1024;

const NEWLINE = Buffer.from('\n');
const CLAIMED: Retry = { reason: 'another process is delivering them', busy: true };

const isRequest = (line: Buffer) => new OtlpDecoder().decode(line.toString()) !== undefined;
const idOf = (line: Buffer) => /"spanId":"(\w+)"/.exec(line.toString('latin1'))?.[1] ?? '';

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

  readonly #store: DestinationStore;
  readonly #sender: Sender;
  readonly #sent: SentSpans | undefined;
  /** Cursors that a full or read-only disk would not take. */
  readonly #unsaved = new Map<string, number>();

  /** `sent` is for the spans of logs, which `export` can send too. */
  constructor(store: DestinationStore, sender: Sender, sent?: SentSpans) {
    this.url = publicUrl(sender.destination);
    this.#store = store;
    this.#sender = sender;
    this.#sent = sent;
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

  /** Sends lines, and sets aside those that the backend refuses for good. `onDisk` is the batch that they were read in. */
  async send(lines: Buffer[], onDisk?: { broken: number }): Promise<Retry | undefined> {
    if (lines.length === 0) return undefined;
    const started = (this.waitingSince = performance.now());
    const send = (some: Buffer[]) => this.#sender.sendLines(some);
    const result = await (this.#sent?.sendNew(lines, idOf, send) ?? send(lines));
    this.waitingSince = undefined;
    if (result.retry) return result.retry;
    this.answeredAt = performance.now();
    this.latencyMs = this.answeredAt - started;

    this.delivered += result.refusals.reduce(
      (rest, { count }) => rest - count,
      lines.length - (result.skipped ?? 0),
    );
    for (const refusal of result.refusals) {
      // Lines go out unparsed, so one that was damaged on the disk shows only now.
      const sound = refusal.count === refusal.items.length ? refusal.items.filter(isRequest) : refusal.items;
      if (sound.length === refusal.items.length) {
        const failure = this.#setAside(refusal);
        // Lines in a segment can wait there. Those in memory would hold up all that follow.
        if (failure && onDisk) return { reason: failure };
        if (failure) warn(`DATA LOST: ${failure}`);
        continue;
      }
      if (onDisk) onDisk.broken += refusal.items.length - sound.length;
      const retry = await this.send(sound, onDisk);
      if (retry) return retry;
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
    const retry = await this.send(batch.lines, batch);
    if (retry) return retry;
    if (batch.broken > 0) warn(`skipped ${counted(batch.broken, 'torn line')} in ${path}.`);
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
      mkdirSync(this.#store.delivered, PRIVATE_FOLDER);
      renameSync(path, join(this.#store.delivered, basename(path)));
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
  #setAside({ items, count, reason }: Refusal<Buffer>): string | undefined {
    const refusal = `${this.url} refused ${counted(count, 'span')} (${reason}).`;
    const writer = new SegmentWriter(this.#store.refused, Infinity);
    try {
      writer.append(Buffer.concat(items.flatMap((line) => [line, NEWLINE])));
      writer.close();
    } catch (error) {
      return `${refusal} The batch could not be set aside: ${messageOf(error)}`;
    }
    const copies =
      count < items.length
        ? `, with copies of the ${counted(items.length - count, 'span')} that it took`
        : '';
    warn(
      `${refusal} The batch is set aside. To send it again${copies}: npx thinkspan flush --retry ${this.#store.id}`,
    );
    return undefined;
  }
}

function readBatch(path: string, start: number, closed: boolean) {
  const batch = { lines: [] as Buffer[], end: start, broken: 0 };
  try {
    for (const { bytes, end, terminated } of readLines(path, start)) {
      if (!terminated && !closed) break;
      if (bytes && looksWhole(bytes) && (terminated || isRequest(bytes)))
        batch.lines.push(Buffer.from(bytes));
      else batch.broken++;
      batch.end = end;
      if (end - start >= BATCH_BYTES) break;
    }
  } catch (error) {
    // Another process has delivered the segment, or has removed it to keep the cap and reported that.
    if (errorCode(error) !== 'ENOENT') throw error;
  }
  return batch;
}

import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { counted, messageOf, parseJson } from '@thinkspan/helpers';
import {
  claim,
  decodeText,
  errorCode,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  readLines,
} from '@thinkspan/helpers/files';
import { OtlpDecoder } from '../otlp/decode.js';
import { publicUrl } from '../otlp/destination.js';
import { encodeLine } from '../otlp/encode.js';
import type { Refusal, Retry, Sender } from '../otlp/sender.js';
import type { Warn } from './limits.js';
import {
  cursorPath,
  DELIVERED_FOLDER,
  listSegments,
  readCursor,
  REFUSED_FOLDER,
  removeCursor,
  sizeOf,
  type Segment,
} from './segments.js';
import { SegmentWriter } from './writer.js';

/** Small enough that reading a batch does not stall the app, and that a socket's buffer holds it. */
export const BATCH_BYTES = 512 * 1024;

/** Carries the spans that wait in one folder of the journal to their destination, at least once. */
export class Courier {
  delivered = 0;
  refused = 0;
  /** When the backend last answered a batch, in epoch milliseconds. */
  lastProgress = 0;

  readonly #root: string;
  readonly #folder: string;
  readonly #sender: Sender;
  readonly #warn: Warn;
  readonly #decoder = new OtlpDecoder();
  /** Cursors that a full or read-only disk would not take. */
  readonly #unsaved = new Map<string, number>();

  constructor(root: string, folder: string, sender: Sender, warn: Warn) {
    this.#root = root;
    this.#folder = join(root, folder);
    this.#sender = sender;
    this.#warn = warn;
  }

  /** Sends what waits in the segments that `wants` picks. Returns why it stopped early, if it did. */
  async deliver(wants: (segment: Segment) => boolean): Promise<Retry | undefined> {
    let busy: Retry | undefined;
    for (const segment of listSegments(this.#folder).filter(wants)) {
      for (let more = true; more;) {
        const release = claim(`${segment.path}.claim`);
        if (!release) {
          busy = { reason: 'another process is delivering them' };
          break;
        }
        const step = await this.#deliverBatch(segment).finally(release);
        if (typeof step !== 'boolean') return step;
        more = step;
      }
    }
    return busy;
  }

  /** Sends spans, and sets aside those that the backend refuses for good. */
  async send(spans: ReadableSpan[]): Promise<Retry | undefined> {
    if (spans.length === 0) return undefined;
    const result = await this.#sender.send(spans);
    if (result.retry) return result.retry;
    const refused = result.refusals.reduce((sum, { count }) => sum + count, 0);
    for (const refusal of result.refusals) this.#setAside(refusal);
    this.refused += refused;
    this.delivered += spans.length - refused;
    this.lastProgress = Date.now();
    return undefined;
  }

  cursorOf({ path }: Segment): number {
    return Math.max(this.#unsaved.get(path) ?? 0, readCursor(path));
  }

  /** Returns whether the segment may hold more, or why the batch has to wait. */
  async #deliverBatch(segment: Segment): Promise<boolean | Retry> {
    const start = this.cursorOf(segment);
    if (start >= sizeOf(segment.path)) {
      if (segment.closed) this.#archive(segment);
      return false;
    }
    const { spans, end, broken } = this.#readBatch(segment, start);
    const retry = await this.send(spans);
    if (retry) return retry;
    if (broken > 0) this.#warn(`skipped ${counted(broken, 'torn line')} in ${segment.path}.`);
    try {
      writeFileSync(cursorPath(segment.path), String(end), PRIVATE_FILE);
    } catch {
      this.#unsaved.set(segment.path, end);
    }
    return end > start;
  }

  #readBatch(segment: Segment, start: number) {
    const batch = { spans: [] as ReadableSpan[], end: start, broken: 0 };
    try {
      for (const { bytes, end, terminated } of readLines(segment.path, start)) {
        if (!terminated && !segment.closed) break;
        const spans = bytes && this.#decoder.decode(parseJson(decodeText(bytes)));
        if (spans) batch.spans.push(...spans);
        else batch.broken++;
        batch.end = end;
        if (end - start >= BATCH_BYTES) break;
      }
    } catch (error) {
      // Another process removed the segment to keep the cap, and has reported that.
      if (errorCode(error) !== 'ENOENT') throw error;
    }
    return batch;
  }

  #archive({ path }: Segment): void {
    try {
      mkdirSync(join(this.#root, DELIVERED_FOLDER), PRIVATE_FOLDER);
      renameSync(path, join(this.#root, DELIVERED_FOLDER, basename(path)));
      removeCursor(path);
      this.#unsaved.delete(path);
    } catch {
      // Its cursor already says that it is delivered. Moving it only keeps this folder short.
    }
  }

  #setAside({ spans, count, reason }: Refusal): void {
    const folder = join(this.#root, REFUSED_FOLDER);
    const refusal = `${publicUrl(this.#sender.destination)} refused ${counted(count, 'span')} (${reason}).`;
    const writer = new SegmentWriter(folder, Infinity);
    try {
      for (const span of spans) writer.append(encodeLine([span]));
      writer.close();
      this.#warn(`${refusal} The batch is set aside. To send it again: thinkspan export "${folder}"`);
    } catch (error) {
      this.#warn(`${refusal} The batch could not be set aside: ${messageOf(error)}`);
    }
  }
}

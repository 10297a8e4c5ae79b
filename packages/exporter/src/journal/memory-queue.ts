import { OtlpDecoder } from '../otlp/decode.js';
import type { Retry } from '../otlp/retry.js';
import { BATCH_BYTES, type SegmentSender } from './segment-sender.js';

const MAX_MEMORY_BYTES = 64 * 1024 * 1024;

/** Holds the lines that the journal could not, until they are sent or the process ends. */
export class MemoryQueue {
  readonly #lines: Buffer[] = [];
  #bytes = 0;
  #dropped = 0;

  /** How many lines would be lost if the process ended now. */
  get unsent(): number {
    return this.#lines.length + this.#dropped;
  }

  /** Returns false when the queue is full, and the line is lost. */
  add(line: Buffer): boolean {
    if (this.#bytes + line.length > MAX_MEMORY_BYTES) {
      this.#dropped++;
      return false;
    }
    this.#lines.push(line);
    this.#bytes += line.length;
    return true;
  }

  async deliver(segmentSender: SegmentSender): Promise<Retry | undefined> {
    while (this.#lines.length > 0) {
      const batch = [];
      let bytes = 0;
      for (const line of this.#lines) {
        batch.push(line);
        bytes += line.length;
        if (bytes >= BATCH_BYTES) break;
      }
      const decoder = new OtlpDecoder();
      const spans = batch.flatMap((line) => decoder.decode(line.toString()) ?? []);
      const retry = await segmentSender.send(spans, false);
      if (retry) return retry;
      this.#lines.splice(0, batch.length);
      this.#bytes -= bytes;
    }
    return undefined;
  }
}

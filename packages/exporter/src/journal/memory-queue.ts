import { parseJson } from '@thinkspan/helpers';
import { decodeText } from '@thinkspan/helpers/files';
import { OtlpDecoder } from '../otlp/decode.js';
import type { Retry } from '../otlp/sender.js';
import { BATCH_BYTES, type Courier } from './courier.js';

export const MAX_MEMORY_BYTES = 64 * 1024 * 1024;

/** Holds the lines that the journal could not, until they are sent or the process ends. */
export class MemoryQueue {
  dropped = 0;
  readonly #lines: Uint8Array[] = [];
  #bytes = 0;

  get length(): number {
    return this.#lines.length;
  }

  /** Returns false when the queue is full, and the line is lost. */
  add(line: Uint8Array): boolean {
    if (this.#bytes + line.length > MAX_MEMORY_BYTES) {
      this.dropped++;
      return false;
    }
    this.#lines.push(line);
    this.#bytes += line.length;
    return true;
  }

  async deliver(courier: Courier): Promise<Retry | undefined> {
    const decoder = new OtlpDecoder();
    while (this.#lines.length > 0) {
      const batch = [];
      let bytes = 0;
      for (const line of this.#lines) {
        batch.push(line);
        bytes += line.length;
        if (bytes >= BATCH_BYTES) break;
      }
      const retry = await courier.send(
        batch.flatMap((line) => decoder.decode(parseJson(decodeText(line))) ?? []),
      );
      if (retry) return retry;
      this.#lines.splice(0, batch.length);
      this.#bytes -= bytes;
    }
    return undefined;
  }
}

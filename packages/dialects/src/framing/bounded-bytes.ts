import { parseBoundedJson } from '@thinkspan/helpers';

/** The most that is held of one body or one event. Anything larger is passed on unread. */
export const MAX_BODY_BYTES = 32 * 1024 * 1024;

const decoder = new TextDecoder();

/** Gathers copies of chunks, up to the limit. */
export class BoundedBytes {
  length = 0;
  #chunks: Uint8Array[] = [];

  /** Returns false, and lets go of everything, once the limit is passed. */
  push(chunk: Uint8Array): boolean {
    this.length += chunk.length;
    if (this.length > MAX_BODY_BYTES) this.#chunks = [];
    else this.#chunks.push(Buffer.from(chunk));
    return this.length <= MAX_BODY_BYTES;
  }

  take(): Buffer {
    this.length = 0;
    return Buffer.concat(this.#chunks.splice(0));
  }

  takeText(): string {
    return decoder.decode(this.take());
  }

  takeJson(): unknown {
    return parseBoundedJson(this.takeText());
  }
}

import { Readable } from 'node:stream';
import { MAX_BODY_BYTES } from '@thinkspan/dialects';

/** Gives a body's bytes, or a stream of the whole of it if they are too many to hold. */
export async function holdBody(body: Readable): Promise<Buffer | Readable> {
  const reader = body[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
  const chunks: Buffer[] = [];
  for (let length = 0; length <= MAX_BODY_BYTES;) {
    const next = await reader.next();
    if (next.done) return Buffer.concat(chunks);
    chunks.push(next.value);
    length += next.value.length;
  }
  async function* whole() {
    yield* chunks.splice(0);
    yield* reader;
  }
  // A client that leaves is dealt with where its connection closes.
  return Readable.from(whole()).on('error', () => undefined);
}

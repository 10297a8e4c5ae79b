import { Decompress } from 'fzstd';
import { bytesByPath, plainBytes, type ByteSource } from './lines.js';

const MAGIC = 0xfd2fb528;
/** Small, because a few compressed bytes can stand for a great many. */
const INPUT_BYTES = 2048;
const CHUNK_BYTES = 256 * 1024;

/** For `readLines`: a file's bytes from any offset of its decompressed form. */
export function decompressing(file: number, start: number): ByteSource {
  return contentOf((from) => plainBytes(file, from), start);
}

/** The same, for a reader that keeps no file open. */
export function contentFrom(path: string, start: number): ByteSource {
  return contentOf((from) => bytesByPath(path, from), start);
}

/** All of a file's decompressed form, unless that is longer than `limit`. */
export function readContent(path: string, limit: number): Buffer | undefined {
  const [read, chunk] = [contentFrom(path, 0), Buffer.allocUnsafe(CHUNK_BYTES)];
  const pieces: Buffer[] = [];
  for (let length = 0, count; (count = read(chunk)) > 0;) {
    if ((length += count) > limit) return undefined;
    pieces.push(Buffer.from(chunk.subarray(0, count)));
  }
  return Buffer.concat(pieces);
}

function contentOf(bytesFrom: (start: number) => ByteSource, start: number): ByteSource {
  if (!isZstd(bytesFrom(0))) return bytesFrom(start);
  const read = zstdBytes(bytesFrom(0));
  const skipped = Buffer.allocUnsafe(Math.min(start, CHUNK_BYTES));
  for (let left = start; left > 0;) left -= read(skipped.subarray(0, left)) || left;
  return read;
}

export const isCompressed = (path: string) => isZstd(bytesByPath(path, 0));

function isZstd(read: ByteSource): boolean {
  const start = Buffer.alloc(4);
  return read(start) === 4 && start.readUInt32LE() === MAGIC;
}

function zstdBytes(compressed: ByteSource): ByteSource {
  const ready: Uint8Array[] = [];
  const stream = new Decompress((block) => block.length > 0 && ready.push(block));
  let ended = false;
  return (into) => {
    while (ready.length === 0 && !ended) {
      const input = Buffer.alloc(INPUT_BYTES);
      const count = compressed(input);
      stream.push(input.subarray(0, count), (ended = count === 0));
    }
    const block = ready.shift();
    if (!block) return 0;
    if (block.length > into.length) ready.unshift(block.subarray(into.length));
    into.set(block.subarray(0, into.length));
    return Math.min(block.length, into.length);
  };
}

import { Decompress } from 'fzstd';
import { bytesByPath, plainBytes, type ByteSource } from './lines.js';

const MAGIC = 0xfd2fb528;
/** Small, because a few compressed bytes can stand for a great many. */
const INPUT_BYTES = 2048;

/** For `readLines`: a file's bytes, decompressed if it is zstd. Such a file is whole, so it is read only from its start. */
export function decompressing(file: number, start: number): ByteSource {
  if (!isZstd(plainBytes(file, 0))) return plainBytes(file, start);
  return start === 0 ? zstdBytes(plainBytes(file, 0)) : () => 0;
}

/** A file's bytes from any offset of its decompressed form. It keeps no file open. */
export function contentFrom(path: string, start: number): ByteSource {
  if (!isCompressed(path)) return bytesByPath(path, start);
  const read = zstdBytes(bytesByPath(path, 0));
  const skipped = Buffer.allocUnsafe(Math.min(start, 1024 * 1024));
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

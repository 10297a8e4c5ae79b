import { readSync } from 'node:fs';
import { Decompress } from 'fzstd';
import { plainBytes, type ByteSource } from './lines.js';

const MAGIC = 0xfd2fb528;
/** Small, because a few compressed bytes can stand for a great many. */
const INPUT_BYTES = 2048;

/** For `readLines`: a file's bytes, decompressed if it is zstd. Such a file is whole, so it is read only from its start. */
export function decompressing(file: number, start: number): ByteSource {
  if (!isZstd(file)) return plainBytes(file, start);
  return start === 0 ? zstdBytes(file) : () => 0;
}

function isZstd(file: number): boolean {
  const start = Buffer.alloc(4);
  return readSync(file, start, { position: 0 }) === 4 && start.readUInt32LE() === MAGIC;
}

function zstdBytes(file: number): ByteSource {
  const ready: Uint8Array[] = [];
  const stream = new Decompress((block) => block.length > 0 && ready.push(block));
  let position = 0;
  let ended = false;
  return (into) => {
    while (ready.length === 0 && !ended) {
      const input = Buffer.alloc(INPUT_BYTES);
      const count = readSync(file, input, { position });
      position += count;
      stream.push(input.subarray(0, count), (ended = count === 0));
    }
    const block = ready.shift();
    if (!block) return 0;
    if (block.length > into.length) ready.unshift(block.subarray(into.length));
    into.set(block.subarray(0, into.length));
    return Math.min(block.length, into.length);
  };
}

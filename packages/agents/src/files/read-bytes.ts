import { closeSync, openSync, readSync } from 'node:fs';

/** A file's bytes from `start` up to `end`, as far as it has them. */
export function readBytes(path: string, start: number, end: number): Buffer {
  const [position, file] = [Math.max(0, start), openSync(path, 'r')];
  try {
    const bytes = Buffer.alloc(end - position);
    return bytes.subarray(0, readSync(file, bytes, { position }));
  } finally {
    closeSync(file);
  }
}

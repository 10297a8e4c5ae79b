import { closeSync, openSync, readSync } from 'node:fs';

/** Far above any real line: a transcript's longest are a few megabytes. */
export const MAX_LINE_BYTES = 64 * 1024 * 1024;
export const LINE_TOO_LONG = `longer than the limit of ${String(MAX_LINE_BYTES / 1024 / 1024)} MiB`;

const CHUNK_BYTES = 256 * 1024;
/** Many readers want only the first line. */
const FIRST_READ_BYTES = 8 * 1024;
const NEWLINE = 0x0a;

/** The buffer of the last reader to finish. One for each of many small files would keep the garbage collector busy. */
let spare: Buffer<ArrayBuffer> | undefined;

export interface Line {
  /** The line without its line feed, valid until the next is read. Absent when it is past the limit. */
  bytes: Buffer | undefined;
  /** The offset of the next line. */
  end: number;
  /** False for a last line that may still be being written. */
  terminated: boolean;
}

/** Fills a buffer with the next bytes of a file, and gives their count, which is 0 at the end. */
export type ByteSource = (into: Buffer) => number;

export function plainBytes(file: number, start: number): ByteSource {
  let position = start;
  return (into) => {
    const count = readSync(file, into, { position });
    position += count;
    return count;
  };
}

/** For a reader that is never told when it is done, and so cannot keep the file open. */
export function bytesByPath(path: string, start: number): ByteSource {
  let position = start;
  return (into) => {
    const file = openSync(path, 'r');
    try {
      const count = plainBytes(file, position)(into);
      position += count;
      return count;
    } finally {
      closeSync(file);
    }
  };
}

/**
 * Streams the lines of a file from a byte offset. `readline` will not do: it also splits on U+2028,
 * which JSON strings may hold, and it gives no offsets to resume from and has no limit.
 * It reads as if the file ended at `length`.
 */
export function* readLines(
  path: string,
  start = 0,
  source = plainBytes,
  length = Infinity,
): Generator<Line, void> {
  const file = openSync(path, 'r');
  const chunk = spare ?? Buffer.allocUnsafe(CHUNK_BYTES);
  spare = undefined;
  try {
    const read = source(file, start);
    let buffer = chunk;
    let held = 0;
    let position = start;
    let tooLong = false;
    for (;;) {
      const wanted = position === start ? FIRST_READ_BYTES : Infinity;
      const count = read(buffer.subarray(held, held + Math.min(wanted, length - position)));
      if (count === 0) break;
      position += count;
      const filled = buffer.subarray(0, held + count);
      let from = 0;
      for (let at = filled.indexOf(NEWLINE, held); at !== -1; at = filled.indexOf(NEWLINE, from)) {
        const bytes = tooLong ? undefined : filled.subarray(from, at);
        from = at + 1;
        tooLong = false;
        yield { bytes, end: position - filled.length + from, terminated: true };
      }
      held = filled.length - from;
      if (held > MAX_LINE_BYTES) tooLong = true;
      if (tooLong) held = 0;
      else if (held < buffer.length) filled.copy(buffer, 0, from);
      else buffer = Buffer.concat([filled], Math.min(buffer.length * 4, MAX_LINE_BYTES + 1));
    }
    if (held > 0 || tooLong) {
      yield { bytes: tooLong ? undefined : buffer.subarray(0, held), end: position, terminated: false };
    }
  } finally {
    spare = chunk;
    closeSync(file);
  }
}

const decoder = new TextDecoder();

/** Decodes UTF-8, and drops a byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

import { statSync, type Stats } from 'node:fs';
import { ATTR, type Attributes, type LogPosition } from '@thinkspan/core';
import {
  attempt,
  hasText,
  isObject,
  messageOf,
  parseJson,
  type JsonObject,
  type OnProblem,
} from '@thinkspan/helpers';
import { PrefixDigests } from '@thinkspan/helpers/digests';
import { decodeText, errorCode, LINE_TOO_LONG, readLines } from '@thinkspan/helpers/files';
import { decompressing, readContent } from '@thinkspan/helpers/zstd';
import type { LogOptions, LogReader } from '../store.js';
import { readBytes } from './read-bytes.js';

/** A log that is one JSON document has to be parsed whole. */
const MAX_DOCUMENT_BYTES = 256 * 1024 * 1024;
const CHECKED_BYTES = 256;

/** A line that only opens an object is how a document that is laid out for reading begins. */
export const opensDocument = (firstLine: string) => firstLine.trim() === '{';

export const logLines = (path: string, start = 0, length?: number) =>
  readLines(path, start, decompressing, length);

/** Whether a log is one JSON document, which its agent rewrites in place. */
export function isDocument(path: string): boolean {
  for (const { bytes } of logLines(path)) return bytes !== undefined && opensDocument(decodeText(bytes));
  return false;
}

/** Reads one log or file of spans as it grows: JSON lines, compressed or not, or one JSON document. */
export class LogFile implements LogReader {
  readonly path: string;
  position: LogPosition = { file: this, end: 0 };

  readonly #onProblem: OnProblem;
  readonly #length: number | undefined;
  readonly #once: boolean;
  #digests: PrefixDigests | undefined;
  #lacksLineFeed = false;
  #offset = 0;
  #line = 1;
  /** Why the last line cannot be read, while it may yet be finished. */
  #unfinished: string | undefined;
  /** The file as it was at the last read, and its last bytes then. */
  #seen: { stats: Stats; tail: Buffer | undefined } | undefined;
  #isDocument = false;

  constructor(path: string, { onProblem, lengths, once = false }: LogOptions) {
    this.#once = once;
    this.path = path;
    this.#length = lengths?.get(path);
    this.#onProblem = onProblem;
  }

  get changesInPlace(): boolean {
    return this.#isDocument;
  }

  get isMidLine(): boolean {
    return this.#unfinished !== undefined;
  }

  get modifiedAt(): number | undefined {
    return this.#seen?.stats.mtimeMs;
  }

  witness(end: number): Attributes | undefined {
    if (this.#isDocument) return undefined;
    const prefix = attempt(() => (this.#digests ??= new PrefixDigests(this.path)).upTo(end));
    return prefix?.bytes === end ? { [ATTR.LOG_BYTES]: end, [ATTR.LOG_DIGEST]: prefix.digest } : undefined;
  }

  /** Whether what was read is no longer the start of the file, as after a tool has pruned it. */
  wasRewritten(): boolean {
    const now = this.#seen && statSync(this.path, { throwIfNoEntry: false });
    if (!this.#seen || !now || isSame(now, this.#seen.stats)) return false;
    const { stats, tail } = this.#seen;
    return this.#isDocument || now.size <= stats.size || !tail?.equals(tailOf(this.path, stats.size));
  }

  *read(): Generator<JsonObject, void> {
    const wasSeen = this.#seen !== undefined;
    try {
      const stats = statSync(this.path);
      if (this.#seen && isSame(stats, this.#seen.stats)) return;
      this.#seen = { stats, tail: this.#once ? undefined : tailOf(this.path, stats.size) };
      this.#unfinished = undefined;
      yield* this.#readLines(stats.size);
    } catch (error) {
      // A log that was moved is found in its new place, and one that was deleted has nothing more to give.
      if (!wasSeen || errorCode(error) !== 'ENOENT')
        this.#onProblem({ path: this.path, reason: messageOf(error) });
    }
  }

  giveUpOnLine(): void {
    if (this.#unfinished) this.skipLine(this.#unfinished);
    this.#unfinished = undefined;
  }

  /** Reports the line that was read last. */
  skipLine(reason: string): void {
    const isUnended = this.isMidLine || this.#lacksLineFeed;
    // A download can be one line, and a line feed after it mends nothing.
    const isCut = this.#isDocument || isUnended || (this.#line === 1 && !this.#hasSecondLine());
    this.#onProblem({ path: this.path, line: this.#isDocument ? undefined : this.#line, isCut, reason });
  }

  #hasSecondLine(): boolean {
    let count = 0;
    for (const { bytes } of logLines(this.path, 0, this.#length))
      if (++count > 1 && (!bytes || hasText(decodeText(bytes)))) return true;
    return false;
  }

  *#readLines(size: number): Generator<JsonObject, void> {
    for (const { bytes, end, terminated } of logLines(this.path, this.#offset, this.#length)) {
      const text = bytes && decodeText(bytes);
      const record = text && parseJson(text);
      // A line ends in the same place whether or not its line feed came with it.
      if (this.#lacksLineFeed && terminated) this.position.end = end;
      this.#lacksLineFeed = isObject(record) && !terminated;
      if (isObject(record)) {
        this.position = { file: this, end };
        yield record;
      } else if (this.#offset === 0 && text !== undefined && terminated && opensDocument(text)) {
        yield* this.#readDocument(size);
        return;
      } else if (text === undefined || hasText(text)) {
        const reason = text === undefined ? LINE_TOO_LONG : 'not a whole JSON object';
        if (!terminated) {
          this.#unfinished = reason;
          return;
        }
        this.skipLine(reason);
      }
      this.#offset = end;
      if (terminated) this.#line++;
    }
  }

  *#readDocument(size: number): Generator<JsonObject, void> {
    this.#isDocument = true;
    const bytes = size <= MAX_DOCUMENT_BYTES && readContent(this.path, MAX_DOCUMENT_BYTES);
    if (!bytes) throw new Error('it is one JSON document, and larger than the limit of 256 MiB');
    const document = parseJson(decodeText(bytes));
    if (isObject(document)) yield document;
    else this.#unfinished = 'it is not one whole JSON document. If it holds several, `jq -c` can convert it';
  }
}

/** A log's first record that `pick` makes something of. What is wrong with the file is reported when it is read. */
export function firstOf<Value>(
  path: string,
  pick: (record: JsonObject) => Value | undefined,
  most = Infinity,
): Value | undefined {
  let count = 0;
  for (const record of new LogFile(path, { onProblem: () => undefined, once: true }).read()) {
    const value = pick(record);
    if (value !== undefined || ++count >= most) return value;
  }
  return undefined;
}

/** `firstOf` for what never changes once it is written. Following a session asks for it again and again. */
export function rememberFirst<Value>(pick: (record: JsonObject, path: string) => Value | undefined) {
  const known = new Map<string, Value | undefined>();
  return (path: string): Value | undefined => {
    if (known.get(path) === undefined)
      known.set(
        path,
        firstOf(path, (record) => pick(record, path)),
      );
    return known.get(path);
  };
}

function isSame(left: Stats, right: Stats): boolean {
  return left.size === right.size && left.mtimeMs === right.mtimeMs && left.ino === right.ino;
}

function tailOf(path: string, size: number): Buffer {
  return attempt(() => readBytes(path, size - CHECKED_BYTES, size)) ?? Buffer.alloc(0);
}

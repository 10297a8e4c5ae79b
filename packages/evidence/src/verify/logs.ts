import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readSettings } from '@thinkspan/core';
import { attempt, hasText, parseJson } from '@thinkspan/helpers';
import { PrefixDigests } from '@thinkspan/helpers/digests';
import { isCompressed } from '@thinkspan/helpers/zstd';
import { filesOf, isDocument } from '@thinkspan/agents';
import { SessionReader, subjectOf, type Inputs } from '@thinkspan/records';
import type { Source } from '../bag.js';
import { Activity, threadOf } from './recorded-digests.js';

/** Enough of a log's start to tell whether it is a version of another. */
const COMPARED_BYTES = 1024 * 1024;

/** A path's parts from the last to the first. A log that is compressed later is still the same log. */
export const partsOf = (path: string) =>
  path
    .replace(/\.zst$/i, '')
    .split(/[\\/]/)
    .reverse();

/** A file that is checked, with the prompts that it holds now. */
export class Log {
  readonly path: string;
  readonly name: string;
  readonly isReadable: boolean;
  readonly threads = new Set<string>();
  readonly rootSpanIds = new Set<string>();
  readonly lastActive = new Activity();
  lastSession: string | undefined;
  /** If a bag lists this very file, whether it is as it was. */
  isAsSealed: boolean | undefined;
  /** The length of its longest start that has matched a digest. */
  coveredBytes = 0;

  readonly #digests: PrefixDigests;
  readonly #digestAt = new Map<number, string>();
  #bytes: number | undefined;
  /** The least length that could not be read. */
  #endsBefore: number;

  constructor(path: string, isReadable = true) {
    this.isReadable = isReadable;
    this.path = path;
    this.name = partsOf(path)[0] ?? '';
    this.#digests = new PrefixDigests(path);
    // To open a pipe would block.
    this.#endsBefore = attempt(() => statSync(path).isFile()) ? Infinity : 0;
  }

  get bytes(): number {
    const { path } = this;
    if (!this.isReadable) return 0;
    this.#bytes ??= attempt(() =>
      isCompressed(path) ? this.#digests.upTo(Infinity).bytes : statSync(path).size,
    );
    return Math.max(this.#bytes ?? 0, this.coveredBytes);
  }

  /** Agents end a log's name with the id of its session or subagent. */
  get idsInName(): string[] {
    const words = /^(.*)\.jsonl$/i.exec(this.name)?.[1]?.split('-') ?? [];
    return words.map((_, index) => words.slice(index).join('-'));
  }

  isStartOf(other: Log): boolean {
    const digest = this.bytes < other.bytes ? this.#digest(this.bytes) : undefined;
    return digest !== undefined && digest === other.#digest(this.bytes);
  }

  sharesLineWith(other: Log): boolean {
    const lines = new Set(firstLines(other.path));
    return firstLines(this.path).some((line) => lines.has(line));
  }

  holds({ bytes, sha256 }: Pick<Source, 'bytes' | 'sha256'>): boolean {
    const isSame = this.#digest(bytes) === sha256;
    if (isSame) this.coveredBytes = Math.max(this.coveredBytes, bytes);
    return isSame;
  }

  /** What became of a start that it no longer holds. */
  changeWithin(bytes: number): string {
    return `${this.path} was ${this.#digest(bytes) ? 'edited' : 'cut, or edited to be shorter'}`;
  }

  /** It reads the file only once if new lengths come in order. */
  #digest(bytes: number): string | undefined {
    if (bytes < this.#endsBefore && !this.#digestAt.has(bytes)) {
      const now = attempt(() => this.#digests.upTo(bytes));
      if (now?.bytes === bytes) this.#digestAt.set(bytes, now.digest);
      else this.#endsBefore = bytes;
    }
    return this.#digestAt.get(bytes);
  }
}

/** In one spelling, since an editor of JSON may respace every line. */
function firstLines(path: string): string[] {
  let text = '';
  attempt(() => new PrefixDigests(path).upTo(COMPARED_BYTES, (bytes) => (text += bytes.toString('latin1'))));
  const lines = text.split('\n').filter(hasText);
  return lines.map((line) => JSON.stringify(parseJson(line) ?? line));
}

/** A log is known by what it holds, since it may have been moved or renamed. */
export function readLogs({ sessions, spanFiles }: Inputs, met: string[]): Log[] {
  const logs = new Map([...sessions.flatMap(filesOf), ...spanFiles].map((path) => [path, new Log(path)]));
  // A broken line is no fault here: the digests say whether it was always so.
  const options = { settings: readSettings({}), onProblem: () => undefined };
  for (const session of sessions) {
    const documents = filesOf(session).filter((path) => attempt(() => isDocument(path)));
    for (const span of new SessionReader(options).read(session, { endedAt: Infinity })) {
      const log = logs.get(span.logPosition?.file.path ?? '');
      if (!log || documents.includes(log.path)) continue;
      log.threads.add(threadOf(span.attributes));
      log.lastActive.note(span.attributes, span.end);
      log.rootSpanIds.add(span.spanId);
      log.lastSession = subjectOf(span.attributes).session;
    }
  }
  // One that was emptied or spoilt is known only by its name.
  return [...logs.values(), ...met.filter((path) => !logs.has(path)).map((path) => new Log(path, false))];
}

/** What an agent keeps in a folder named after a log, such as long tool results. No digest covers these. */
export function sideFiles({ sessions }: Inputs): string[] {
  const logs = new Set(sessions.flatMap(filesOf));
  return sessions.flatMap(({ path }) => {
    const folder = path.replace(/\.jsonl(\.zst)?$/i, '');
    return (attempt(() => readdirSync(folder, { recursive: true, withFileTypes: true })) ?? [])
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .filter((file) => !logs.has(file));
  });
}

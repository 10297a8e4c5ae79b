import { statSync } from 'node:fs';
import { readSettings } from '@thinkspan/core';
import { attempt, hasText } from '@thinkspan/helpers';
import { PrefixDigests } from '@thinkspan/helpers/digests';
import { isCompressed } from '@thinkspan/helpers/zstd';
import { filesOf, isDocument } from '@thinkspan/agents';
import { SessionReader, subjectOf, type Inputs } from '@thinkspan/records';
import { threadOf } from './vouchers.js';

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
  readonly threads = new Set<string>();
  readonly rootSpanIds = new Set<string>();
  lastSession: string | undefined;
  /** The length of its longest start that has matched a digest. */
  vouchedBytes = 0;

  readonly #digests: PrefixDigests;
  #bytes: number | undefined;

  constructor(path: string) {
    this.path = path;
    this.name = partsOf(path)[0] ?? '';
    this.#digests = new PrefixDigests(path);
  }

  get bytes(): number {
    const { path } = this;
    this.#bytes ??= attempt(() =>
      isCompressed(path) ? this.#digests.upTo(Infinity).bytes : statSync(path).size,
    );
    return Math.max(this.#bytes ?? 0, this.vouchedBytes);
  }

  /** Agents end a log's name with the id of its session or subagent. */
  get idsInName(): string[] {
    const words = /^(.*)\.jsonl$/i.exec(this.name)?.[1]?.split('-') ?? [];
    return words.map((_, index) => words.slice(index).join('-'));
  }

  isStartOf(other: Log): boolean {
    const digestOf = (log: Log) => attempt(() => new PrefixDigests(log.path).upTo(this.bytes).digest);
    const digest = this.bytes < other.bytes ? digestOf(this) : undefined;
    return digest !== undefined && digest === digestOf(other);
  }

  sharesLineWith(other: Log): boolean {
    const lines = new Set(firstLines(other.path));
    return firstLines(this.path).some((line) => lines.has(line));
  }

  /** It reads the file only once if the lengths come in order. */
  compare(bytes: number, digest: string): 'same' | 'edited' | 'cut' {
    const now = attempt(() => this.#digests.upTo(bytes));
    if (now?.bytes !== bytes) return 'cut';
    if (now.digest !== digest) return 'edited';
    this.vouchedBytes = Math.max(this.vouchedBytes, bytes);
    return 'same';
  }
}

function firstLines(path: string): string[] {
  let text = '';
  attempt(() => new PrefixDigests(path).upTo(COMPARED_BYTES, (bytes) => (text += bytes.toString('latin1'))));
  return text.split(/\r?\n/).filter(hasText);
}

/** A log is known by what it holds, since it may have been moved or renamed. */
export function readLogs({ sessions, spanFiles }: Inputs): Log[] {
  const logs = new Map([...sessions.flatMap(filesOf), ...spanFiles].map((path) => [path, new Log(path)]));
  // A broken line is no fault here: the digests say whether it was always so.
  const options = { settings: readSettings({}), onProblem: () => undefined };
  for (const session of sessions) {
    const documents = filesOf(session).filter((path) => attempt(() => isDocument(path)));
    for (const span of new SessionReader(options).read(session, { endedAt: Infinity })) {
      const log = logs.get(span.logPosition?.file.path ?? '');
      if (!log || documents.includes(log.path)) continue;
      log.threads.add(threadOf(span.attributes));
      log.rootSpanIds.add(span.spanId);
      log.lastSession = subjectOf(span.attributes).session;
    }
  }
  return [...logs.values()];
}

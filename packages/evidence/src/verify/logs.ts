import { statSync } from 'node:fs';
import { readSettings } from '@thinkspan/core';
import { attempt } from '@thinkspan/helpers';
import { PrefixDigests } from '@thinkspan/helpers/digests';
import { isCompressed } from '@thinkspan/helpers/zstd';
import { filesOf, isDocument, SessionReader, subjectOf, type Inputs } from '@thinkspan/logs';
import { threadOf } from './vouchers.js';

/** A file that is checked, with the prompts that it holds now. */
export class Log {
  readonly path: string;
  readonly threads = new Set<string>();
  readonly rootSpanIds = new Set<string>();
  lastSession: string | undefined;
  /** The length of its longest start that has matched a digest. */
  vouchedBytes = 0;

  readonly #digests: PrefixDigests;

  constructor(path: string) {
    this.path = path;
    this.#digests = new PrefixDigests(path);
  }

  get bytes(): number {
    const { path } = this;
    return (
      attempt(() => (isCompressed(path) ? this.#digests.upTo(Infinity).bytes : statSync(path).size)) ?? 0
    );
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

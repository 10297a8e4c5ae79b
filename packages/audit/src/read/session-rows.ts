import type { ReadOptions, Session } from '@thinkspan/agents';
import type { Problem } from '@thinkspan/helpers';
import { SessionReader } from '@thinkspan/records';
import { toRow, type Row, type RowOptions } from '../row.js';
import { toChanges, type RowChange } from './row-changes.js';

export interface SessionOptions extends ReadOptions, RowOptions {
  sessionIds: ReadonlySet<string>;
  /** Whether to leave out the fields of a row that the findings do not need. */
  brief: boolean;
}

export interface Task {
  sessions: Session[];
  options: Omit<SessionOptions, 'onProblem'>;
}

/** All that reading one session gave. */
export interface Reading {
  rows: RowChange[];
  problems: Problem[];
  /** The sessions that it holds copies from, and whether each was among those read. */
  origins: [id: string, isRead: boolean][];
}

export interface PackedReading {
  /** A `Reading`. JSON crosses threads faster than objects do. */
  json: string;
  /** Whether the same files would give the same at any later time. */
  isRepeatable: boolean;
}

/** All that a session holds now, the open turn of a running one included. */
export function* sessionRows(
  session: Session,
  options: SessionOptions,
  reader = new SessionReader(options),
): Generator<Row, void> {
  for (const record of reader.read(session, { endedAt: Infinity })) {
    const row = toRow(record, options);
    if (!row || (options.brief && row.kind === 'agent')) continue;
    if (options.brief) {
      row.traceId = '';
      row.parentSpanId = row.timing = row.digests = row.programs = row.approval = undefined;
    }
    yield row;
  }
}

export function readPacked(session: Session, options: Task['options']): PackedReading {
  const problems: Problem[] = [];
  const origins = new Map<string, boolean>();
  const has = (id: string) => {
    origins.set(id, options.sessionIds.has(id));
    return options.sessionIds.has(id);
  };
  const own = { ...options, onProblem: (problem: Problem) => problems.push(problem) };
  const reader = new SessionReader({ ...own, sessionIds: { has } });
  const rows = [...toChanges(sessionRows(session, own, reader))];
  return {
    json: JSON.stringify({ rows, problems, origins: [...origins] } satisfies Reading),
    // A file that failed may open next time, and whether an unfinished line is reported depends on the clock.
    isRepeatable: !reader.isMidLine && problems.every(({ line, isCut }) => line !== undefined && !isCut),
  };
}

/** What a worker thread runs. */
export default ({ sessions, options }: Task): PackedReading[] =>
  sessions.map((session) => readPacked(session, options));

import { toRow, type Row, type RowOptions } from '../row.js';
import { SessionReader } from '@thinkspan/records';
import { type ReadOptions, type Session } from '@thinkspan/agents';
import type { Problem } from '@thinkspan/helpers';

export interface SessionOptions extends ReadOptions, RowOptions {
  /** Whether to leave out the fields of a row that the findings do not need. */
  brief: boolean;
}

export interface Task {
  sessions: Session[];
  options: Omit<SessionOptions, 'onProblem'>;
}

export interface Done {
  rows: Row[];
  problems: Problem[];
}

/** All that a session holds now, the open turn of a running one included. */
export function* sessionRows(session: Session, options: SessionOptions): Generator<Row, void> {
  for (const record of new SessionReader(options).read(session, { endedAt: Infinity })) {
    const row = toRow(record, options);
    if (!row || (options.brief && row.kind === 'agent')) continue;
    if (options.brief) {
      row.traceId = '';
      row.parentSpanId = row.timing = row.digests = row.programs = row.approval = undefined;
      if (row.isIncompleteCopy === false) row.isIncompleteCopy = undefined;
    }
    yield row;
  }
}

export function readTask({ sessions, options }: Task): Done {
  const problems: Problem[] = [];
  const reading = { ...options, onProblem: (problem: Problem) => problems.push(problem) };
  return { rows: sessions.flatMap((session) => [...sessionRows(session, reading)]), problems };
}

/** What a worker thread runs. It answers with JSON, which crosses threads faster than objects do. */
export default (task: Task): string => JSON.stringify(readTask(task));

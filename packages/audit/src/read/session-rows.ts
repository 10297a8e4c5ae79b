import { toRow, type Row, type RowOptions } from '../row.js';
import { SessionReader, type ReadOptions, type Session } from '@thinkspan/logs';
import type { Problem } from '@thinkspan/helpers';

export interface Task {
  sessions: Session[];
  options: Omit<ReadOptions, 'onProblem'> & RowOptions;
}

export interface Done {
  rows: Row[];
  problems: Problem[];
}

/** All that a session holds now, the open turn of a running one included. */
export function* sessionRows(session: Session, options: ReadOptions & RowOptions): Generator<Row, void> {
  for (const record of new SessionReader(options).read(session, { endedAt: Infinity })) {
    const row = toRow(record, options);
    if (row) yield row;
  }
}

/** What a worker thread runs. It answers with JSON, which crosses threads faster than objects do. */
export default function readTask({ sessions, options }: Task): string {
  const problems: Problem[] = [];
  const rows = sessions.flatMap((session) => [
    ...sessionRows(session, { ...options, onProblem: (problem) => problems.push(problem) }),
  ]);
  return JSON.stringify({ rows, problems } satisfies Done);
}

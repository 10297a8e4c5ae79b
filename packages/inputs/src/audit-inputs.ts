import { Auditor, Selection, toRow, type Filters, type Row } from '@thinkspan/audit';
import { sessionIdOf, SessionReader } from '@thinkspan/claude-code';
import type { OnProblem, Settings, SpanRecord } from '@thinkspan/core';
import { readSpanFile, toRecord } from '@thinkspan/exporter';
import type { Inputs } from './find-inputs.js';

export interface AuditOptions {
  settings: Settings;
  filters: Filters;
  onProblem: OnProblem;
  onRow?: (row: Row) => void;
}

/** Reads all that the inputs hold now, the open turns of running sessions included. */
export function auditInputs(
  { sessions, spanFiles }: Inputs,
  { settings, filters, onProblem, onRow }: AuditOptions,
): Auditor {
  const auditor = new Auditor();
  const selection = new Selection(filters, (row) => {
    auditor.add(row);
    onRow?.(row);
  });
  const add = (record: SpanRecord) => {
    const row = toRow(record, settings.captureContent);
    if (row) selection.add(row);
  };
  const sessionIds = new Set(sessions.filter(({ hasMain }) => hasMain).map(sessionIdOf));
  for (const session of sessions) {
    for (const record of new SessionReader({ settings, onProblem, sessionIds }).read(session, {
      endedAt: Infinity,
    }))
      add(record);
  }
  for (const path of spanFiles) for (const span of readSpanFile(path, onProblem)) add(toRecord(span));
  selection.finish();
  return auditor;
}

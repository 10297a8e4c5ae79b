import { Namesakes, sessionIdsOf, type Inputs } from '@thinkspan/logs';
import type { Settings } from '@thinkspan/core';
import type { OnProblem } from '@thinkspan/helpers';
import { Auditor } from '../findings.js';
import { toRow, type Row } from '../row.js';
import { Selection, type Filters } from '../select.js';
import { readSessions } from './read-sessions.js';

export interface AuditOptions {
  settings: Settings;
  filters: Filters;
  onProblem: OnProblem;
  onRow?: (row: Row) => void;
}

export async function auditInputs(
  { sessions, spanFiles }: Inputs,
  { settings, filters, onProblem, onRow }: AuditOptions,
): Promise<Auditor> {
  const auditor = new Auditor();
  const selection = new Selection(filters, (row) => {
    auditor.add(row);
    onRow?.(row);
  });
  const namesakes = new Namesakes();
  await readSessions(sessions, { settings, onProblem, sessionIds: sessionIdsOf(sessions) }, (row) => {
    namesakes.separate(row);
    selection.add(row);
  });
  for (const path of spanFiles) {
    const { readSpanFile, toRecord } = await import('@thinkspan/exporter/stored');
    for (const span of readSpanFile(path, onProblem)) {
      const row = toRow(toRecord(span), settings);
      if (row) selection.add(row);
    }
  }
  selection.finish();
  return auditor;
}

import { ATTR, VISIBILITIES } from '@thinkspan/core';
import { type OnProblem } from '@thinkspan/helpers';
import { CopyChooser, isTooOld, sessionIdsOf, type Inputs } from '@thinkspan/records';
import { Auditor } from '../findings.js';
import { toRow, type Row, type RowOptions } from '../row.js';
import { Selection, type AuditFilters } from '../select.js';
import { readUnmarkedTurn, type UnmarkedTurn } from '../unmarked.js';
import type { CachePlace } from './cache.js';
import { Prices } from './prices.js';
import { readSessions } from './read-sessions.js';

export interface AuditOptions extends RowOptions {
  filters: AuditFilters;
  /** The file of the user's own prices. */
  pricesPath?: string;
  onProblem: OnProblem;
  /** Without this callback, rows have only the fields that the findings need. */
  onRow?: (row: Row) => void;
  onProgress?: (spans: number) => void;
  /** Never for a gate or a seal, which vouch for what they read themselves. */
  cache?: CachePlace;
}

export async function auditInputs(
  { sessions, spanFiles }: Pick<Inputs, 'sessions' | 'spanFiles'>,
  { settings, by, filters, pricesPath, onProblem, onRow, onProgress, cache }: AuditOptions,
): Promise<Auditor> {
  const auditor = new Auditor(filters, by);
  const prices = new Prices(pricesPath);
  let count = 0;
  const selection = new Selection(
    filters,
    (row) => {
      if (row.reasoningTokens && VISIBILITIES[row.visibility].missing)
        row.hiddenUsd = prices.ofReasoning(row);
      auditor.add(row);
      onRow?.(row);
      if (++count % 1000 === 0) onProgress?.(count);
    },
    spanFiles.length === 0,
  );
  const copies = new CopyChooser<Row>({ size: settings.captureContent ? 'content' : 'row' });
  const offer = (row: Row) => {
    if (copies.add(row)) selection.add(row);
  };
  const current = sessions.filter((session) => !isTooOld(session, filters));
  const reading = { settings, by, onProblem, sessionIds: sessionIdsOf(sessions), once: true, brief: !onRow };
  await readSessions(current, reading, cache, offer);
  const unmarkedTurns: [id: string, turn: UnmarkedTurn][] = [];
  for (const path of spanFiles) {
    const { readSpanFile, toRecord } = await import('@thinkspan/records/span-file');
    for (const span of readSpanFile(path, onProblem)) {
      const row = toRow(toRecord(span), { settings, by });
      if (row) offer(row);
      if (row || span.attributes[ATTR.SOURCE] !== undefined) continue;
      const turn = readUnmarkedTurn(span.attributes);
      if (turn?.id === undefined) auditor.unmarked.add(turn);
      else unmarkedTurns.push([turn.id, turn]);
    }
  }
  for (const row of copies.drain()) selection.add(row);
  selection.finish();
  // Another tracer's span is no loss where the proxy or a log has the same response.
  for (const [id, turn] of unmarkedTurns) if (!selection.hasTurn(id)) auditor.unmarked.add(turn);
  return auditor;
}

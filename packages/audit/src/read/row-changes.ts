// Rows in a form that is small and quick to parse. Most of a row is as in the last one of its kind, so only the rest is kept.

import type { Row } from '../row.js';

type Fields = Record<string, unknown>;

/** A row's kind, and the fields that changed, with `null` for one that is gone. */
export type RowChange = Fields & Pick<Row, 'kind'>;

export function* toChanges(rows: Iterable<Row>): Generator<RowChange, void> {
  const lastOfKind = new Map<string, Fields>();
  for (const row of rows as Iterable<RowChange & Row>) {
    const last = lastOfKind.get(row.kind) ?? {};
    const change: RowChange = { kind: row.kind };
    for (const key in row) if (row[key] !== last[key]) change[key] = row[key] ?? null;
    for (const key in last) if (!(key in row)) change[key] = null;
    lastOfKind.set(row.kind, row);
    yield change;
  }
}

export function* fromChanges(changes: RowChange[]): Generator<Row, void> {
  const lastOfKind = new Map<string, Fields>();
  for (const change of changes) {
    const row = lastOfKind.get(change.kind) ?? change;
    for (const key in change) row[key] = change[key] ?? undefined;
    lastOfKind.set(change.kind, row);
    yield { ...row } as unknown as Row;
  }
}

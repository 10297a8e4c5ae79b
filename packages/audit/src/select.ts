import { IdSet } from '@thinkspan/helpers';
import type { Row } from './row.js';

export interface Filters {
  /** Epoch milliseconds, compared with the end of a turn or call. */
  since?: number;
  until?: number;
  /** The start of a session's id. */
  session?: string;
  project?: string;
  /** A part of a model's name. */
  model?: string;
}

/** Lets each response and call through once, however often it was stored, if the filters take it. */
export class Selection {
  readonly #filters: Filters;
  readonly #onRow: (row: Row) => void;
  readonly #seen = new IdSet();
  readonly #secondHand: Row[] = [];

  constructor(filters: Filters, onRow: (row: Row) => void) {
    this.#filters = filters;
    this.#onRow = onRow;
  }

  add(row: Row): void {
    // The Collector's guess at a turn counts only if Thinkspan did not see that turn itself.
    if (row.source === 'collector') this.#secondHand.push(row);
    else this.#offer(row);
  }

  finish(): void {
    for (const row of this.#secondHand.splice(0)) this.#offer(row);
  }

  #offer(row: Row): void {
    const { kind, turnId, callId, spanId } = row;
    const id =
      kind === 'tool' && callId !== undefined
        ? `${turnId ?? ''} ${callId}`
        : kind === 'turn'
          ? turnId
          : undefined;
    if (this.#seen.add(id ?? spanId) && (kind === 'agent' || matches(row, this.#filters))) this.#onRow(row);
  }
}

function matches(
  row: Row,
  { since = -Infinity, until = Infinity, session, project, model }: Filters,
): boolean {
  return (
    row.end >= since &&
    row.end < until &&
    (session === undefined || row.session?.startsWith(session) === true) &&
    (project === undefined || row.project === project) &&
    (model === undefined || row.model?.toLowerCase().includes(model.toLowerCase()) === true)
  );
}

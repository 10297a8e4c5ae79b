import type { Effect } from '@thinkspan/core';
import { IdSet } from '@thinkspan/helpers';
import { matches, type Filters } from '@thinkspan/records';
import type { Row } from './row.js';

export interface AuditFilters extends Filters {
  /** It narrows the tool calls, and leaves the turns as they are. */
  effect?: Effect[];
}

/** Lets each response and call through once, however many sources report it, if the filters take it. */
export class Selection {
  readonly #filters: AuditFilters;
  readonly #onRow: (row: Row) => void;
  readonly #onlyLogs: boolean;
  readonly #seen = new IdSet();
  readonly #secondHand: Row[] = [];

  /** Logs give every copy of a record the same span id, so with `onlyLogs` there is nothing to remember. */
  constructor(filters: AuditFilters, onRow: (row: Row) => void, onlyLogs = false) {
    this.#onlyLogs = onlyLogs;
    this.#filters = filters;
    this.#onRow = onRow;
  }

  add(row: Row): void {
    // The Collector's guess at a turn, or a turn that went unread, counts only if no better record has it.
    if (row.source === 'collector' || (row.cause === 'not_observed' && row.turnId !== undefined))
      this.#secondHand.push(row);
    else this.#offer(row);
  }

  finish(): void {
    for (const row of this.#secondHand.splice(0)) this.#offer(row, true);
  }

  /** Whether a turn with this response id has come. */
  hasTurn(turnId: string): boolean {
    return this.#seen.has(`turn ${turnId} `);
  }

  #offer(row: Row, isSecondHand = false): void {
    if (this.#isNew(row, isSecondHand) && this.#takes(row)) this.#onRow(row);
  }

  #takes(row: Row): boolean {
    if (row.kind === 'tool' && this.#filters.effect?.every((effect) => effect !== row.effect)) return false;
    return row.kind === 'agent' || matches(row, row.end, this.#filters);
  }

  /**
   * A server can give many responses one id. So the first source to report an id is trusted to tell
   * its records apart, by their spans and times, and what other sources report under that id is a copy.
   */
  #isNew(row: Row, isSecondHand: boolean): boolean {
    const { kind, turnId, callId, source = '', start, end, visibility, outputTokens } = row;
    if (this.#onlyLogs || turnId === undefined || (kind === 'tool' ? callId === undefined : kind !== 'turn'))
      return true;
    const id = `${kind} ${turnId} ${callId ?? ''}`;
    if (isSecondHand) return !this.#seen.has(id);
    if (!this.#seen.add([id, start, end, visibility, outputTokens].join())) return false;
    return this.#seen.add(id) ? this.#seen.add(`${source} ${id}`) : this.#seen.has(`${source} ${id}`);
  }
}

import type { SpanRecord } from '@thinkspan/core';
import { IdSet } from '@thinkspan/helpers';
import { spanIdOf } from '@thinkspan/agents';

/** How many incomplete copies may wait for a better one. Behind a gateway that reports no usage, every turn looks incomplete. */
export const MAX_HELD_COPIES = 50_000;

/** Gives a span an id of its own where another session has used the same id for a different record. */
export class Namesakes {
  readonly #seen = new IdSet();

  /** A copy of a record has its line's id or its time, and keeps the span's id. */
  separate(span: Pick<SpanRecord, 'spanId' | 'line'>): void {
    const { spanId, line } = span;
    if (!line) return;
    const marks = [`${spanId} ${line.id}`, `${spanId} at ${String(line.at)}`];
    if (this.#seen.add(spanId)) for (const mark of marks) this.#seen.add(mark);
    else if (!marks.some((mark) => this.#seen.has(mark))) span.spanId = spanIdOf(`${spanId} ${line.id}`);
  }
}

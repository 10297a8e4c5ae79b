import type { SpanRecord, Visibility } from '@thinkspan/core';
import { IdSet } from '@thinkspan/helpers';
import { spanIdOf } from '@thinkspan/agents';

/** Every record of some agents looks as if it could be bettered, so only this many wait. Stores give copies close together. */
const MAX_WAITING = 10_000;

const REASONING_HELD = new Map<unknown, number>([
  ['full', 3],
  ['summarized', 3],
  ['encrypted', 2],
  ['withheld', 1],
] satisfies [Visibility, number][]);
/** It outweighs any reasoning, since a copy that was cut can lack just the block that is hidden. */
const WHOLE = 4;
const FULLEST = WHOLE + 3;

export interface Copy extends Pick<SpanRecord, 'spanId' | 'line' | 'isIncompleteCopy'> {
  visibility: unknown;
}

const fullnessOf = ({ isIncompleteCopy, visibility }: Copy) =>
  (isIncompleteCopy ? 0 : WHOLE) + (REASONING_HELD.get(visibility) ?? 0);

/** Lets one copy of each record through: the fullest, and of equals the first. */
export class CopyChooser<Item extends Copy> {
  readonly #onChosen: (item: Item) => void;
  readonly #room: number;
  readonly #lines = new IdSet();
  readonly #seen = new IdSet();
  readonly #whole = new Map<string, Item>();
  /** These go last, so that a whole record of the same response under another id comes before them. */
  readonly #incomplete = new Map<string, Item>();

  constructor(onChosen: (item: Item) => void, haveContent: boolean) {
    this.#onChosen = onChosen;
    // A record with content can be many times the size.
    this.#room = MAX_WAITING / (haveContent ? 10 : 1);
  }

  add(item: Item): void {
    const id = (item.spanId = this.#distinctId(item));
    const fullness = fullnessOf(item);
    const rival = this.#whole.get(id) ?? this.#incomplete.get(id);
    if (rival ? fullnessOf(rival) >= fullness : !this.#seen.add(id)) return;
    const waiting = item.isIncompleteCopy ? this.#incomplete : this.#whole;
    if (rival) (rival.isIncompleteCopy ? this.#incomplete : this.#whole).delete(id);
    if (fullness === FULLEST) this.#onChosen(item);
    else if (waiting.set(id, item).size > this.#room) this.#release(waiting, this.#room * 0.9);
  }

  /** Stops waiting for fuller copies. */
  flush(): void {
    this.#release(this.#whole, 0);
    this.#release(this.#incomplete, 0);
  }

  #release(waiting: Map<string, Item>, toKeep: number): void {
    for (const [id, item] of waiting) {
      if (waiting.size <= toKeep) return;
      waiting.delete(id);
      this.#onChosen(item);
    }
  }

  /** Sessions can use one id for different records. A true copy also has its line's id or its time. */
  #distinctId({ spanId, line }: Copy): string {
    if (!line) return spanId;
    const marks = [`${spanId} ${line.id}`, `${spanId} at ${String(line.at)}`];
    if (this.#lines.add(spanId)) for (const mark of marks) this.#lines.add(mark);
    else if (!marks.some((mark) => this.#lines.has(mark))) return spanIdOf(`${spanId} ${line.id}`);
    return spanId;
  }
}

import type { SpanRecord, Visibility } from '@thinkspan/core';
import { IdSet } from '@thinkspan/helpers';
import { spanIdOf } from '@thinkspan/agents';
import { Spool } from './spool.js';

/** How many of the records that wait for a fuller copy are in memory. */
const IN_MEMORY = {
  /** These take some 30 MB, and writing one to disk and back costs more than all else that is done with it. */
  row: { head: 50_000, block: 2000 },
  span: { head: 0, block: 2000 },
  content: { head: 0, block: 200 },
};

interface ChooserOptions<Item> {
  size: keyof typeof IN_MEMORY;
  /** For items that hold more than plain data. */
  toPlain?: (item: Item) => Item;
}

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

/** Lets one copy of each record through: the fullest, and of equals the first, however far apart they are read. */
export class CopyChooser<Item extends Copy> {
  readonly #lines = new IdSet();
  /** The ids that were seen, by their copy's fullness. */
  readonly #seen = Array.from({ length: FULLEST + 1 }, () => new IdSet());
  readonly #whole: Spool<Item>;
  /** These go last, so that a whole record of the same response under another id comes before them. */
  readonly #incomplete: Spool<Item>;

  constructor({ size, toPlain = (item) => item }: ChooserOptions<Item>) {
    const { head, block } = IN_MEMORY[size];
    [this.#whole, this.#incomplete] = [new Spool(block, toPlain, head), new Spool(block, toPlain)];
  }

  /** Returns whether it is chosen at once. One that a fuller copy could still replace waits for `drain`. */
  add(item: Item): boolean {
    item.spanId = this.#distinctId(item);
    const fullness = fullnessOf(item);
    if (!this.#seen[fullness]?.add(item.spanId)) return false;
    if (fullness < FULLEST) (item.isIncompleteCopy ? this.#incomplete : this.#whole).push(item);
    return fullness === FULLEST;
  }

  /** Stops waiting for fuller copies, and gives the chosen ones that waited. */
  *drain(): Generator<Item, void> {
    for (const waiting of [this.#whole, this.#incomplete])
      for (const item of waiting.drain())
        if (!this.#seen.some((ids, fullness) => fullness > fullnessOf(item) && ids.has(item.spanId)))
          yield item;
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

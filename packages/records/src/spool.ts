import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { attempt } from '@thinkspan/helpers';

/** A queue of plain data that keeps its head and one block in memory, and the rest in a private file with no name. */
export class Spool<Item> {
  readonly #blockSize: number;
  readonly #toPlain: (item: Item) => Item;
  readonly #headSize: number;
  readonly #head: Item[] = [];
  readonly #lengths: number[] = [];
  #items: Item[] = [];
  #file: number | undefined;

  constructor(blockSize: number, toPlain: (item: Item) => Item, headSize = 0) {
    this.#headSize = headSize;
    this.#blockSize = blockSize;
    this.#toPlain = toPlain;
  }

  push(item: Item): void {
    if (this.#head.length < this.#headSize) {
      this.#head.push(item);
      return;
    }
    // Once a block cannot be written, as on a read-only or full disk, the rest stay in memory.
    if (this.#items.push(item) !== this.#blockSize) return;
    attempt(() => {
      const block = serialize(this.#items.map(this.#toPlain));
      writeFileSync((this.#file ??= openUnnamed()), block);
      this.#lengths.push(block.length);
      this.#items = [];
    });
  }

  *drain(): Generator<Item, void> {
    const [file, lengths, items] = [this.#file, this.#lengths.splice(0), this.#items.splice(0)];
    this.#file = undefined;
    yield* this.#head.splice(0);
    if (file !== undefined) yield* readBlocks(file, lengths) as Iterable<Item>;
    yield* items;
  }
}

function openUnnamed(): number {
  const path = join(tmpdir(), `thinkspan-${randomUUID()}`);
  const file = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return file;
}

function* readBlocks(file: number, lengths: number[]): Generator<unknown, void> {
  try {
    let position = 0;
    for (const length of lengths) {
      const block = Buffer.allocUnsafe(length);
      position += readSync(file, block, 0, length, position);
      yield* deserialize(block) as unknown[];
    }
  } finally {
    closeSync(file);
  }
}

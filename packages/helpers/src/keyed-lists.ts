interface Link<Item> {
  item: Item;
  older: Link<Item> | undefined;
  newer: Link<Item> | undefined;
}

interface List<Item> {
  oldest: Link<Item> | undefined;
  newest: Link<Item> | undefined;
  size: number;
}

/** A list for each key, whose cost does not grow with its length. A `Set` cannot be read from its newest end. */
export class KeyedLists<Item> {
  readonly #lists = new Map<unknown, List<Item>>();

  sizeOf(key: unknown): number {
    return this.#lists.get(key)?.size ?? 0;
  }

  /** Returns a function that takes the item out again, to be called once. */
  add(key: unknown, item: Item): () => void {
    const list = this.#lists.get(key) ?? { oldest: undefined, newest: undefined, size: 0 };
    const link: Link<Item> = { item, older: list.newest, newer: undefined };
    if (list.newest) list.newest.newer = link;
    list.oldest ??= link;
    list.newest = link;
    list.size++;
    this.#lists.set(key, list);
    return () => {
      if (link.older) link.older.newer = link.newer;
      else list.oldest = link.newer;
      if (link.newer) link.newer.older = link.older;
      else list.newest = link.older;
      if (--list.size === 0) this.#lists.delete(key);
    };
  }

  /** The `count` oldest items of a list and its `count` newest, each once. */
  ends(key: unknown, count: number): Item[] {
    const list = this.#lists.get(key);
    if (!list) return [];
    const items: Item[] = [];
    for (let link = list.oldest; link && items.length < count; link = link.newer) items.push(link.item);
    const total = Math.min(list.size, 2 * count);
    for (let link = list.newest; link && items.length < total; link = link.older) items.push(link.item);
    return items;
  }
}

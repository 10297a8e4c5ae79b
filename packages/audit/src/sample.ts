/** How often each value came. Its memory grows only with the distinct values. */
export class Sample<Value extends number | string> {
  size = 0;
  readonly #counts = new Map<Value, number>();

  add(value: Value, turns = 1): void {
    this.#counts.set(value, this.count(value) + turns);
    this.size += turns;
  }

  addAll(other: Sample<Value>): void {
    for (const [value, turns] of other.#counts) this.add(value, turns);
  }

  count(value: Value): number {
    return this.#counts.get(value) ?? 0;
  }

  /** Each value with its turns, the lowest value first. */
  ascending(): [Value, number][] {
    return [...this.#counts].sort(([left], [right]) => (left < right ? -1 : 1));
  }

  commonestFirst(): [Value, number][] {
    return this.ascending().sort(([, left], [, right]) => right - left);
  }
}

/** The lowest value that this share of the turns do not exceed. */
export function quantile(sample: Sample<number>, share: number): number {
  let turnsLeft = share * sample.size;
  return sample.ascending().find(([, turns]) => (turnsLeft -= turns) <= 0)?.[0] ?? NaN;
}

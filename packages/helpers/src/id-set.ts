/**
 * A set of 64-bit digests of ids, at 11 to 22 bytes each. A `Set` of strings takes several times
 * that and stops at 16 million, which a few years of transcripts can reach.
 */
export class IdSet {
  /** Pairs of 32-bit halves, placed by linear probing. A first half of zero is a free slot. */
  #slots = new Int32Array(2 * 64);
  #size = 0;

  has(id: string): boolean {
    return this.#slots[this.#find(...digest(id))] !== 0;
  }

  /** Returns whether the id is new. */
  add(id: string): boolean {
    if (!this.#put(...digest(id))) return false;
    if (++this.#size > this.#slots.length * 0.375) this.#grow();
    return true;
  }

  #put(first: number, second: number): boolean {
    const slot = this.#find(first, second);
    if (this.#slots[slot] !== 0) return false;
    this.#slots[slot] = first;
    this.#slots[slot + 1] = second;
    return true;
  }

  #find(first: number, second: number): number {
    const slots = this.#slots;
    const mask = slots.length - 2;
    let slot = second & mask;
    while (slots[slot] !== 0 && (slots[slot] !== first || slots[slot + 1] !== second))
      slot = (slot + 2) & mask;
    return slot;
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(old.length * 2);
    for (let slot = 0; slot < old.length; slot += 2) {
      const first = old[slot];
      if (first) this.#put(first, old[slot + 1] ?? 0);
    }
  }
}

/** Two halves that feed each other, so that two ids must collide in both at once. */
function digest(id: string): [number, number] {
  let first = 1;
  let second = 2;
  for (let index = 0; index < id.length; index++) {
    first = Math.imul(first ^ id.charCodeAt(index), 0x9e3779b1);
    first ^= first >>> 15;
    second = Math.imul(second + first, 0x85ebca77);
    second ^= second >>> 13;
    first = (first + second) | 0;
  }
  return [first || 1, second];
}

import { READABLE_VISIBILITIES, VISIBILITIES } from '@thinkspan/core';
import type { Row } from './row.js';

/** The turns that share a model, a project, a version or a time. */
export interface Group {
  name: string;
  turns: number;
  readable: number;
  missing: number;
  /** From 0 to 1, or null when no turn reasoned. */
  coverage: number | null;
  firstSeen: string;
}

export function coverageOf(readable: number, missing: number): number | null {
  return readable + missing > 0 ? readable / (readable + missing) : null;
}

/** By code point and not by locale, so that a report is the same on every machine. */
export function compareText(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}

/** Counts turns under a name. */
export class Tally {
  readonly #counts = new Map<string, { turns: number; readable: number; missing: number; first: number }>();

  add(name: string, { visibility, end }: Row): void {
    let counts = this.#counts.get(name);
    if (!counts) this.#counts.set(name, (counts = { turns: 0, readable: 0, missing: 0, first: end }));
    counts.turns++;
    if (VISIBILITIES[visibility].missing) counts.missing++;
    else if (READABLE_VISIBILITIES.includes(visibility)) counts.readable++;
    counts.first = Math.min(counts.first, end);
  }

  /** Those with the most missing reasoning first. */
  groups(): Group[] {
    return [...this.#counts]
      .map(([name, { first, ...counts }]) => ({
        name,
        ...counts,
        coverage: coverageOf(counts.readable, counts.missing),
        firstSeen: new Date(first).toISOString(),
      }))
      .sort(worstFirst);
  }
}

export function worstFirst(left: Group, right: Group): number {
  return right.missing - left.missing || right.turns - left.turns || compareText(left.name, right.name);
}

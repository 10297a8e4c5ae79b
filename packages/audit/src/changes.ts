import { NOT_RECORDED } from './not-recorded.js';
import type { Row } from './row.js';
import { compareText, Tally, type Group } from './tally.js';

export type Dimension = 'clientVersion' | 'model' | 'day';

/** A place where most reasoning went from readable to missing, or back. */
export interface Change {
  agent: string;
  by: Dimension;
  at: string;
  /** The first day of the group at which it changed. */
  date: string;
  before: number;
  after: number;
}

const SMALLEST_CHANGE = 0.3;
const byVersion = new Intl.Collator('en', { numeric: true });

const ORDER: Record<Dimension, (left: Group, right: Group) => number> = {
  clientVersion: (left, right) => byVersion.compare(left.name, right.name),
  model: (left, right) => compareText(left.firstSeen, right.firstSeen),
  day: (left, right) => compareText(left.name, right.name),
};

const DAY_MS = 86_400_000;

/** Counts turns by each dimension along which coverage can change. */
export class Trends {
  readonly #by = { clientVersion: new Tally(), model: new Tally(), day: new Tally() };

  add(row: Row): void {
    this.#by.clientVersion.add(row.clientVersion ?? NOT_RECORDED, row);
    this.#by.model.add(row.model ?? NOT_RECORDED, row);
    this.#by.day.add(String(Math.floor(row.end / DAY_MS)), row);
  }

  groups(): Record<Dimension, Group[]> {
    const day = this.#by.day
      .groups()
      .map((group) => ({ ...group, name: group.firstSeen.slice(0, 10) }))
      .sort(ORDER.day);
    return { clientVersion: this.#by.clientVersion.groups(), model: this.#by.model.groups(), day };
  }
}

/** Finds one agent's changes, along whichever dimension best separates readable turns from missing ones. */
export function findChanges(agent: string, groups: Record<Dimension, Group[]>): Change[] {
  const exceptions = (by: Dimension) =>
    groups[by].reduce((sum, { readable, missing }) => sum + Math.min(readable, missing), 0);
  const [best] = (Object.keys(ORDER) as Dimension[])
    .map((by) => ({ by, changes: changesAlong(agent, by, groups[by]) }))
    .filter(({ changes }) => changes.length > 0)
    .sort(
      (left, right) =>
        exceptions(left.by) - exceptions(right.by) || left.changes.length - right.changes.length,
    );
  return best?.changes ?? [];
}

function changesAlong(agent: string, by: Dimension, groups: Group[]): Change[] {
  const changes = [];
  let before: number | undefined;
  for (const { name, firstSeen, coverage: after } of groups.toSorted(ORDER[by])) {
    if (after === null || name === NOT_RECORDED) continue;
    if (before !== undefined && before > 0.5 !== after > 0.5 && Math.abs(after - before) >= SMALLEST_CHANGE) {
      changes.push({ agent, by, at: name, date: firstSeen.slice(0, 10), before, after });
    }
    before = after;
  }
  return changes;
}

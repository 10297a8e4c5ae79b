import { compareText, type Group } from './tally.js';

export type Dimension = 'clientVersion' | 'model' | 'day';

/** A place where most reasoning went from readable to missing, or back. */
export interface Change {
  by: Dimension;
  at: string;
  /** The first day of the group at which it changed. */
  date: string;
  before: number;
  after: number;
}

export const NOT_RECORDED = '(not recorded)';

const SMALLEST_CHANGE = 0.3;
const byVersion = new Intl.Collator('en', { numeric: true });

const ORDER: Record<Dimension, (left: Group, right: Group) => number> = {
  clientVersion: (left, right) => byVersion.compare(left.name, right.name),
  model: (left, right) => compareText(left.firstSeen, right.firstSeen),
  day: (left, right) => compareText(left.name, right.name),
};

/** Finds the changes along whichever dimension best separates readable turns from missing ones. */
export function findChanges(groups: Record<Dimension, Group[]>): Change[] {
  const exceptions = (by: Dimension) =>
    groups[by].reduce((sum, { readable, missing }) => sum + Math.min(readable, missing), 0);
  const [best] = (Object.keys(ORDER) as Dimension[])
    .map((by) => ({ by, changes: changesAlong(by, groups[by]) }))
    .filter(({ changes }) => changes.length > 0)
    .sort(
      (left, right) =>
        exceptions(left.by) - exceptions(right.by) || left.changes.length - right.changes.length,
    );
  return best?.changes ?? [];
}

function changesAlong(by: Dimension, groups: Group[]): Change[] {
  const changes = [];
  let before: number | undefined;
  for (const { name, firstSeen, coverage: after } of groups.toSorted(ORDER[by])) {
    if (after === null || name === NOT_RECORDED) continue;
    if (before !== undefined && before > 0.5 !== after > 0.5 && Math.abs(after - before) >= SMALLEST_CHANGE) {
      changes.push({ by, at: name, date: firstSeen.slice(0, 10), before, after });
    }
    before = after;
  }
  return changes;
}

// Finds the version, model or day at which a measure changed.

import type { Measure } from './measures.js';
import { agentOf, type Row } from './row.js';
import { Sample } from './sample.js';
import { compareText, dayOf } from './tally.js';

export type Dimension = 'clientVersion' | 'model' | 'day';

export interface Change<Value = number> {
  agent: string;
  by: Dimension;
  at: string;
  /** The first day of the group at which it changed. */
  date: string;
  before: Value;
  after: Value;
}

/** Each side of a change needs this many turns that have a value. */
const LEAST_TURNS = 10;

/** The turns of one version, model or day, or of several in a row. It is named after the first. */
class Stretch<Value extends number | string> {
  readonly sample = new Sample<Value>();
  first = Infinity;
  last = -Infinity;
  /** Whole numbers give the same sum in any order. */
  #seconds = 0;

  constructor(readonly name: string | number | undefined) {}

  add(value: Value, at: number): void {
    this.sample.add(value);
    this.#extend(at, at, Math.round(at / 1000));
  }

  join(other: Stretch<Value>): this {
    this.sample.addAll(other.sample);
    this.#extend(other.first, other.last, other.#seconds);
    return this;
  }

  /** The two may overlap, but not as far as the middle of either. */
  replaced(earlier: Stretch<Value>): boolean {
    return earlier.#middle < this.first && earlier.last < this.#middle;
  }

  get #middle(): number {
    return (this.#seconds / this.sample.size) * 1000;
  }

  #extend(first: number, last: number, seconds: number): void {
    this.first = Math.min(this.first, first);
    this.last = Math.max(this.last, last);
    this.#seconds += seconds;
  }
}

type Groups<Value extends number | string> = Map<Stretch<Value>['name'], Stretch<Value>>;
type Placed = Pick<Stretch<number>, 'name' | 'first'>;

/** Of two that explain a change equally well, the earlier here is named. */
const DIMENSIONS: readonly Dimension[] = ['clientVersion', 'model', 'day'];

const versions = new Intl.Collator('en', { numeric: true });
const byVersion = (left: Placed, right: Placed) => versions.compare(String(left.name), String(right.name));
const byTime = (left: Placed, right: Placed) =>
  left.first - right.first || compareText(String(left.name), String(right.name));

/** Follows one measure. Each agent is compared only with itself. */
export class ChangeFinder<Value extends number | string> {
  readonly #agents = new Map<string, Record<Dimension, Groups<Value>>>();

  constructor(private readonly measure: Measure<Value>) {}

  add(row: Row): void {
    const value = this.measure.valueOf(row);
    if (value === undefined) return;
    const agent = agentOf(row);
    let groups = this.#agents.get(agent);
    if (!groups)
      this.#agents.set(agent, (groups = { clientVersion: new Map(), model: new Map(), day: new Map() }));
    for (const by of DIMENSIONS) {
      const name = by === 'day' ? dayOf(row.end) : row[by];
      let group = groups[by].get(name);
      if (!group) groups[by].set(name, (group = new Stretch(name)));
      group.add(value, row.end);
    }
  }

  /** Each agent's changes, along whichever dimension leaves the least spread within its stretches. */
  changes(): Change<Value>[] {
    return [...this.#agents]
      .sort(([left], [right]) => compareText(left, right))
      .flatMap(([agent, groups]) => {
        const [best] = DIMENSIONS.map((by) => this.#along(agent, by, groups[by]))
          .filter(({ changes }) => changes.length > 0)
          .sort((left, right) => left.spread - right.spread || left.changes.length - right.changes.length);
        return best?.changes ?? [];
      });
  }

  #along(agent: string, by: Dimension, groups: Groups<Value>): { changes: Change<Value>[]; spread: number } {
    const { measure } = this;
    const named = [...groups.values()].filter(({ name }) => name !== undefined);
    const stretches = this.#joinAlike(named.sort(by === 'clientVersion' ? byVersion : byTime));
    const changes = stretches.flatMap((later, index) => {
      const earlier = stretches[index - 1];
      if (!earlier || !this.#differ(earlier, later)) return [];
      if (measure.matters?.(earlier.sample, later.sample) === false) return [];
      if (by === 'model' && measure.needsSuccession && !later.replaced(earlier)) return [];
      const date = new Date((groups.get(later.name) ?? later).first).toISOString().slice(0, 10);
      const [before, after] = [measure.level(earlier.sample), measure.level(later.sample)];
      return { agent, by, at: by === 'day' ? date : String(later.name), date, before, after };
    });
    const all = [...stretches, groups.get(undefined)];
    return { changes, spread: all.reduce((sum, each) => sum + (each ? measure.spread(each.sample) : 0), 0) };
  }

  /** Joins neighbours at one level. Groups at another level start a stretch only once they have enough turns. */
  #joinAlike(groups: Stretch<Value>[]): Stretch<Value>[] {
    const stretches: Stretch<Value>[] = [];
    let candidate: Stretch<Value> | undefined;
    for (const group of groups) {
      const current = stretches.at(-1);
      const isUsual = current !== undefined && !this.#differ(current, group);
      if (candidate && (isUsual || this.#differ(candidate, group))) {
        current?.join(candidate);
        candidate = undefined;
      }
      if (isUsual) current.join(group);
      else candidate = (candidate ?? new Stretch<Value>(group.name)).join(group);
      if (candidate && candidate.sample.size >= LEAST_TURNS) {
        stretches.push(candidate);
        candidate = undefined;
      }
    }
    if (candidate) stretches.at(-1)?.join(candidate);
    return stretches;
  }

  #differ(left: Stretch<Value>, right: Stretch<Value>): boolean {
    return this.measure.differ(this.measure.level(left.sample), this.measure.level(right.sample));
  }
}

import { READABLE_VISIBILITIES, VISIBILITIES } from '@thinkspan/core';
import { ActionTally, type Actions, type EffectActions } from './actions.js';
import type { Row } from './row.js';

/** The list price of hidden reasoning tokens, and how many of them have none. */
export interface HiddenCost {
  usd: number;
  unpricedTokens: number;
}

/** The turns and calls that share a model, a project, a version or a time. */
export interface Group {
  name: string;
  turns: number;
  readable: number;
  missing: number;
  /** From 0 to 1, or null when no turn reasoned. */
  coverage: number | null;
  hiddenTokens: number;
  turnsWithoutCount: number;
  hiddenCost: HiddenCost;
  firstSeen: string;
  actions: Actions;
  byEffect: EffectActions[];
}

export function coverageOf(readable: number, missing: number): number | null {
  return readable + missing > 0 ? readable / (readable + missing) : null;
}

/** By code point and not by locale, so that a report is the same on every machine. */
export function compareText(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}

const DAY_MS = 86_400_000;

/** The number of a time's day, in UTC. */
export const dayOf = (time: number): number => Math.floor(time / DAY_MS);

/** Whole numbers give the same sum in any order. */
const NANO = 1e9;

const noCounts = () => ({
  turns: 0,
  readable: 0,
  missing: 0,
  hiddenTokens: 0,
  turnsWithoutCount: 0,
  nanoUsd: 0,
  unpricedTokens: 0,
  firstTurn: Infinity,
  firstCall: Infinity,
  calls: new ActionTally(),
});

export type Counted = Pick<Row, 'visibility' | 'end' | 'reasoningTokens' | 'hiddenUsd'>;

/** Counts turns and calls under a name. */
export class Tally {
  readonly #counts = new Map<string, ReturnType<typeof noCounts>>();

  #countsOf(name: string) {
    let counts = this.#counts.get(name);
    if (!counts) this.#counts.set(name, (counts = noCounts()));
    return counts;
  }

  addCall(name: string, row: Row): void {
    const counts = this.#countsOf(name);
    counts.calls.add(row);
    counts.firstCall = Math.min(counts.firstCall, row.end);
  }

  add(name: string, { visibility, end, reasoningTokens = 0, hiddenUsd }: Counted): void {
    const counts = this.#countsOf(name);
    counts.turns++;
    counts.firstTurn = Math.min(counts.firstTurn, end);
    if (READABLE_VISIBILITIES.includes(visibility)) counts.readable++;
    if (!VISIBILITIES[visibility].missing) return;
    counts.missing++;
    if (reasoningTokens === 0) counts.turnsWithoutCount++;
    counts.hiddenTokens += reasoningTokens;
    if (hiddenUsd === undefined) counts.unpricedTokens += reasoningTokens;
    else counts.nanoUsd += Math.round(hiddenUsd * NANO);
  }

  /** Over all its groups. */
  hidden() {
    const sum = (key: 'hiddenTokens' | 'turnsWithoutCount' | 'nanoUsd' | 'unpricedTokens') =>
      [...this.#counts.values()].reduce((total, each) => total + each[key], 0);
    return {
      hidden: { tokens: sum('hiddenTokens'), turnsWithoutCount: sum('turnsWithoutCount') },
      hiddenCost: { usd: sum('nanoUsd') / NANO, unpricedTokens: sum('unpricedTokens') },
    };
  }

  /** Those with the most missing reasoning first. */
  groups(): Group[] {
    return [...this.#counts]
      .filter(([, { turns, calls }]) => turns + calls.sensitive.total > 0)
      .map(([name, { firstTurn, firstCall, calls, nanoUsd, unpricedTokens, ...counts }]) => ({
        name,
        ...counts,
        coverage: coverageOf(counts.readable, counts.missing),
        hiddenCost: { usd: nanoUsd / NANO, unpricedTokens },
        firstSeen: new Date(counts.turns > 0 ? firstTurn : firstCall).toISOString(),
        actions: calls.sensitive,
        byEffect: calls.byEffect(),
      }))
      .sort(worstFirst);
  }
}

export function worstFirst(left: Group, right: Group): number {
  return right.missing - left.missing || right.turns - left.turns || compareText(left.name, right.name);
}

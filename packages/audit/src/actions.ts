// Tool calls that ran, by their effects and the reasoning of their turns.

import { EFFECTS, READABLE_VISIBILITIES, VISIBILITIES, type Effect } from '@thinkspan/core';
import type { Row } from './row.js';

export interface Actions {
  total: number;
  readable: number;
  missing: number;
  none: number;
  unknown: number;
  /** Those without readable reasoning whose arguments state a reason. */
  stated: number;
}

export type EffectActions = { name: Effect } & Omit<Actions, 'stated'>;

const noActions = (): Actions => ({
  total: 0,
  readable: 0,
  missing: 0,
  none: 0,
  unknown: 0,
  stated: 0,
});

export class ActionTally {
  readonly sensitive = noActions();
  sentAfterFetch = 0;

  readonly #byEffect = new Map(EFFECTS.map((effect) => [effect, noActions()]));

  add(row: Row): void {
    const ofEffect = row.effect && this.#byEffect.get(row.effect);
    if (!ofEffect || row.outcome === 'denied') return;
    countAction(ofEffect, row);
    if (row.sensitive) countAction(this.sensitive, row);
    if (row.effect === 'send' && row.afterFetch) this.sentAfterFetch++;
  }

  byEffect(): EffectActions[] {
    return [...this.#byEffect]
      .filter(([, { total }]) => total > 0)
      .map(([name, { stated, ...actions }]) => ({ name, ...actions }));
  }
}

function countAction(actions: Actions, { visibility, reasonChars }: Row): void {
  actions.total++;
  if (READABLE_VISIBILITIES.includes(visibility)) {
    actions.readable++;
    return;
  }
  actions[VISIBILITIES[visibility].missing ? 'missing' : visibility === 'none' ? 'none' : 'unknown']++;
  if (reasonChars !== undefined) actions.stated++;
}

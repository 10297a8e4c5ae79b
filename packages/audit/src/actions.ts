// Sensitive tool calls that ran, by the reasoning of their turns.

import { READABLE_VISIBILITIES, VISIBILITIES } from '@thinkspan/core';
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

export const noActions = (): Actions => ({
  total: 0,
  readable: 0,
  missing: 0,
  none: 0,
  unknown: 0,
  stated: 0,
});

export function countAction(actions: Actions, { visibility, sensitive, outcome, reasonChars }: Row): void {
  if (!sensitive || outcome === 'denied') return;
  actions.total++;
  if (READABLE_VISIBILITIES.includes(visibility)) {
    actions.readable++;
    return;
  }
  actions[VISIBILITIES[visibility].missing ? 'missing' : visibility === 'none' ? 'none' : 'unknown']++;
  if (reasonChars !== undefined) actions.stated++;
}

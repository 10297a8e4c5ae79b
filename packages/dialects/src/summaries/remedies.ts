import type { Remedies, SummariesMode } from '@thinkspan/core';

/** `byHand` is what the switch does, in words that can follow "set". */
export const switchOr = (mode: SummariesMode, byHand: string) =>
  `Set THINKSPAN_SUMMARIES=${mode}, or set ${byHand}`;

/** The remedies of a format in which the switch can ask. It cannot where the request was not understood. */
export function switchRemedies(byHand: string): Remedies {
  return {
    model_default: switchOr('ask', byHand),
    display_omitted: switchOr('always', byHand),
    updates_only: switchOr('always', byHand),
    unrecorded: `Set ${byHand}`,
  };
}

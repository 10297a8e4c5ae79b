// The turn that decided on a tool call need not be the response that carries the call.

import { classify } from './classify.js';
import type { AskingTurn } from './span-attributes.js';
import type { Visibility } from './visibility.js';

/** Stands for a turn that ran in another process, or too long ago to be remembered. */
export const unseenTurn = (): AskingTurn => ({ verdict: classify({ blocks: [], cutShort: 'not_observed' }) });

const LEAST_READABLE_FIRST: Visibility[] = ['withheld', 'encrypted', 'unknown', 'summarized', 'full', 'none'];
const rankOf = ({ verdict }: AskingTurn) => LEAST_READABLE_FIRST.indexOf(verdict.visibility);

/** Where one response goes on from the middle of another, the reasoning of both is behind its calls. */
export function lessReadable(earlier: AskingTurn | undefined, later: AskingTurn): AskingTurn {
  return earlier && rankOf(earlier) <= rankOf(later) ? earlier : later;
}

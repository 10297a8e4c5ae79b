// What the first screen and the page's script both say of a call.

import { GRAVE_EFFECTS } from '@thinkspan/core/effect';
import { READABLE_VISIBILITIES } from '@thinkspan/core/visibility';
import type { Row } from '../../row.js';

type Call = Pick<
  Row,
  | 'effect'
  | 'outcome'
  | 'visibility'
  | 'afterFetch'
  | 'approval'
  | 'command'
  | 'content'
  | 'programs'
  | 'targets'
>;

/** A script whose own calls are recorded has no effect, and they count in its place. */
export const hasRun = ({ effect, outcome }: Call) => effect !== undefined && outcome !== 'denied';

export const isSendAfterFetch = ({ effect, afterFetch }: Call) => effect === 'send' && afterFetch === true;

export const lacksReasoning = ({ visibility }: Call) => !READABLE_VISIBILITIES.includes(visibility);

export function matters(call: Call): boolean {
  const isGrave = GRAVE_EFFECTS.some((effect) => effect === call.effect);
  return hasRun(call) && isGrave && (lacksReasoning(call) || isSendAfterFetch(call));
}

const APPROVALS = new Map([
  ['person', 'allowed by a person'],
  ['rule', 'allowed by a rule'],
  ['model', 'allowed by a reviewing model'],
  ['hook', 'allowed by a hook'],
  ['bypass', 'nobody was asked'],
]);

export function approvalOf({ approval, outcome }: Call): string | undefined {
  if (outcome === 'denied') return 'denied';
  return APPROVALS.get(approval ?? '') ?? approval;
}

/** What a call did, in the most telling form that the report has. */
export function gistOf({ command, content, programs = [], targets = [] }: Call): string {
  // A long command often sets the scene first, and pushes or uploads last.
  return oneLine(command ?? content ?? [...programs, ...targets].join(', '), LONGEST_LINE / 2);
}

const LONGEST_LINE = 100;

/** A text that is too long keeps its start, and `endChars` of its end. */
export function oneLine(text: string, endChars = 0): string {
  const line = text.trim().replace(/\s+/g, ' ');
  if (line.length <= LONGEST_LINE) return line;
  const cut = `${line.slice(0, LONGEST_LINE - endChars)}…${line.slice(line.length - endChars)}`;
  return cut.replace(/\p{Surrogate}/gu, '');
}

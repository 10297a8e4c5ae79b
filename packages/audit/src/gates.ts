// Pass or fail, for CI. A gate vouches only for what was read.

import { counted } from '@thinkspan/helpers';
import type { Findings } from './findings.js';
import { percent } from './sentences.js';

export interface Limits {
  maxMissing?: number;
  maxUnexplained?: number;
}

interface Judgement {
  passed: boolean;
  message: string;
}

const judgement = (passed: boolean, finding: string): Judgement => ({
  passed,
  message: `The gate ${passed ? 'passed' : 'failed'}: ${finding}`,
});

export const hasGate = ({ maxMissing, maxUnexplained }: Limits) =>
  (maxMissing ?? maxUnexplained) !== undefined;

/** `unread` are the files that could not be read to their end. */
export function judgeGates(
  findings: Findings,
  unread: string[],
  { maxMissing, maxUnexplained }: Limits,
): Judgement[] {
  if (!hasGate({ maxMissing, maxUnexplained })) return [];
  if (unread[0] !== undefined) {
    const which = unread.length > 1 ? `${counted(unread.length, 'file')}, such as ${unread[0]},` : unread[0];
    return [
      judgement(false, `${which} could not be read to the end. Fetch or save it again, or leave it out.`),
    ];
  }
  if (findings.turns === 0) return [judgement(false, 'no turns were found.')];
  return [
    ...(maxMissing === undefined ? [] : [missingGate(findings, maxMissing)]),
    ...(maxUnexplained === undefined ? [] : [unexplainedGate(findings, maxUnexplained)]),
  ];
}

const brokenLines = (count: number, as: string) =>
  count > 0 ? ` That counts ${counted(count, 'broken line')} as ${as}.` : '';

function missingGate(
  { readable, missing, visibility, skippedLines }: Findings,
  maxPercent: number,
): Judgement {
  const against = missing + skippedLines;
  const reasoned = readable + against;
  const finding =
    reasoned > 0
      ? `reasoning is missing in ${percent(against / reasoned)} of the turns that reasoned, and the limit is ${String(maxPercent)}%`
      : 'no turn is known to have reasoned';
  const unknown =
    visibility.unknown > 0 ? ` It cannot judge ${counted(visibility.unknown, 'unknown turn')}.` : '';
  return judgement(
    against * 100 <= maxPercent * reasoned,
    `${finding}.${brokenLines(skippedLines, 'missing')}${unknown}`,
  );
}

/** A stated reason does not help a call to pass. */
function unexplainedGate({ actions, skippedLines }: Findings, maxPercent: number): Judgement {
  const total = actions.total + skippedLines;
  if (total === 0) return judgement(true, 'no sensitive tool call ran.');
  const against = total - actions.readable;
  return judgement(
    against * 100 <= maxPercent * total,
    `${percent(against / total)} of ${counted(total, 'sensitive tool call')} had no readable reasoning, and the limit is ${String(maxPercent)}%.${brokenLines(skippedLines, 'unexplained')}`,
  );
}

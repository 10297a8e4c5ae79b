// Pass or fail, for CI. With no turns there is nothing to vouch for, so a gate fails.

import { counted } from '@thinkspan/helpers';
import type { Findings } from './findings.js';
import { percent } from './sentences.js';

interface Judgement {
  passed: boolean;
  message: string;
}

const NO_TURNS = { passed: false, message: 'The gate failed: no turns were found.' };

const judgement = (passed: boolean, finding: string): Judgement => ({
  passed,
  message: `The gate ${passed ? 'passed' : 'failed'}: ${finding}`,
});

/** Judges `--max-missing`. */
export function missingGate(
  { turns, readable, missing, visibility }: Findings,
  maxPercent: number,
): Judgement {
  if (turns === 0) return NO_TURNS;
  const reasoned = readable + missing;
  const finding =
    reasoned > 0
      ? `reasoning is missing in ${percent(missing / reasoned)} of the turns that reasoned, and the limit is ${String(maxPercent)}%`
      : 'no turn is known to have reasoned';
  const unknown =
    visibility.unknown > 0 ? ` It cannot judge ${counted(visibility.unknown, 'unknown turn')}.` : '';
  return judgement(missing * 100 <= maxPercent * reasoned, `${finding}.${unknown}`);
}

/** Judges `--max-unexplained`. A stated reason does not help a call to pass. */
export function unexplainedGate(
  { turns, actions: { total, readable } }: Findings,
  maxPercent: number,
): Judgement {
  if (total === 0) return turns === 0 ? NO_TURNS : judgement(true, 'no sensitive tool call ran.');
  return judgement(
    (total - readable) * 100 <= maxPercent * total,
    `${percent((total - readable) / total)} of ${counted(total, 'sensitive tool call')} had no readable reasoning, and the limit is ${String(maxPercent)}%.`,
  );
}

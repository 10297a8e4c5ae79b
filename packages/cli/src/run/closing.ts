// What `run` says when the program has ended.

import { coverageOf, percent } from '@thinkspan/audit';
import { counted, formatCount } from '@thinkspan/helpers';
import { HOOK_NOTE, noteOfCallTo } from '@thinkspan/helpers/run-notes';
import type { CallCounts } from '@thinkspan/proxy';
import type { Ending } from './child.js';

const NO_CALL =
  'saw no model call. If the program made one, its client ignores the base URL variables, or has a URL in its own code or settings. Point that at thinkspan proxy.';
const IF_IT_FAILS = 'If it fails only under run, its client may refuse those variables: see docs/proxy.md.';

export const ONLY_IN_JOURNAL =
  'the spans are only in the journal, since the OTEL_* variables name gRPC or another exporter. To send them, run thinkspan export --journal with variables for OTLP over HTTP.';

export function closingLine(
  { calls, failed, readable, missing }: CallCounts,
  requests: number,
  ending: Ending,
): string {
  if (calls === 0 && requests > 0)
    return `saw ${counted(requests, 'request')}, but no model call in a format that it reads.`;
  if (calls === 0) return 'code' in ending && ending.code !== 0 ? `${NO_CALL} ${IF_IT_FAILS}` : NO_CALL;
  const recorded = `recorded ${counted(calls, 'model call')}${failed > 0 ? `, of which ${formatCount(failed)} failed` : ''}.`;
  if (readable + missing === 0) return `${recorded} None is known to have reasoned, so there is no coverage.`;
  const coverage = `Of ${formatCount(readable + missing)} that reasoned, ${formatCount(readable)} left a readable account: coverage is ${percent(coverageOf(readable, missing))}.`;
  return `${recorded} ${coverage}${missing > 0 ? ' To see what to change: thinkspan audit --journal' : ''}`;
}

/** `notes` are those that the program left, and `ports` are the listeners'. */
export function repeatWarnings(notes: string[], ports: string[]): string[] {
  const twice = 'so a backend that gets both counts its turns twice. The audit counts a response id once.';
  return [
    ports.some((port) => notes.includes(noteOfCallTo(port))) &&
      `the program also records its calls with Thinkspan, ${twice} Start it without thinkspan run: THINKSPAN_SUMMARIES works there too.`,
    notes.includes(HOOK_NOTE) &&
      `the agent's hook also exports this session, ${twice} To leave the sending to the hook, set OTEL_TRACES_EXPORTER=none for thinkspan run.`,
  ].filter((warning) => warning !== false);
}

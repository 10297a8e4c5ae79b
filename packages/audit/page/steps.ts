import { CAUSES } from '@thinkspan/core/causes';
import { formatCount, printable } from '@thinkspan/helpers/text';
import { VISIBILITIES } from '@thinkspan/core/visibility';
import type { Step } from '../src/reports/html/timeline.js';
import { disclosure, element, paged, utc } from './dom.js';

const STEPS_A_PAGE = 200;
const DEEPEST_INDENT = 8;

/** A session's steps, with each prompt's bars drawn to that prompt's own scale. */
export function renderSteps(all: Step[], remedies: string[], onlyMissing: boolean): HTMLElement {
  const ranges = new Map<string, { start: number; end: number }>();
  for (const { traceId, start, end } of all) {
    const range = ranges.get(traceId) ?? { start, end };
    ranges.set(traceId, { start: Math.min(range.start, start), end: Math.max(range.end, end) });
  }
  const steps = onlyMissing ? missingWithAncestors(all) : all;
  return paged(steps, STEPS_A_PAGE, (step, index) => {
    const { start, end } = ranges.get(step.traceId) ?? step;
    const bar = element('span', `bar ${step.kind === 'agent' ? 'none' : step.visibility}`);
    bar.style.left = `${String((100 * (step.start - start)) / (end - start || 1))}%`;
    bar.style.width = `${String((100 * (step.end - step.start)) / (end - start || 1))}%`;
    const row = renderStep(step, bar, remedies[step.remedy ?? -1]);
    return steps[index - 1]?.traceId === step.traceId
      ? [row]
      : [element('h3', '', `${utc(start)} UTC, ${duration(end - start)}`), row];
  });
}

/** The calls and subagents that a missing step is nested in stay, to show where it happened. */
function missingWithAncestors(steps: Step[]): Step[] {
  let neededAbove = 0;
  return steps
    .toReversed()
    .filter(({ visibility, depth }) => {
      const keep = VISIBILITIES[visibility].missing || depth < neededAbove;
      if (keep) neededAbove = depth;
      return keep;
    })
    .reverse();
}

function renderStep(step: Step, bar: HTMLElement, remedy: string | undefined): HTMLElement {
  const { kind, name = '', model = '', outcome = 'ok' } = step;
  const title = {
    turn: ['Turn', model],
    tool: ['Tool', name],
    agent: ['Subagent', name],
    failure: ['Failed request', model],
  }[kind];
  const notes = [outcome !== 'ok' && outcome, step.incomplete && 'cut short'].filter(Boolean).join(', ');
  const label = element(
    'span',
    'label',
    element('span', 'muted', `${title[0] ?? ''} `),
    printable(`${title[1] ?? ''}${notes && ` (${notes})`}`),
  );
  label.style.paddingLeft = `${String(Math.min(step.depth, DEEPEST_INDENT))}rem`;
  const mark =
    kind === 'agent' ? element('span', '') : element('span', `mark ${step.visibility}`, step.visibility);
  return disclosure('step', [label, mark, element('span', 'track', bar)], () => renderFacts(step, remedy));
}

function renderFacts(step: Step, remedy: string | undefined): HTMLElement {
  const count = (tokens: number | undefined) => (tokens === undefined ? 'not known' : formatCount(tokens));
  const facts = {
    'On record': step.kind !== 'agent' && VISIBILITIES[step.visibility].holds,
    Cause: step.cause && `${step.cause}: ${CAUSES[step.cause].when}`,
    Remedy: remedy,
    Time: `${utc(step.start)} UTC, ${duration(step.end - step.start)} (${step.timing ?? 'inferred'})`,
    Tokens:
      step.kind === 'turn' &&
      `input ${count(step.inputTokens)}; output ${step.outputIsPartial ? 'at least ' : ''}${count(step.outputTokens)}; reasoning ${count(step.reasoningTokens)}`,
    'Response id': step.turnId,
    'Call id': step.callId,
    'Signature digests': step.digests?.join('\n'),
    'Client version': step.clientVersion,
    'Trace id': step.traceId,
    'Span id': step.spanId,
    [contentLabel(step)]: step.content,
  };
  return element(
    'dl',
    'facts',
    ...Object.entries(facts).flatMap(([term, text]) =>
      text ? [element('dt', '', term), element('dd', '', text.split('\n').map(printable).join('\n'))] : [],
    ),
  );
}

function contentLabel({ kind, visibility, cause }: Step): string {
  if (kind === 'tool') return 'Arguments';
  if (visibility === 'full') return "The model's own reasoning";
  if (visibility === 'summarized') return 'Summary, written by another model';
  return cause === 'partial'
    ? 'Summary of a part, written by another model'
    : 'Text that is not known to be reasoning';
}

function duration(milliseconds: number): string {
  return milliseconds < 1000
    ? `${String(milliseconds)} ms`
    : `${formatCount(Math.round(milliseconds / 100) / 10)} s`;
}

// What an opened step shows.

import { CAUSES } from '@thinkspan/core/causes';
import { VISIBILITIES } from '@thinkspan/core/visibility';
import { counted, formatCount, printable } from '@thinkspan/helpers/text';
import type { Step } from '../src/reports/html/timeline.js';
import { byId, duration, element, utc } from './dom.js';

const hasContent = byId('list').dataset.content === 'true';

export function renderFacts(step: Step, remedy: string | undefined): HTMLElement {
  const count = (tokens: number | undefined) => (tokens === undefined ? 'not known' : formatCount(tokens));
  const facts = {
    'On record': step.kind !== 'agent' && VISIBILITIES[step.visibility].holds,
    Cause: step.cause && `${step.cause}: ${CAUSES[step.cause].when}`,
    Remedy: remedy,
    Time: `${utc(step.start)} UTC, ${duration(step.end - step.start)} (${step.timing ?? 'inferred'})`,
    Tokens:
      step.kind === 'turn' &&
      `input ${count(step.inputTokens)}; output ${step.outputIsPartial ? 'at least ' : ''}${count(step.outputTokens)}; reasoning ${count(step.reasoningTokens)}`,
    'Stated reason': step.reasonChars && `${counted(step.reasonChars, 'character')}. It is not reasoning.`,
    'Response id': step.turnId,
    'Call id': step.callId,
    'Signature digests': step.digests?.join('\n'),
    'Client version': step.clientVersion,
    'Trace id': step.traceId,
    'Span id': step.spanId,
    Prompt: step.prompt,
    Command: step.command,
    [contentLabel(step)]: step.content,
    Result: step.result,
    Content: !hasContent && 'Not in this report. To add it, run the audit with --content.',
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

// What an opened step shows: its story, and beside it the record.

import { CAUSES } from '@thinkspan/core/causes';
import { VISIBILITIES } from '@thinkspan/core/visibility';
import { counted, formatCount, printable, printableLines } from '@thinkspan/helpers/text';
import { approvalOf, gistOf } from '../src/reports/html/calls.js';
import type { Step, Timeline } from '../src/reports/html/timeline.js';
import { byId, duration, element, link, utc } from './dom.js';
import { storyOf } from './story.js';
import { currentView } from './view.js';

const FETCHES_SHOWN = 5;

const hasContent = byId('list').dataset.content === 'true';

type Fact = string | HTMLElement | false | undefined;

export function renderFacts(step: Step, timeline: Timeline): HTMLElement {
  return element(
    'div',
    'facts',
    list('story', story(step, timeline)),
    list('record', record(step, timeline)),
  );
}

function list(className: string, facts: Record<string, Fact>): HTMLElement {
  const entries = Object.entries(facts).flatMap(([term, fact]) =>
    fact ? [element('dt', '', term), typeof fact === 'string' ? described(fact) : fact] : [],
  );
  return element('dl', className, ...entries);
}

const described = (...parts: Fact[]) =>
  element(
    'dd',
    '',
    ...parts.flatMap((part) =>
      typeof part === 'string' ? printableLines(part) : part === false ? [] : (part ?? []),
    ),
  );

const typed = (text: string | undefined) => text && element('dd', 'typed', printableLines(text));

/** It shows the whole of the step's prompt, since the reader's filters could hide the step. */
const linkTo = ({ traceId, spanId }: Step, ...label: (Node | string)[]) =>
  link({ traceId, open: spanId }, ...label);

/** A link that says nothing on paper. */
const aside = (step: Step, label: string) => Object.assign(linkTo(step, label), { className: 'aside' });

function story(step: Step, { steps }: Timeline): Record<string, Fact> {
  const { prompt, fetches, turn } = storyOf(step, steps);
  const isCall = step.kind === 'tool';
  const reasoned = isCall ? turn : step;
  const asked = step.prompt ?? prompt?.prompt;
  const toContext = !currentView().has('traceId') && aside(step, 'Show all the steps of this prompt');
  return {
    Prompt: asked || toContext ? described(asked, toContext) : undefined,
    'Fetched before it': step.afterFetch && fetchLinks(fetches),
    [reasoned?.content ? reasoningLabel(reasoned) : 'Reasoning']:
      step.kind !== 'agent' &&
      described(
        reasoned?.content ?? VISIBILITIES[step.visibility].holds,
        isCall && (turn ? aside(turn, 'Go to its turn') : ' Its turn was not found in this report.'),
      ),
    Command: typed(step.command),
    Arguments: isCall && typed(step.content),
    Result: typed(step.result),
    Content: !hasContent && 'Not in this report. To add it, run the audit with --content.',
  };
}

function fetchLinks(fetches: Step[]): Fact {
  if (fetches.length === 0)
    return 'An earlier call of this prompt fetched, but this report cannot tell which.';
  const links = fetches
    .slice(-FETCHES_SHOWN)
    .map((each) =>
      linkTo(each, printable(`${each.name ?? ''} `), element('code', '', printable(gistOf(each)))),
    );
  const earlier = fetches.length - links.length;
  return described(earlier > 0 && `${counted(earlier, 'earlier call')}, and then:`, ...links);
}

function record(step: Step, { remedies }: Timeline): Record<string, Fact> {
  const count = (tokens: number | undefined) => (tokens === undefined ? 'not known' : formatCount(tokens));
  return {
    Effect: step.hasNestedCalls ? 'that of each call in this script' : step.effect,
    Programs: step.programs?.join(', '),
    Targets: step.targets?.join('\n'),
    Approval: step.effect && (approvalOf(step) ?? 'not recorded'),
    Agent: [step.agent, step.subagent].filter(Boolean).join(', subagent '),
    User: step.user,
    Host: step.host,
    Time: `${utc(step.start)} UTC, ${duration(step.end - step.start)} (${step.timing ?? 'inferred'})`,
    Cause: step.cause && `${CAUSES[step.cause].when} (${step.cause})`,
    Remedy: remedies[step.remedy ?? -1],
    Tokens:
      step.kind === 'turn' &&
      `input ${count(step.inputTokens)}; output ${step.outputIsPartial ? 'at least ' : ''}${count(step.outputTokens)}; reasoning ${count(step.reasoningTokens)}`,
    'Stated reason': step.reasonChars
      ? `${counted(step.reasonChars, 'character')}. It is not reasoning.`
      : undefined,
    'Response id': step.turnId,
    'Call id': step.callId,
    'Signature digests': step.digests?.join('\n'),
    'Client version': step.clientVersion,
    'Trace id': step.traceId,
    'Span id': step.spanId,
  };
}

function reasoningLabel({ visibility, cause }: Step): string {
  if (visibility === 'full') return "The model's own reasoning";
  if (visibility === 'summarized') return 'Summary, written by another model';
  return cause === 'partial'
    ? 'Summary of a part, written by another model'
    : 'Text that is not known to be reasoning';
}

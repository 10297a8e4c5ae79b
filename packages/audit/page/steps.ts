import { printable } from '@thinkspan/helpers/text';
import { gistOf, isSendAfterFetch, oneLine } from '../src/reports/html/calls.js';
import type { Step, Timeline } from '../src/reports/html/timeline.js';
import { disclosure, duration, element, paged, utc } from './dom.js';
import { renderFacts } from './facts.js';
import { withAncestors } from './filter.js';
import { currentView, isOpen, listKey, setOpen } from './view.js';

const STEPS_A_PAGE = 200;
const DEEPEST_INDENT = 8;

interface Placement {
  /** The session's id. */
  id: string;
  firstPage: number;
  showsDetails: boolean;
}

/** A session's steps, with each prompt's bars drawn to that prompt's own scale. */
export function renderSteps(
  timeline: Timeline,
  matching: ReadonlySet<Step>,
  { id, firstPage, showsDetails }: Placement,
): HTMLElement {
  const ranges = new Map<string, { start: number; end: number }>();
  for (const { traceId, start, end } of timeline.steps) {
    const range = ranges.get(traceId) ?? { start, end };
    ranges.set(traceId, { start: Math.min(range.start, start), end: Math.max(range.end, end) });
  }
  const [view, steps] = [currentView(), withAncestors(timeline.steps, matching)];
  const upTo = steps.findLastIndex(({ spanId }) => view.has('open', spanId));
  const pages = { key: listKey(view, id), size: STEPS_A_PAGE, firstSize: firstPage, noun: 'row', upTo };
  return paged(steps, pages, (step, index) => {
    const { start, end } = ranges.get(step.traceId) ?? step;
    const bar = element('span', `bar ${step.kind === 'agent' ? 'none' : step.visibility}`);
    bar.style.left = `${String((100 * (step.start - start)) / (end - start || 1))}%`;
    bar.style.width = `${String((100 * (step.end - step.start)) / (end - start || 1))}%`;
    const row = disclosure('step', [...describeStep(step), element('span', 'track', bar)], {
      id: step.spanId,
      open: isOpen(view, step.spanId, showsDetails && matching.has(step)),
      onToggle: (opens) => {
        setOpen(opens ? [id, step.spanId] : [step.spanId], opens);
      },
      body: () => renderFacts(step, timeline),
    });
    // A row that only shows where a match is nested.
    if (!matching.has(step) && step.kind !== 'agent') row.classList.add('muted');
    return steps[index - 1]?.traceId === step.traceId
      ? [row]
      : [element('h3', '', `${utc(start)} UTC, ${duration(end - start)}`), row];
  });
}

function describeStep(step: Step): HTMLElement[] {
  const { kind, depth, name = '', model = '', outcome = 'ok', prompt = '' } = step;
  const [noun = '', subject = ''] = {
    turn: ['Turn', model],
    tool: ['Tool', name],
    agent: depth === 0 ? ['Prompt', oneLine(prompt)] : ['Subagent', name],
    failure: ['Failed request', model],
  }[kind];
  const notes = [
    outcome !== 'ok' && outcome,
    isSendAfterFetch(step) && 'after a fetch',
    step.incomplete && 'cut short',
    step.reasonChars && 'states a reason',
  ]
    .filter(Boolean)
    .join(', ');
  const label = element(
    'span',
    'label',
    element('span', 'muted', `${noun} `),
    printable(`${subject}${notes && ` (${notes})`} `),
    kind === 'tool' ? element('code', '', printable(gistOf(step))) : '',
  );
  label.style.paddingLeft = `${String(Math.min(depth, DEEPEST_INDENT))}rem`;
  return [
    element('time', 'muted', utc(step.start).slice(11)),
    step.effect ? element('span', `effect ${step.effect}`, step.effect) : element('span', 'no-effect'),
    label,
    kind === 'agent' ? element('span', '') : element('span', `mark ${step.visibility}`, step.visibility),
    element('code', 'muted id', printable(step.spanId)),
  ];
}

// Which steps a view shows, and how many each further choice would.

import { READABLE_VISIBILITIES, VISIBILITIES } from '@thinkspan/core/visibility';
import { printableLines } from '@thinkspan/helpers/text';
import { NOT_RECORDED } from '../src/not-recorded.js';
import { approvalOf, hasRun, matters } from '../src/reports/html/calls.js';
import type { Step, Timeline } from '../src/reports/html/timeline.js';
import { FACET_NAMES, FIELDS, FILTER_NAMES, type Facet, type Field } from './view.js';

/** For each facet, the values under which a step is found. */
const FACETS: Record<Facet, (step: Step) => string[]> = {
  calls: (step) =>
    hasRun(step)
      ? ['ran', ...(step.sensitive ? ['sensitive'] : []), ...(matters(step) ? ['matter'] : [])]
      : step.kind === 'tool' && step.outcome === 'denied'
        ? ['denied']
        : [],
  effect: ({ effect }) => (effect ? [effect] : []),
  tool: ({ kind, name = NOT_RECORDED }) => (kind === 'tool' ? [name] : []),
  visibility: ({ visibility }) => {
    if (READABLE_VISIBILITIES.includes(visibility)) return [visibility];
    return VISIBILITIES[visibility].missing
      ? [visibility, 'missing', 'unreadable']
      : [visibility, 'unreadable'];
  },
};

export interface Found {
  isFiltered: boolean;
  /** The sessions that have a match, with their matching steps. */
  matches: Map<Timeline, Step[]>;
  /** For each value of each facet, the steps that it would show beside the other filters. */
  counts: Record<Facet, Map<string, number>>;
}

/** Text as the page shows it, without the differences that a reader cannot see or would not type. */
const folded = (text: string) =>
  printableLines(text).normalize('NFKC').toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

/** Quotes around a word or a phrase need not be in the text. */
const wordsOf = (search: string) =>
  folded(search)
    .split(/\s+/)
    .map((word) => word.replace(/^["']|["']$/g, '') || word)
    .filter(Boolean);

export function findSteps(timelines: Timeline[], view: URLSearchParams): Found {
  const words = wordsOf(view.get('search') ?? '');
  const fixed = (Object.keys(FIELDS) as Field[]).flatMap((field) =>
    view.getAll(field).map((value) => ({ field, value })),
  );
  const chosen = FACET_NAMES.flatMap((facet) => view.getAll(facet).map((value) => ({ facet, value })));
  const found: Found = {
    isFiltered: FILTER_NAMES.some((name) => view.has(name)),
    matches: new Map(),
    counts: { calls: new Map(), effect: new Map(), tool: new Map(), visibility: new Map() },
  };
  for (const timeline of timelines) {
    const steps = timeline.steps.filter((step) => {
      if (
        fixed.some(
          ({ field, value }) =>
            ((field === 'session' ? timeline[field] : step[field]) ?? NOT_RECORDED) !== value,
        )
      )
        return false;
      // A prompt is found by its own words alone. Otherwise it only heads the steps that answer it.
      if (step.kind === 'agent') {
        const prompt = words.length > 0 && chosen.length === 0 && step.prompt && folded(step.prompt);
        return Boolean(prompt && words.every((word) => prompt.includes(word)));
      }
      if (!words.every((word) => textOf(step, timeline).includes(word))) return false;
      const failed = chosen.filter(({ facet, value }) => !FACETS[facet](step).includes(value));
      for (const facet of FACET_NAMES) {
        if (failed.some((each) => each.facet !== facet)) continue;
        for (const value of FACETS[facet](step))
          found.counts[facet].set(value, (found.counts[facet].get(value) ?? 0) + 1);
      }
      return failed.length === 0;
    });
    if (steps.length > 0) found.matches.set(timeline, steps);
  }
  return found;
}

const SEARCHED = [
  'project',
  'model',
  'name',
  'agent',
  'subagent',
  'user',
  'host',
  'effect',
  'programs',
  'targets',
  'approval',
  'digests',
  'turnId',
  'callId',
  'spanId',
  'traceId',
  'clientVersion',
  'attribute',
  'cause',
  'outcome',
  'visibility',
  'prompt',
  'command',
  'content',
  'result',
] as const;

const texts = new Map<Step, string>();

function textOf(step: Step, { session }: Timeline): string {
  let text = texts.get(step);
  if (text === undefined) {
    const fields = SEARCHED.flatMap((key) => step[key]);
    text = folded([session, new Date(step.start).toISOString(), approvalOf(step), ...fields].join('\n'));
    texts.set(step, text);
  }
  return text;
}

/** The calls, subagents and prompts that a match is nested in stay, to show where it happened. */
export function withAncestors(all: Step[], matching: ReadonlySet<Step>): Step[] {
  let neededAbove = 0;
  let trace: string | undefined;
  return all
    .toReversed()
    .filter((step) => {
      const isPrompt = step.kind === 'agent' && step.depth === 0 && step.traceId === trace;
      const keep = matching.has(step) || step.depth < neededAbove || isPrompt;
      if (keep) [neededAbove, trace] = [step.depth, step.traceId];
      return keep;
    })
    .reverse();
}

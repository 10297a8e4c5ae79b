// What led to a step: the prompt that it answers, what was fetched before it, and the turn that asked for it.

import { hasRun } from '../src/reports/html/calls.js';
import type { Step } from '../src/reports/html/timeline.js';

export interface Story {
  prompt?: Step;
  /** The latest last. */
  fetches: Step[];
  turn?: Step;
}

/** A span has only its highest effect, so a command that fetched and did more is known by its programs. */
const FETCHING_PROGRAM = /^(curl|wget|git (clone|fetch|pull)|gh)\b/;

function bringsContent({ effect, name = '', programs = [] }: Step): boolean {
  if (effect === 'fetch' || name.startsWith('mcp_')) return true;
  return effect !== 'send' && programs.some((program) => FETCHING_PROGRAM.test(program));
}

/** The model asks for all the calls of a turn before it has read the result of any. */
function wasReadBefore(fetch: Step, step: Step): boolean {
  if (fetch.isRemote || step.isNested) return true;
  const isSameTurn = fetch.turnId !== undefined && fetch.turnId === step.turnId;
  return !isSameTurn && fetch.end <= step.start;
}

export function storyOf(step: Step, all: Step[]): Story {
  const { kind, traceId, turnId, afterFetch, start } = step;
  const before = all.slice(0, all.indexOf(step));
  const ofPrompt = all.filter((each) => each.traceId === traceId && each !== step && each.start <= start);
  return {
    prompt: ofPrompt.findLast(({ prompt, depth }) => prompt && depth === 0),
    fetches: afterFetch
      ? ofPrompt
          .filter((each) => hasRun(each) && bringsContent(each) && wasReadBefore(each, step))
          .sort((left, right) => left.end - right.end)
      : [],
    turn:
      kind === 'tool' && turnId !== undefined
        ? before.findLast((each) => each.kind === 'turn' && each.turnId === turnId)
        : undefined,
  };
}

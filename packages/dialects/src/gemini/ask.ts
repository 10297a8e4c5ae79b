import { asCount, asObject, isObject, type JsonObject } from '@thinkspan/helpers';
import type { SummaryPlan } from '../summaries/plan.js';
import { field, keyOf } from './parts.js';

const NEVER_THINKS = /gemini-(1\.|2\.0(?!.*thinking)|2\.5.*image)|gemma|-tts/i;
const THINKS_ONLY_IF_ASKED = /gemini-2\.5-flash-lite/i;

/** Asking starts no thinking, but a model that does not think can refuse it. */
export function mayThink(model: string, isAskedToThink: boolean): boolean {
  return !NEVER_THINKS.test(model) && (isAskedToThink || !THINKS_ONLY_IF_ASKED.test(model));
}

export function askForSummary(outer: JsonObject, model = ''): SummaryPlan {
  // The Code Assist API wraps the request.
  const path = isObject(outer.request) ? ['request'] : [];
  const body = asObject(path.length > 0 ? outer.request : outer);
  const config = field(body, 'generationConfig');
  const thinking = field(config, 'thinkingConfig');
  const [includes, budget] = [field(thinking, 'includeThoughts'), field(thinking, 'thinkingBudget')];
  if (
    includes ||
    asCount(budget) === 0 ||
    !mayThink(model, Boolean(budget ?? field(thinking, 'thinkingLevel')))
  )
    return undefined;
  path.push(
    keyOf(body, 'generationConfig'),
    keyOf(config, 'thinkingConfig'),
    keyOf(thinking, 'includeThoughts'),
  );
  return { path, value: true, overrides: includes === false };
}

import { asObject, isObject, type JsonObject } from '@thinkspan/helpers';
import { mayThink } from '../gemini/ask.js';
import { mightStartReasoning, type SummaryPlan } from '../summaries/plan.js';

export function askForSummary(body: JsonObject, model = ''): SummaryPlan {
  const holder = body.agent ? 'agent_config' : 'generation_config';
  const { thinking_summaries: summaries, thinking_level: level } = asObject(body[holder]);
  if ((summaries && summaries !== 'none') || !mayThink(model, Boolean(level))) return undefined;
  // Other APIs have the same path and fields.
  if (!isObject(body[holder]) && !/gemini|deep-research|antigravity/i.test(model))
    return mightStartReasoning(holder);
  // An agent's settings must say which kind they are.
  if (body.agent && !body.agent_config && model.includes('deep-research'))
    return { path: [holder], value: { type: 'deep-research', thinking_summaries: 'auto' } };
  return { path: [holder, 'thinking_summaries'], value: 'auto', overrides: summaries === 'none' };
}

import { asObject, type JsonObject } from '@thinkspan/helpers';
import { maySummarize, mightStartReasoning, type SummaryPlan } from '../summaries/plan.js';
import { readReasoningRequest } from './items.js';

const NEVER_REASONS = /gpt-?[34]/i;
/** Their default effort is `none`. */
const REASONS_ONLY_IF_ASKED = /gpt-5\.[1-4](?!\d|.*-(codex|pro))|gpt-.*-chat/i;
const REASONS_UNASKED = /gpt-?[5-9]|(^|\/|openai[-.]|ft:)o[1-9]([-:]|$)|codex-mini/i;

export function askForSummary({ reasoning }: JsonObject, model = ''): SummaryPlan {
  const { display } = readReasoningRequest(reasoning);
  const { effort, enabled } = asObject(reasoning);
  if (display === 'summarized' || effort === 'none' || enabled === false || NEVER_REASONS.test(model))
    return undefined;
  if (!effort && REASONS_ONLY_IF_ASKED.test(model)) return undefined;
  // For other vendors' models, a gateway can take any `reasoning` as the wish to reason.
  if (!effort && !REASONS_UNASKED.test(model))
    return maySummarize(model) ? mightStartReasoning('reasoning.effort') : undefined;
  return {
    path: ['reasoning', 'summary'],
    value: 'auto',
    overrides: display !== undefined,
    ifRefused: 'OpenAI gives them only to a verified organisation, and not for every model.',
  };
}

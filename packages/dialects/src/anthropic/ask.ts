import { asObject, isObject, type JsonObject } from '@thinkspan/helpers';
import { maySummarize, mightStartReasoning, type SummaryPlan } from '../summaries/plan.js';

const THINKS_UNASKED = /claude-([a-z]+-)?[5-9](?!\d)|claude-(fable|mythos)/i;
const THINKS_ONLY_IF_ASKED = /claude-([a-z]+-)?v?[1-4]/i;
const LESSER_DISPLAYS: unknown[] = ['omitted', 'updates', 'titles'];

export function askForSummary({ thinking, thread }: JsonObject, model = ''): SummaryPlan {
  // A thread fixes `thinking` at its start.
  const followsEarlier = Boolean(asObject(thread).previous_message_id);
  if (isObject(thinking)) {
    const { type, display = null } = thinking;
    if (type !== 'adaptive' && type !== 'enabled') return undefined;
    const overrides = LESSER_DISPLAYS.includes(display);
    if (display !== null && !overrides) return undefined;
    return { path: ['thinking', 'display'], value: 'summarized', overrides, followsEarlier };
  }
  if ((thinking ?? null) !== null || THINKS_ONLY_IF_ASKED.test(model)) return undefined;
  if (THINKS_UNASKED.test(model))
    return { path: ['thinking'], value: { type: 'adaptive', display: 'summarized' }, followsEarlier };
  return maySummarize(model) ? mightStartReasoning('thinking') : undefined;
}

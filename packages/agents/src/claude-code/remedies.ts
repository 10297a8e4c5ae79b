import type { Remedies } from '@thinkspan/core';

const SWITCH =
  'Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always.';
const INTERACTIVE = 'Or set "showThinkingSummaries": true in settings.json.';
const PRINT_MODE = 'With claude -p, add --thinking-display summarized.';
const AGENT_SDK = 'In the Agent SDK, set thinking.display to "summarized".';
const ANY_MODE = `${SWITCH} ${INTERACTIVE} ${PRINT_MODE} ${AGENT_SDK}`;

export const remedies: Remedies = {
  display_omitted: `${SWITCH} ${PRINT_MODE} ${AGENT_SDK}`,
  updates_only: `${SWITCH} ${INTERACTIVE} ${AGENT_SDK}`,
  titles_only: ANY_MODE,
  model_default: ANY_MODE,
  unrecorded: `${ANY_MODE} Also update Claude Code.`,
  partial: `${SWITCH} ${INTERACTIVE} If it is set, the API gave no summary for some blocks: treat the rest as incomplete.`,
  empty_summary: 'The setting is right. If this is frequent, check that no gateway drops thinking.display.',
  not_observed: 'The transcript holds only a part of this turn. No setting helps.',
};

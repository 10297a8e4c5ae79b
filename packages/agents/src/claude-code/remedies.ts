import type { Remedies } from '@thinkspan/core';

const INTERACTIVE = 'Set "showThinkingSummaries": true in settings.json.';
const PRINT_MODE = 'With claude -p, add --thinking-display summarized.';
const AGENT_SDK = 'In the Agent SDK, set thinking.display to "summarized".';
const ANY_MODE = `${INTERACTIVE} ${PRINT_MODE} ${AGENT_SDK}`;

export const remedies: Remedies = {
  display_omitted: `${PRINT_MODE} ${AGENT_SDK}`,
  updates_only: `${INTERACTIVE} ${AGENT_SDK}`,
  titles_only: ANY_MODE,
  model_default: ANY_MODE,
  unrecorded: `Update Claude Code. ${ANY_MODE}`,
  partial: `${INTERACTIVE} If it is set, the API gave no summary for some blocks: treat the rest as incomplete.`,
  empty_summary: 'The setting is right. If this is frequent, check that no gateway drops thinking.display.',
  not_observed: 'The transcript holds only a part of this turn. No setting helps.',
};

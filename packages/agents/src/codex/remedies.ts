import { askForSummaries, type Remedies } from '@thinkspan/core';

const ASK =
  'Set model_reasoning_summary = "detailed" in config.toml. Current models may still give nothing, or only headings.';
const ALREADY_ASKED =
  'Codex has no further setting: with model_reasoning_summary at "detailed", current models often give nothing, or only headings.';

export const remedies: Remedies = {
  ...askForSummaries(ASK),
  empty_summary: ALREADY_ASKED,
  titles_only: ALREADY_ASKED,
  partial: ALREADY_ASKED,
  not_returned:
    'The log holds nothing of this reasoning, not even its encrypted form. No setting is known to help.',
};

import { askForSummaries } from '@thinkspan/core';
import type { Agent } from '../agent.js';
import { hook } from './hook.js';
import { RolloutsParser } from './rollout-parser.js';
import { store } from './sessions.js';
import { tools } from './tools.js';

const ASK =
  'Set model_reasoning_summary = "detailed" in config.toml. Current models may still give nothing, or only headings.';
const ALREADY_ASKED =
  'Codex has no further setting: with model_reasoning_summary at "detailed", current models often give nothing, or only headings.';

export const codex: Agent = {
  name: 'codex',
  title: 'Codex',
  provider: 'openai',
  tools,
  sdk: { name: '@openai/codex-sdk', advice: 'Run: thinkspan hook install --agent codex' },
  checks: () => import('./checks.js'),
  // Before 0.153, the log has no such id.
  isResponseId: (id) => !id.startsWith('codex-'),
  remedies: {
    ...askForSummaries(ASK),
    empty_summary: ALREADY_ASKED,
    titles_only: ALREADY_ASKED,
    partial: ALREADY_ASKED,
    not_returned:
      'The log holds nothing of this reasoning, not even its encrypted form. No setting is known to help.',
  },
  store,
  open: (context) => new RolloutsParser(context),
  hook,
};

import type { Agent } from '../agent.js';
import { parserPerThread } from '../engine/thread-parsers.js';
import { hook } from './hook.js';
import { remedies } from './remedies.js';
import { RolloutParser } from './rollout-parser.js';
import { store, threadOf } from './sessions.js';
import { tools } from './tools.js';

export const codex: Agent = {
  name: 'codex',
  title: 'Codex',
  provider: 'openai',
  tools,
  sdk: { name: '@openai/codex-sdk', advice: 'Run: thinkspan hook install --agent codex' },
  checks: () => import('./checks.js'),
  // Before 0.153, the log has no such id.
  isResponseId: (id) => !id.startsWith('codex-'),
  remedies,
  store,
  open: parserPerThread(threadOf, RolloutParser),
  hook,
};

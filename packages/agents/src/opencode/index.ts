import type { Agent } from '../agent.js';
import { hook } from './hook.js';
import { open } from './parser.js';
import { remedies } from './remedies.js';
import { store } from './sessions.js';
import { tools } from './tools.js';

export const opencode: Agent = {
  name: 'opencode',
  title: 'opencode',
  tools,
  isResponseId: (id) => !id.startsWith('opencode-'),
  remedies,
  store,
  open,
  hook,
};

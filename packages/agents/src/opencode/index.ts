import type { Agent } from '../agent.js';
import { parserPerThread } from '../engine/thread-parsers.js';
import { hook } from './hook.js';
import { MessagesParser } from './parser.js';
import { remedies } from './remedies.js';
import { store, threadOf } from './sessions.js';
import { tools } from './tools.js';

export const opencode: Agent = {
  name: 'opencode',
  title: 'opencode',
  tools,
  isResponseId: (id) => !id.startsWith('opencode-'),
  remedies,
  store,
  open: parserPerThread(threadOf, MessagesParser),
  hook,
};

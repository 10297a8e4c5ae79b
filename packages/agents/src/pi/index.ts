import type { Agent } from '../agent.js';
import { parserPerThread } from '../engine/thread-parsers.js';
import { EntriesParser } from './entries-parser.js';
import { hook } from './hook.js';
import { remedies } from './remedies.js';
import { store, threadOf } from './sessions.js';
import { tools } from './tools.js';

export const pi: Agent = {
  name: 'pi',
  title: 'pi',
  tools,
  isResponseId: (id) => !id.startsWith('pi-'),
  remedies,
  store,
  open: parserPerThread(threadOf, EntriesParser),
  hook,
};

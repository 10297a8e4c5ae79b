import type { Agent } from '../agent.js';
import { parserPerThread } from '../engine/thread-parsers.js';
import { hook } from './hook.js';
import { remedies } from './remedies.js';
import { ChatParser } from './chat-parser.js';
import { store, threadOf } from './sessions.js';
import { tools } from './tools.js';

export const geminiCli: Agent = {
  name: 'gemini-cli',
  title: 'Gemini CLI',
  provider: 'gcp.gemini',
  tools,
  isResponseId: () => false,
  remedies,
  store,
  open: parserPerThread(threadOf, ChatParser),
  hook,
};

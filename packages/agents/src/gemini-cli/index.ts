import type { Agent } from '../agent.js';
import { hook } from './hook.js';
import { remedies } from './remedies.js';
import { open } from './chat-parser.js';
import { store } from './sessions.js';
import { tools } from './tools.js';

export const geminiCli: Agent = {
  name: 'gemini-cli',
  title: 'Gemini CLI',
  provider: 'gcp.gemini',
  tools,
  isResponseId: () => false,
  remedies,
  store,
  open,
  hook,
};

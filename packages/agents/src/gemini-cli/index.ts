import type { Agent } from '../agent.js';
import { hook } from './hook.js';
import { ChatsParser } from './chat-parser.js';
import { store } from './sessions.js';
import { tools } from './tools.js';

export const geminiCli: Agent = {
  name: 'gemini-cli',
  title: 'Gemini CLI',
  provider: 'gcp.gemini',
  tools,
  isResponseId: () => false,
  remedies: {
    not_returned: 'Gemini CLI already asks for summaries, and its log drops signatures. No setting helps.',
    not_reported: 'Gemini CLI recorded no usage for this response. No setting helps.',
  },
  store,
  open: (context) => new ChatsParser(context),
  hook,
};

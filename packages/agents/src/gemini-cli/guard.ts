import { basename, dirname, join } from 'node:path';
import { asText } from '@thinkspan/helpers';
import { listNames } from '@thinkspan/helpers/files';
import { callLogIn, fitByName } from '../hooks/call-log.js';
import type { GuardProtocol } from '../hooks/guard-protocol.js';
import { isPrompt } from './message.js';
import { remedies } from './remedies.js';
import { tools } from './tools.js';

export const guard: GuardProtocol = {
  tools,
  remedies,
  // A hook is not told whether anyone is there, and with nobody there, `ask` is not turned into a refusal.
  canAsk: false,
  answer: (decision, reason) => ({ decision, reason }),
  readInput({ tool_name, tool_input: input, transcript_path, session_id }) {
    const [name, chat, session] = [tool_name, transcript_path, session_id].map(asText);
    const call = name ? { name, input } : undefined;
    if (!call || !chat) return { call };
    // A subagent's hook is given the main chat.
    const folder = join(dirname(chat), basename(session ?? chat));
    const all = (): [string, ...string[]] => [
      chat,
      ...listNames(folder).flatMap((file) => (file.endsWith('.jsonl') ? join(folder, file) : [])),
    ];
    const loadParser = () => import('./chat-parser.js');
    const fit = fitByName(call);
    return {
      call,
      log: callLogIn({ session: () => chat, loadParser, isPrompt, all, own: all, follows: isPrompt, fit }),
    };
  },
};

import { asText } from '@thinkspan/helpers';
import { searchTail } from '../files/log-tail.js';
import type { GuardProtocol } from '../hooks/guard-protocol.js';
import { answerPreToolUse } from '../hooks/pre-tool-use.js';
import { findTurn } from './find-turn.js';
import { remedies } from './remedies.js';
import { tools } from './tools.js';

/** A hook is given these in front of a tool's name, with nothing between. */
const OWN_NAMESPACE = /^(collaboration|clock)/;

export const guard: GuardProtocol = {
  tools,
  remedies,
  // Codex takes the answer `ask` for a hook that failed, and runs the call.
  canAsk: false,
  answer: answerPreToolUse,
  readInput(input) {
    const [name, id] = [asText(input.tool_name), asText(input.tool_use_id)];
    const rollout = asText(input.transcript_path);
    const call = name ? { id, name: name.replace(OWN_NAMESPACE, ''), input: input.tool_input } : undefined;
    if (!call || !rollout) return { call, log: undefined };
    return {
      call,
      log: {
        session: asText(input.session_id) ?? rollout,
        findTurn: (settings, reach) =>
          searchTail(rollout, reach, (lines) => findTurn(lines, call, asText(input.model), settings)),
        readPrompt: async () => (await import('./read-prompt.js')).readPrompt(rollout),
      },
    };
  },
};

import { asText } from '@thinkspan/helpers';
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
    const [name, id, rollout, session, model] = [
      'tool_name',
      'tool_use_id',
      'transcript_path',
      'session_id',
      'model',
    ].map((key) => asText(input[key]));
    const call = name ? { id, name: name.replace(OWN_NAMESPACE, ''), input: input.tool_input } : undefined;
    if (!call || !rollout) return { call, log: undefined };
    return {
      call,
      log: {
        session: session ?? rollout,
        findTurn: (settings, reach) => findTurn(rollout, call, model, settings, reach),
        readPrompt: async () => (await import('./read-prompt.js')).readPrompt(rollout),
      },
    };
  },
};

import type { ToolCall } from '@thinkspan/core';
import { asObject, asString, asText } from '@thinkspan/helpers';
import { callLogIn } from '../hooks/call-log.js';
import type { GuardProtocol } from '../hooks/guard-protocol.js';
import { answerPreToolUse } from '../hooks/pre-tool-use.js';
import { remedies } from './remedies.js';
import { store, threadOf } from './sessions.js';
import { tools } from './tools.js';

/** A hook is given these in front of a tool's name, with nothing between. */
const OWN_NAMESPACE = /^(collaboration|clock)/;

export const guard: GuardProtocol = {
  tools,
  remedies,
  // Codex takes the answer `ask` for a hook that failed, and runs the call.
  canAsk: false,
  answer: answerPreToolUse,
  readInput({ tool_name, tool_input: input, tool_use_id, transcript_path, session_id }) {
    const [name, id, rollout, session] = [tool_name, tool_use_id, transcript_path, session_id].map(asText);
    const call = name ? { id, name: name.replace(OWN_NAMESPACE, ''), input } : undefined;
    if (!call || !rollout) return { call };
    const log = callLogIn({
      session: () => session ?? rollout,
      loadParser: () => import('./rollout-parser.js'),
      isPrompt: ({ payload }) => asObject(payload).type === 'task_started',
      all() {
        const main = threadOf(rollout).parentId === undefined ? rollout : store.sessionOf(rollout).path;
        return [main, ...store.sessionOf(main).subagents];
      },
      own: () => [rollout],
      fit: (logged) => (logged.outcome ? 0 : fitOf(logged.call, call)),
    });
    return { call, log };
  },
};

/** A script's call is logged only when it ends, so its script stands for it. Nothing names that, but it may mention the call. */
function fitOf(logged: ToolCall, { id, name, input }: ToolCall): number {
  if (!id?.startsWith('exec-')) return Number(logged.id === id);
  const mention = JSON.stringify(asString(asObject(input).command) ?? name).slice(1, -1);
  return logged.name === 'exec' ? 1 + Number(asString(logged.input)?.includes(mention) === true) : 0;
}

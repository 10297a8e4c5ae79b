import type { TurnRecord } from '@thinkspan/core';
import { asText } from '@thinkspan/helpers';
import type { GuardProtocol, Prompt } from '../hooks/guard-protocol.js';
import { callOf, callsOf } from './calls.js';
import { messagesInDatabase } from './database.js';
import type { Message } from './messages.js';
import { remedies } from './remedies.js';
import { readResponse } from './response.js';
import { logOf, sessionOf } from './sessions.js';
import { LACKS_SQLITE, loadSqlite } from './sqlite.js';
import { tools } from './tools.js';

/** Prompts that the user has queued can follow a call's reply. */
const LAST_MESSAGES = 4;

const stepsOf = (messages: Message[]) =>
  messages.flatMap((reply) => (reply.kind === 'reply' ? reply.steps.map((step) => ({ reply, step })) : []));

export const guard: GuardProtocol = {
  tools,
  remedies,
  canAsk: false,
  answer: (_mode, reason) => ({ reason }),
  readInput({ tool, sessionID, callID, args }, env) {
    const call = asText(tool) ? callOf(callID, tool, args) : undefined;
    const id = asText(sessionID);
    if (!call?.id || !id) return { call, log: undefined };
    let found: string | undefined;
    const log = () => (found ??= logOf(id, env));
    return {
      call,
      log: {
        get session() {
          if (!loadSqlite())
            throw new Error(`${LACKS_SQLITE}. For the user: install the hook again with a newer one.`);
          return sessionOf(log()).path;
        },
        findTurn(settings, reach) {
          const steps = stepsOf(messagesInDatabase(log(), (ids) => ids.slice(-LAST_MESSAGES * reach)));
          // Some providers use an id again, so a call that has its result is another one.
          const asking = steps.findLast(({ step }) =>
            callsOf(step).some((each) => each.call.id === call.id && !each.outcome),
          );
          if (!asking) return undefined;
          const earlier = steps
            .filter(({ reply }) => reply.model === asking.reply.model)
            .map(({ reply, step }) => readResponse(reply, step, settings).record);
          return withLikelyUsage(readResponse(asking.reply, asking.step, settings).record, earlier);
        },
        readPrompt: () => readPrompt(log()),
      },
    };
  },
};

/** A turn gets its usage only once its calls have run. Until then, a model that has just withheld its reasoning is taken to do so again. */
function withLikelyUsage(turn: TurnRecord, earlier: TurnRecord[]): TurnRecord {
  const reasoned = earlier.findLast(({ reasoningTokens }) => reasoningTokens);
  return turn.lacksUsage && reasoned?.blocks.length === 0
    ? { ...turn, reasoningTokens: reasoned.reasoningTokens }
    : turn;
}

function readPrompt(log: string): Prompt {
  const { path, subagents } = sessionOf(log);
  const all = (each: string) => messagesInDatabase(each, (ids) => ids);
  const messages = all(path);
  // A prompt that waits in the queue is not the one that is being worked on.
  const lastReply = messages.findLastIndex(({ kind }) => kind === 'reply');
  const prompt = messages.findLast(({ kind }, index) => kind === 'prompt' && index < lastReply);
  return {
    id: prompt?.id ?? '',
    calls: () =>
      stepsOf([...messages, ...subagents.flatMap(all)].filter(({ at }) => at >= (prompt?.at ?? 0)))
        .flatMap(({ step }) => callsOf(step))
        .flatMap((each) => [each, ...each.nested])
        // A held call has the id of the script that made it, whose result would pass for an approval.
        .map(({ call, outcome }) => ({ call: { ...call, id: undefined }, outcome })),
  };
}

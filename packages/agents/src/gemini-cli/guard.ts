import { basename, dirname, join } from 'node:path';
import { asArray, asName, asObject, asText, type JsonObject } from '@thinkspan/helpers';
import { listNames } from '@thinkspan/helpers/files';
import { recordsSince, subagentsSince } from '../files/log-tail.js';
import type { GuardProtocol, LoggedCall, Prompt } from '../hooks/guard-protocol.js';
import { findTurn } from './find-turn.js';
import { isPrompt } from './message.js';
import { outcomeOf } from './outcome.js';
import { remedies } from './remedies.js';
import { tools } from './tools.js';

export const guard: GuardProtocol = {
  tools,
  remedies,
  // A hook is not told whether anyone is there, and with nobody there, `ask` is not turned into a refusal.
  canAsk: false,
  answer: (decision, reason) => ({ decision, reason }),
  readInput(input) {
    const [name, chat, session] = ['tool_name', 'transcript_path', 'session_id'].map((key) =>
      asText(input[key]),
    );
    const call = name ? { name, input: input.tool_input } : undefined;
    if (!call || !chat) return { call, log: undefined };
    // A subagent's hook is given the main chat.
    const folder = join(dirname(chat), basename(session ?? chat));
    const subagents = () =>
      listNames(folder).flatMap((file) => (file.endsWith('.jsonl') ? join(folder, file) : []));
    return {
      call,
      log: {
        session: chat,
        findTurn: (_settings, reach) => findTurn([chat, ...subagents()], call, reach),
        readPrompt: () => readPrompt(chat, subagents()),
      },
    };
  },
};

function readPrompt(chat: string, subagents: string[]): Prompt {
  const records = recordsSince(chat, isPrompt);
  const [prompt = {}] = records;
  return {
    id: String(prompt.id),
    calls: () => [records, ...subagentsSince(subagents, prompt)].flatMap(callsIn),
  };
}

function callsIn(records: JsonObject[]): LoggedCall[] {
  const lastForms = new Map(records.map((message) => [message.id, message]));
  return [...lastForms.values()]
    .flatMap(({ toolCalls }) => asArray(toolCalls).map(asObject))
    .map((entry) => ({
      call: { name: asName(entry.name) ?? 'unknown', input: entry.args },
      outcome: outcomeOf(entry),
    }));
}

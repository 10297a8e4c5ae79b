import { existsSync, statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { Environment, Settings, ToolCall } from '@thinkspan/core';
import { asName, asObject, asText, attempt, parseJson, type JsonObject } from '@thinkspan/helpers';
import { listNames } from '@thinkspan/helpers/files';
import { timeOf } from '../engine/timing.js';
import { recordsSince, searchTail, type Found } from '../files/log-tail.js';
import type { GuardProtocol, Prompt } from '../hooks/guard-protocol.js';
import { agentOf, argumentsOf, callsOf, hostedCallsOf, isPrompt, outcomeOf } from './events.js';
import { logOf, sessionsFolder } from './folders.js';
import { remedies } from './remedies.js';
import { isSameResponse, readResponse } from './response.js';
import { tools } from './tools.js';

/** The start of a hook is logged within this long of the time that its input gives. */
const SKEW_MS = 25;
const RECENT_MS = 60_000;

export const guard: GuardProtocol = {
  tools,
  remedies,
  canAsk: true,
  // The log is written in batches, and the wait ends as soon as the turn is there.
  waitMs: 300,
  holdsUnseenFrom: 'publish',
  answer: (permissionDecision, permissionDecisionReason) => ({
    permissionDecision,
    permissionDecisionReason,
  }),
  readInput(input, env) {
    const [name, id, parentId] = [input.toolName, input.sessionId, input.parentAgentId].map(asText);
    const call = name ? { name, input: argumentsOf(input.toolArgs) } : undefined;
    if (!call || !id) return { call, log: undefined };
    const own = logOf(parentId ?? id, env);
    let found: string | undefined;
    const path = () => (found ??= existsSync(own) ? own : logWithSubagent(id, env)) ?? own;
    return {
      call,
      log: {
        get session() {
          return path();
        },
        findTurn: (settings, reach) =>
          searchTail(path(), reach, (lines) => {
            const events = lines.map((line) => asObject(parseJson(line)));
            // Until the log has caught up, an earlier call with the same arguments can look like this one.
            if ((timeOf(events.at(-1)?.timestamp) ?? 0) < Number(input.timestamp) - SKEW_MS) return undefined;
            const isSubagent = events.some((event) => agentOf(event) === id);
            const ownEvents = events.filter(
              (event) => !event.type || agentOf(event) === (isSubagent ? id : undefined),
            );
            return turnIn(ownEvents, call, settings);
          }),
        readPrompt: () => readPrompt(path()),
      },
    };
  },
};

/** A subagent's hook names only the agent above it, which can be a subagent too. */
function logWithSubagent(id: string, env: Environment): string | undefined {
  return listNames(sessionsFolder(env))
    .map((name) => logOf(name, env))
    .filter((path) => (attempt(() => statSync(path).mtimeMs) ?? 0) > Date.now() - RECENT_MS)
    .find((path) => attempt(() => recordsSince(path, (event) => agentOf(event) === id))?.[0]?.agentId === id);
}

const dataOf = (events: JsonObject[], type: string) =>
  events.filter((event) => event.type === type).map(({ data }) => asObject(data));

/** The hook is given no call id, so the turn is the agent's latest, if that waits for such a call. It fills the id in. */
function turnIn(events: JsonObject[], call: ToolCall, settings: Settings): Found | undefined {
  const since = events.findLastIndex(
    ({ type }) => type === 'assistant.turn_start' || type === 'user.message',
  );
  const step = events.slice(since + 1);
  const all = dataOf(step, 'assistant.message');
  const last = all.at(-1) ?? {};
  const messages = all.filter((message) => message === last || isSameResponse(message, last));
  const answered = new Set(dataOf(step, 'tool.execution_complete').map(({ toolCallId }) => toolCallId));
  const waiting = messages.flatMap(callsOf).filter(({ id, name }) => name === call.name && !answered.has(id));
  if (waiting.length === 0) return undefined;
  call.id = waiting.find(({ input }) => isDeepStrictEqual(input, call.input))?.id;
  const usage = dataOf(step, 'session.usage_record')
    .map((data) => asObject(data.usage))
    .findLast(({ apiCallId }) => apiCallId === last.apiCallId);
  const { record } = readResponse(messages, usage, asName(last.model), settings);
  if (step.some(({ type }) => type === undefined)) record.malformed = true;
  return { turn: record, isFirst: since === -1 };
}

function readPrompt(path: string): Prompt {
  const events = recordsSince(path, (event) => isPrompt(event) && agentOf(event) === undefined);
  const results = new Map(dataOf(events, 'tool.execution_complete').map((data) => [data.toolCallId, data]));
  return {
    id: String(events[0]?.id),
    calls: () =>
      dataOf(events, 'assistant.message').flatMap((message) => [
        ...hostedCallsOf(message),
        ...callsOf(message).map((call) => {
          const result = results.get(call.id);
          return { call, outcome: result && outcomeOf(call.name, result) };
        }),
      ]),
  };
}

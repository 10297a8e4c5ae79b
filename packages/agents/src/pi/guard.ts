import type { Settings } from '@thinkspan/core';
import { asArray, asObject, asText, isObject, parseJson, type JsonObject } from '@thinkspan/helpers';
import { recordsSince, searchTail, type Found } from '../files/log-tail.js';
import type { GuardProtocol, LoggedCall, Prompt } from '../hooks/guard-protocol.js';
import { callOf, callsOf, outcomeOf, stepsOf } from './calls.js';
import { remedies } from './remedies.js';
import { readResponse } from './response.js';
import { SCRIPT_TOOL, tools } from './tools.js';

export const guard: GuardProtocol = {
  // Each call of a script comes to the guard by itself.
  tools: new Map([...tools, [SCRIPT_TOOL, 'read']]),
  remedies,
  canAsk: true,
  // pi writes a turn before it runs the turn's calls.
  waitMs: 0,
  answer: (mode, reason) => ({ mode, reason }),
  readInput(input) {
    const call = asText(asObject(input.call).name) ? callOf(asObject(input.call)) : undefined;
    const path = asText(input.log) ?? '';
    const steps = asArray(input.steps).map((step): LoggedCall => ({
      call: callOf(asObject(step)),
      outcome: 'ok',
    }));
    return {
      call,
      log: {
        session: asText(input.sessionId) ?? path,
        findTurn: (settings, reach) => searchTail(path, reach, (lines) => turnIn(lines, call?.id, settings)),
        readPrompt: () => readPrompt(path, steps),
      },
    };
  },
};

/** The latest turn with this call. The id of a script's call is the script's own, a slash and a number. */
function turnIn(lines: string[], callId: string | undefined, settings: Settings): Found | undefined {
  let isPastBrokenLine = false;
  for (const line of lines.toReversed()) {
    const entry = parseJson(line);
    isPastBrokenLine ||= !isObject(entry);
    const message = asObject(asObject(entry).message);
    if (!callsOf(message).some(({ id }) => id === callId || callId?.startsWith(`${id ?? ''}/`))) continue;
    const { record } = readResponse(message, settings);
    // Some servers repeat ids, so the broken line may be the turn.
    if (isPastBrokenLine) record.malformed = true;
    return { turn: record, isFirst: false };
  }
  return undefined;
}

function readPrompt(path: string, steps: LoggedCall[]): Prompt {
  const entries = recordsSince(path, ({ message }) => asObject(message).role === 'user');
  return {
    id: String(entries[0]?.id),
    calls: () => [...callsIn(entries.map(({ message }) => asObject(message))), ...steps],
  };
}

function callsIn(messages: JsonObject[]): LoggedCall[] {
  const calls: LoggedCall[] = [];
  for (const message of messages) {
    calls.push(...callsOf(message).map((call) => ({ call })), ...stepsOf(message));
    if (message.role !== 'toolResult') continue;
    const answered = calls.findLast(({ call, outcome }) => !outcome && call.id === message.toolCallId);
    if (answered) answered.outcome = outcomeOf(message);
  }
  return calls;
}

import { isDeepStrictEqual } from 'node:util';
import type { ToolCall, TurnRecord } from '@thinkspan/core';
import { asArray, asObject, hasText, isObject, parseJson, type JsonObject } from '@thinkspan/helpers';
import { timeOf } from '../engine/timing.js';
import { searchTail, type Found } from '../files/log-tail.js';
import { isPrompt, summaryOf, textOf, toTurn } from './message.js';
import { outcomeOf } from './outcome.js';

interface Candidate {
  turn: TurnRecord;
  hasSameArguments: boolean;
  at: number;
}

/** The hook is given no call id, so the turn is the latest in any of these chats that waits for such a call. */
export function findTurn(chats: string[], call: ToolCall, reach: number): TurnRecord | undefined {
  return chats
    .flatMap((path) => searchTail(path, reach, (lines) => candidateIn(lines, call)) ?? [])
    .sort(
      (left, right) => Number(left.hasSameArguments) - Number(right.hasSameArguments) || left.at - right.at,
    )
    .at(-1)?.turn;
}

function candidateIn(lines: string[], { name, input }: ToolCall): Found<Candidate> | undefined {
  const responses = new Map<unknown, JsonObject>();
  let followsPrompt = false;
  // A broken line since the model's last input may have been the turn's reasoning.
  let sawBroken = false;
  for (const record of lines.map((line) => parseJson(line))) {
    const message = asObject(record);
    sawBroken = record === undefined || (sawBroken && !isInput(message));
    if (message.type === 'gemini') responses.set(message.id, message);
    if (!isPrompt(message)) continue;
    responses.clear();
    followsPrompt = true;
  }
  const last = [...responses.values()].at(-1) ?? {};
  const waiting = asArray(last.toolCalls)
    .map(asObject)
    .filter((entry) => entry.name === name && !outcomeOf(entry));
  if (waiting.length === 0) return undefined;
  // A message with nothing but calls is a part of the response before it.
  const whole = [...responses.values()].findLast(
    ({ tokens, content }) => isObject(tokens) || hasText(textOf(content)),
  );
  const message = whole ?? last;
  const turn = toTurn(message, String(message.id), summaryOf(message, false));
  return {
    turn: {
      turn: sawBroken ? { ...turn, malformed: true } : turn,
      hasSameArguments: waiting.some(({ args }) => isDeepStrictEqual(args, input)),
      at: timeOf(last.timestamp) ?? 0,
    },
    isFirst: !whole && !followsPrompt,
  };
}

function isInput({ type, toolCalls }: JsonObject): boolean {
  const calls = asArray(toolCalls).map(asObject);
  return type === 'user' || (calls.length > 0 && calls.every(outcomeOf));
}

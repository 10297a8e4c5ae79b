import type { ReasoningRequest, Settings, ToolCall, TurnRecord } from '@thinkspan/core';
import { ReasoningText } from '@thinkspan/dialects';
import { fillReasoning, readReasoningRequest } from '@thinkspan/dialects/openai-responses';
import { asCount, asObject, asString, parseJson, type JsonObject } from '@thinkspan/helpers';
import type { Found } from '../files/log-tail.js';
import { runningCellOf } from './outcome.js';
import { isModelOutput } from './response.js';

/** A call that has not ended. `cell` is where a script goes on after its first result. */
interface OpenCall {
  item: JsonObject;
  turn: TurnRecord;
  cell?: string;
}

/** The turn that made a call, or the script that makes it. */
export function findTurn(
  lines: string[],
  call: ToolCall,
  model: string | undefined,
  settings: Settings,
): Found | undefined {
  const { open, first } = readOpenCalls(lines, model, settings);
  const likely = call.id?.startsWith('exec-')
    ? scriptOf(call, open)
    : { found: open.findLast(({ item }) => item.call_id === call.id), isGuess: false };
  const turn = likely.found?.turn;
  return turn && { turn, isFirst: turn === first, isGuess: likely.isGuess };
}

/** Nothing names a call's script. One that mentions the call is the likeliest, and then one that is still awaited. */
function scriptOf({ name, input }: ToolCall, open: OpenCall[]) {
  const mention = JSON.stringify(asString(asObject(input).command) ?? name).slice(1, -1);
  const scripts = open.filter(({ item }) => item.name === 'exec');
  const mentioning = scripts.filter(({ item }) => asString(item.input)?.includes(mention));
  const isGuess = mentioning.length === 0;
  const likely = isGuess ? scripts : mentioning;
  return { found: likely.findLast(({ cell }) => cell === undefined) ?? likely.at(-1), isGuess };
}

function readOpenCalls(lines: string[], model: string | undefined, { fullModels }: Settings) {
  let open: OpenCall[] = [];
  let [first, turn]: (TurnRecord | undefined)[] = [];
  let request: ReasoningRequest | undefined;
  // A broken line since the model's last input may have been the turn's reasoning.
  let sawBroken = false;
  for (const line of lines) {
    const record = parseJson(line);
    sawBroken ||= record === undefined;
    const { type, payload } = asObject(record);
    const item = asObject(payload);
    const isResult = String(item.type).endsWith('_output');
    if (item.type === 'thread_settings_applied')
      request = readReasoningRequest({ summary: asObject(item.thread_settings).reasoning_summary });
    if (isResult) open = afterResult(open, item);
    if (type === 'token_usage_record' && turn)
      turn.reasoningTokens = asCount(asObject(item.usage).reasoning_output_tokens);
    if (isResult || type === 'token_usage_record' || item.type === 'task_started')
      [turn, sawBroken] = [undefined, false];
    if (type !== 'response_item' || !isModelOutput(item)) continue;

    turn ??= { model, request, blocks: [], usage: {}, mayOmitReasoning: true };
    first ??= turn;
    turn.malformed = sawBroken;
    if (item.type === 'reasoning')
      turn.blocks = [
        ...turn.blocks,
        fillReasoning(new ReasoningText(false), item, model, fullModels).toBlock(),
      ];
    else turn.hasOtherOutput = true;
    if (item.call_id) open.push({ item, turn });
  }
  return { open, first };
}

/** A result ends its call, and that of a `wait` ends the script that it waited for, unless the script runs on. */
function afterResult(open: OpenCall[], { call_id: id, output }: JsonObject): OpenCall[] {
  const answered = open.findLast(({ item }) => item.call_id === id);
  const cell = runningCellOf(output);
  if (answered?.item.name === 'exec' && cell !== undefined) {
    answered.cell = cell;
    return open;
  }
  const awaited = asObject(parseJson(asString(answered?.item.arguments) ?? '')).cell_id;
  const endedCell = answered?.item.name === 'wait' && cell === undefined ? String(awaited) : '';
  return open.filter((each) => each !== answered && each.cell !== endedCell);
}

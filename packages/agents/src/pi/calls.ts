// What messages say of tool calls and their results.

import type { ToolCall, ToolOutcome } from '@thinkspan/core';
import { asArray, asCount, asName, asObject, asString, type JsonObject } from '@thinkspan/helpers';

/** pi logs a blocked call as any error, with the reason as its text. A failed command's text has more lines. */
const REFUSAL = /^(Thinkspan held this call.*|Tool execution was blocked)$/;
/** pi records this many of a script's calls, and this much of each one's error. */
const MAX_STEPS = 256;
const MAX_ERROR_CHARS = 500;

/** A call that a tool made while it ran. */
export interface Step {
  call: ToolCall;
  outcome: ToolOutcome;
  durationMs?: number;
}

export const blocksOf = ({ content }: JsonObject): JsonObject[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : asArray(content).map(asObject);

export const textOf = (message: JsonObject) =>
  blocksOf(message)
    .flatMap(({ text }) => asString(text) ?? [])
    .join('\n');

export const callOf = ({ id, name, namespace, arguments: input }: JsonObject): ToolCall => ({
  id: asName(id),
  name: asName(name) ?? 'unknown',
  namespace: asName(namespace),
  input,
});

export const callsOf = (message: JsonObject) =>
  blocksOf(message)
    .filter(({ type }) => type === 'toolCall')
    .map(callOf);

export function outcomeOf(result: JsonObject): ToolOutcome {
  if (result.isError !== true) return 'ok';
  return result.durationMs === undefined && REFUSAL.test(textOf(result)) ? 'denied' : 'error';
}

export function stepsOf({ nestedCalls }: JsonObject): Step[] {
  const { calls, complete } = asObject(nestedCalls);
  const steps = asArray(calls)
    .map(asObject)
    .map((step): Step => ({
      call: callOf(step),
      outcome: outcomeOfStep(step),
      durationMs: asCount(step.durationMs),
    }));
  // One call that cannot be judged stands for those that pi left out.
  if (complete === false && steps.length >= MAX_STEPS)
    steps.push({ call: { name: 'unrecorded' }, outcome: 'unanswered' });
  return steps;
}

function outcomeOfStep({ status, error }: JsonObject): ToolOutcome {
  if (status !== 'error') return status === 'ok' ? 'ok' : 'unanswered';
  const text = asString(error) ?? '';
  return text.length < MAX_ERROR_CHARS && REFUSAL.test(text) ? 'denied' : 'error';
}

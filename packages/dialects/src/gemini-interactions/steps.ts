import { asName, asString, type JsonObject } from '@thinkspan/helpers';
import {
  joinTexts,
  partsOf,
  plainPart,
  reasoningPart,
  toolCall,
  type Message,
  type Part,
} from '../shared/message.js';

/** The steps that a response adds. It can list its input too, which ends with a prompt or a function's result. */
export function newSteps(steps: JsonObject[], ranByAgent: boolean): JsonObject[] {
  // An agent runs functions itself, and then each result is in the same list as its call.
  const called = new Set(ranByAgent ? steps.map(({ type, id }) => type === 'function_call' && id) : []);
  const lastInput = steps.findLastIndex(
    ({ type, call_id: id }) => type === 'user_input' || (type === 'function_result' && !called.has(id)),
  );
  return steps.slice(lastInput + 1);
}

export function readParts(step: JsonObject): Part[] {
  const type = asString(step.type) ?? '';
  if (type === 'thought') return [reasoningPart(joinTexts(step.summary), step.signature)];
  if (type.endsWith('_call')) {
    const name = step.name ?? type.slice(0, -'_call'.length);
    const call = toolCall(step.id, name, step.arguments, type !== 'function_call');
    if (type.startsWith('mcp_')) call.isMcp = true;
    return [{ type: 'call', call }];
  }
  if (type.endsWith('_result')) {
    const result = {
      callId: asName(step.call_id),
      name: asName(step.name),
      failed: step.is_error === true,
      content: step.result,
    };
    return [{ type: 'result', result }];
  }
  return step.content === undefined ? [plainPart(step)] : partsOf(step.content, readParts);
}

export function readMessage(step: JsonObject): Message {
  const isModels = step.role === 'model' || /^(thought|model_output)$|_call$/.test(asString(step.type) ?? '');
  return { role: isModels ? 'assistant' : 'user', parts: readParts(step) };
}

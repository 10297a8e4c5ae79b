import type { ToolCall } from '@thinkspan/core';
import { asArray, asName, asObject, asString, asText, type JsonObject } from '@thinkspan/helpers';
import {
  joinTexts,
  parseArguments,
  partsOf,
  plainPart,
  reasoningPart,
  toolCall,
  type Message,
  type Part,
} from '../shared/message.js';

/** LiteLLM carries Gemini's signature in a call's id, after this. */
export const SIGNATURE_IN_ID = '__thought__';

export function splitCallId(id: unknown): { id?: string; signature?: string } {
  const [plain, signature] = asString(id)?.split(SIGNATURE_IN_ID) ?? [];
  return { id: asName(plain), signature };
}

/** Some servers fill in both `function` and `custom`, and leave the unused one empty. */
export function calledTool({ type, function: fn, custom }: JsonObject): { name: unknown; input: unknown } {
  const { name, arguments: json, input } = asObject(type === 'custom' ? custom : (fn ?? custom));
  return { name, input: json ?? input };
}

export function readToolCall(entry: JsonObject): ToolCall {
  const { name, input } = calledTool(entry);
  return toolCall(splitCallId(entry.id).id, name, parseArguments(input));
}

/** Also reads Ollama's messages, which differ only in the names of two fields. */
export function readMessage(message: JsonObject): Message {
  const { role, content } = message;
  if (role === 'tool' || role === 'function') {
    const result = {
      callId: splitCallId(message.tool_call_id).id,
      name: asName(message.name ?? message.tool_name),
      content,
    };
    return { role: 'tool', parts: [{ type: 'result', result }] };
  }
  const reasoning = asText(message.reasoning_content ?? message.reasoning ?? message.thinking);
  const calls = [
    ...asArray(message.tool_calls),
    ...(message.function_call ? [{ function: message.function_call }] : []),
  ];
  const parts: Part[] = [
    ...(reasoning ? [reasoningPart(reasoning)] : []),
    ...partsOf(content, (part) =>
      part.type === 'thinking' ? reasoningPart(joinTexts(part.thinking)) : plainPart(part),
    ),
    ...calls.map((entry): Part => ({ type: 'call', call: readToolCall(asObject(entry)) })),
  ];
  return { role: asString(role) ?? 'user', parts };
}

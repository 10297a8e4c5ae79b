import { asName, asObject, asString, isObject, type JsonObject } from '@thinkspan/helpers';
import {
  otherPart,
  partsOf,
  reasoningPart,
  textPart,
  toolCall,
  type Message,
  type Part,
} from '../shared/message.js';

export function readPart(block: JsonObject): Part {
  const { text, toolUse, toolResult, reasoningContent } = block;
  if (typeof text === 'string') return textPart(text);
  if (isObject(toolUse)) {
    const { toolUseId, name, input, type } = toolUse;
    return { type: 'call', call: toolCall(toolUseId, name, input, type === 'server_tool_use') };
  }
  if (isObject(toolResult)) {
    const { toolUseId, status, content } = toolResult;
    return { type: 'result', result: { callId: asName(toolUseId), failed: status === 'error', content } };
  }
  const { reasoningText } = asObject(reasoningContent);
  return isObject(reasoningText)
    ? reasoningPart(reasoningText.text, reasoningText.signature)
    : otherPart(Object.keys(block)[0]);
}

export function readMessage({ role, content }: JsonObject): Message {
  return { role: asString(role) ?? 'user', parts: partsOf(content, readPart) };
}

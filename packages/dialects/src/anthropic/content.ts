import { ATTR, SEMCONV, type Attributes } from '@thinkspan/core';
import { contentAttributes, MAX_ATTRIBUTE_BYTES } from '../shared/content-limit.js';
import { asArray, asObject, asString, isObject, type JsonObject } from '@thinkspan/helpers';
import { readToolCall, readToolResult } from './blocks.js';

// Content in the form of the GenAI conventions. A part is built from named fields only, so no
// signature, encrypted payload or file data can ride along.

export function requestContent(system: unknown, messages: unknown): Attributes {
  const history = asArray(messages);
  const recent = [];
  // Reading from the end and stopping at the limit keeps the work the same for any length of history.
  let room = MAX_ATTRIBUTE_BYTES;
  for (let index = history.length - 1; index >= 0 && room > 0; index--) {
    const { role, content } = asObject(history[index]);
    const message = { role, parts: toParts(content) };
    room -= JSON.stringify(message).length;
    recent.push(message);
  }
  return {
    ...contentAttributes({
      [SEMCONV.SYSTEM_INSTRUCTIONS]: system === undefined ? undefined : toParts(system),
      [SEMCONV.INPUT_MESSAGES]: recent.reverse(),
    }),
    ...(recent.length < history.length && { [ATTR.CONTENT_TRUNCATED]: true }),
  };
}

export function responseContent(blocks: readonly unknown[], finishReason: string | undefined): Attributes {
  const message = { role: 'assistant', parts: toParts(blocks), finish_reason: finishReason ?? 'unknown' };
  return contentAttributes({ [SEMCONV.OUTPUT_MESSAGES]: [message] });
}

export function toolContent(input: unknown, result: unknown): Attributes {
  return contentAttributes({ [SEMCONV.TOOL_ARGUMENTS]: input, [SEMCONV.TOOL_RESULT]: withoutOpaque(result) });
}

function toParts(content: unknown): JsonObject[] {
  if (typeof content === 'string') return [{ type: 'text', content }];
  return asArray(content).map((block) => toPart(asObject(block)));
}

function toPart(block: JsonObject): JsonObject {
  if (block.type === 'text') return { type: 'text', content: block.text };
  if (block.type === 'thinking') return { type: 'reasoning', content: block.thinking };
  const call = readToolCall(block);
  if (call) return { type: 'tool_call', id: call.id, name: call.name, arguments: block.input };
  const result = readToolResult(block);
  if (result)
    return { type: 'tool_call_response', id: result.callId, response: withoutOpaque(result.content) };
  return { type: asString(block.type) ?? 'unknown' };
}

const OPAQUE_TYPES = new Set<unknown>(['image', 'document', 'thinking', 'redacted_thinking']);

/** A tool's result can nest files, encrypted fields, or a whole response of another model. */
function withoutOpaque(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutOpaque);
  if (!isObject(value) || 'toJSON' in value) return value;
  if (OPAQUE_TYPES.has(value.type)) return { type: value.type };
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name]) => !name.startsWith('encrypted_'))
      .map(([name, field]) => [name, withoutOpaque(field)]),
  );
}

// The pieces of the Messages API that its responses share with agents' logs.

import type { ReasoningBlock, ReasoningRequest, ToolCall } from '@thinkspan/core';
import { asName, asObject, asString, type JsonObject } from '@thinkspan/helpers';
import {
  otherPart,
  partsOf,
  reasoningPart,
  textPart,
  toolCall,
  type Message,
  type Part,
  type ToolResult,
} from '../shared/message.js';
import { ReasoningText } from '../shared/reasoning-text.js';

export { readTokens } from './usage.js';

export const LIMIT_REASONS = ['max_tokens', 'model_context_window_exceeded'];

/** Reads the `thinking` parameter of a Messages API request. */
export function readReasoningRequest(thinking: unknown): ReasoningRequest {
  const { display, type } = asObject(thinking);
  return { display: asName(display), notesOnly: type === 'between_tools' };
}

export function isReasoning({ type }: JsonObject): boolean {
  return type === 'thinking' || type === 'redacted_thinking';
}

export function fillReasoning(into: ReasoningText, block: JsonObject): ReasoningText {
  into.redacted = block.type === 'redacted_thinking';
  return into.redacted ? into.sign(block.data) : into.append(block.thinking).sign(block.signature);
}

export function readReasoningBlock(block: JsonObject): ReasoningBlock | undefined {
  return isReasoning(block) ? fillReasoning(new ReasoningText(), block).toBlock(false) : undefined;
}

/** Reads a `tool_use` block, or one of its server-side kin such as `mcp_tool_use`. */
export function readToolCall({ type, id, name, input, caller }: JsonObject): ToolCall | undefined {
  if (typeof type !== 'string' || !type.endsWith('tool_use') || type.startsWith('incomplete_'))
    return undefined;
  const call = toolCall(id, name, input, type !== 'tool_use');
  if (type === 'mcp_tool_use') call.isMcp = true;
  call.plannedIn = asName(asObject(caller).tool_id);
  return call;
}

/** Reads a `tool_result` block, or one of its server-side kin such as `web_search_tool_result`. */
export function readToolResult(block: JsonObject): ToolResult | undefined {
  if (!asString(block.type)?.endsWith('tool_result')) return undefined;
  // A server tool reports failure through the type of its content, or the exit code there.
  const { type, return_code: exitCode } = asObject(block.content);
  const failed = block.is_error === true || asString(type)?.endsWith('_error') === true || Boolean(exitCode);
  return { callId: asName(block.tool_use_id), failed, content: block.content };
}

export function readPart(block: JsonObject): Part {
  if (block.type === 'text') return textPart(block.text);
  if (block.type === 'thinking') return reasoningPart(block.thinking, block.signature);
  const call = readToolCall(block);
  if (call) return { type: 'call', call };
  const result = readToolResult(block);
  return result ? { type: 'result', result } : otherPart(block.type);
}

export function readMessage({ role, content }: JsonObject): Message {
  return { role: asString(role) ?? 'user', parts: partsOf(content, readPart) };
}

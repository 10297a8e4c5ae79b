import type { ReasoningBlock, ReasoningRequest, ToolCall } from '@thinkspan/core';
import { asObject, asString, hasText, type JsonObject } from '@thinkspan/helpers';

export interface ToolResult {
  callId: string;
  failed: boolean;
  content: unknown;
}

/** Reads the `thinking` parameter of a Messages API request. */
export function readReasoningRequest(thinking: unknown): ReasoningRequest {
  const { display, type } = asObject(thinking);
  return { display: asString(display), notesOnly: type === 'between_tools' };
}

export function readReasoningBlock(block: JsonObject): ReasoningBlock | undefined {
  if (block.type === 'redacted_thinking') {
    return { textLength: 0, signature: asString(block.data), redacted: true };
  }
  if (block.type !== 'thinking') return undefined;
  const text = asString(block.thinking) ?? '';
  return { textLength: hasText(text) ? text.length : 0, signature: asString(block.signature) };
}

/** Reads a `tool_use` block, or one of its server-side kin such as `mcp_tool_use`. */
export function readToolCall({ type, id, name }: JsonObject): ToolCall | undefined {
  if (typeof type !== 'string' || !type.endsWith('tool_use') || typeof id !== 'string') return undefined;
  return { id, name: asString(name) ?? 'unknown', remote: type !== 'tool_use' };
}

/** Reads a `tool_result` block, or one of its server-side kin such as `web_search_tool_result`. */
export function readToolResult(block: JsonObject): ToolResult | undefined {
  const callId = asString(block.tool_use_id);
  if (callId === undefined || !asString(block.type)?.endsWith('tool_result')) return undefined;
  // A server tool reports failure through the type of its content.
  const failed =
    block.is_error === true || asString(asObject(block.content).type)?.endsWith('_error') === true;
  return { callId, failed, content: block.content };
}

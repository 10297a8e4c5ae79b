import type { Source, ToolCall } from '@thinkspan/core';
import { asName, asObject } from '@thinkspan/helpers';
import { calledTool, splitCallId } from './openai-chat/messages.js';
import { parseArguments, toolCall } from './shared/message.js';

/** Reads a tool call as an app holds it: in the shape of any dialect, the AI SDK or LangChain. */
export function readAnyToolCall(value: object): ToolCall {
  const outer = asObject(value);
  const call = asObject(outer.functionCall ?? outer.toolUse ?? outer);
  const nested = calledTool(call);
  const id = call.call_id ?? call.callId ?? call.toolUseId ?? call.toolCallId ?? call.id;
  const name = call.name ?? call.toolName ?? nested.name ?? asName(call.type)?.replace(/_call$/, '');
  const input = call.input ?? parseArguments(call.arguments ?? call.args ?? nested.input);
  return { ...toolCall(splitCallId(id).id, name, input), namespace: asName(call.namespace) };
}

/** The tap that would have seen a call of this shape, for a call whose turn no tap saw. */
export function sourceOfShape(value: object): Source {
  const call = asObject(value);
  if (call.toolUse ?? call.toolUseId) return 'aws-sdk';
  const isBareBlock = call.type === undefined && ['id', 'name', 'input'].every((name) => name in call);
  return call.type === 'tool_use' || isBareBlock ? 'anthropic-sdk' : 'fetch';
}

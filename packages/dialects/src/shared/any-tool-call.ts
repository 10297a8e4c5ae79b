import type { ToolCall } from '@thinkspan/core';
import { asName, asObject } from '@thinkspan/helpers';
import { calledTool, splitCallId } from '../openai-chat/messages.js';
import { parseArguments, toolCall } from './message.js';

/** Reads a tool call as an app holds it: in the shape of any dialect, the AI SDK or LangChain. */
export function readAnyToolCall(value: object): ToolCall {
  const outer = asObject(value);
  const call = asObject(outer.functionCall ?? outer.toolUse ?? outer);
  const nested = calledTool(call);
  const id = call.call_id ?? call.callId ?? call.toolUseId ?? call.toolCallId ?? call.id;
  const name = call.name ?? call.toolName ?? nested.name ?? asName(call.type)?.replace(/_call$/, '');
  return toolCall(
    splitCallId(id).id,
    name,
    call.input ?? parseArguments(call.arguments ?? call.args ?? nested.input),
  );
}

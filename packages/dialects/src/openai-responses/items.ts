// The items of the Responses API, which its requests and responses share with agents' logs.

import { textKindOf, type ReasoningRequest, type ToolCall } from '@thinkspan/core';
import { asArray, asCount, asName, asObject, asString, hasText, type JsonObject } from '@thinkspan/helpers';
import {
  joinTexts,
  otherPart,
  parseArguments,
  partsOf,
  planPart,
  reasoningPart,
  toolCall,
  type Message,
  type Part,
} from '../shared/message.js';
import type { ReasoningText } from '../shared/reasoning-text.js';
import type { Tokens } from '../shared/response-reader.js';

export function readReasoningRequest(reasoning: unknown): ReasoningRequest {
  const { summary, generate_summary: older } = asObject(reasoning);
  const asked = asName(summary ?? older);
  return { display: asked && (asked === 'none' ? 'omitted' : 'summarized') };
}

/** An item can hold both a summary and raw text. The raw text counts only from a model known to give its own. */
export function fillReasoning(
  into: ReasoningText,
  item: JsonObject,
  model: string | undefined,
  fullModels: readonly string[],
): ReasoningText {
  const [summary, raw] = [joinTexts(item.summary), joinTexts(item.content)];
  into.isSummary = hasText(summary) && !(hasText(raw) && textKindOf(model, fullModels) === 'full');
  return into.append(into.isSummary ? summary : raw).sign(item.encrypted_content ?? item.signature);
}

/** Each kind of tool has an item type of its own. Those that the app must run have a `call_id`. */
export function readToolCall(item: JsonObject): ToolCall | undefined {
  const type = asString(item.type) ?? '';
  if (!type.endsWith('_call')) return undefined;
  const remote =
    type !== 'function_call' &&
    (!asName(item.call_id) ||
      item.execution === 'server' ||
      String(asObject(item.environment).type).startsWith('container'));
  const input =
    parseArguments(item.arguments) ??
    item.input ??
    item.action ??
    item.operation ??
    item.code ??
    item.queries;
  const call = toolCall(
    asName(item.call_id) ?? item.id,
    item.name ?? type.slice(0, -'_call'.length),
    input,
    remote,
  );
  call.namespace = asName(item.namespace);
  if (type === 'mcp_call' || call.namespace?.startsWith('mcp__')) call.isMcp = true;
  call.plannedIn = asName(item.approval_request_id ?? asObject(item.caller).caller_id);
  return call;
}

export function readParts(item: JsonObject): Part[] {
  const type = asString(item.type) ?? 'message';
  if (type === 'message') return partsOf(item.content);
  if (type === 'reasoning')
    return [reasoningPart(joinTexts(item.summary) || joinTexts(item.content), item.encrypted_content)];
  const call = readToolCall(item);
  if (call) return [{ type: 'call', call }];
  if (type === 'program') return [planPart(type, item.call_id)];
  if (type === 'mcp_approval_request') return [planPart(type, item.id, item.name)];
  if (type === 'mcp_approval_response')
    return [{ type: 'result', result: { callId: asName(item.approval_request_id), content: item.approve } }];
  if (!type.endsWith('_output')) return [otherPart(type)];
  const result = {
    callId: asName(item.call_id ?? item.id),
    failed: item.status === 'failed' || asArray(item.output).some(commandFailed),
    content: item.output,
  };
  return [{ type: 'result', result }];
}

/** A shell's output has an entry for each command, and nothing else says that one failed. */
function commandFailed(entry: unknown): boolean {
  const { type, exit_code: exitCode } = asObject(asObject(entry).outcome);
  return type === 'timeout' || Boolean(exitCode);
}

export function readMessage(item: JsonObject): Message {
  const type = asString(item.type) ?? '';
  // A reference needs no type, and clients use it for what the model gave.
  const isReference = type === 'item_reference' || (type === '' && item.id !== undefined);
  const isModels = isReference || type === 'reasoning' || type.endsWith('_call');
  const role = asString(item.role) ?? (isModels ? 'assistant' : type.endsWith('_output') ? 'tool' : 'user');
  return { role, parts: readParts(item) };
}

export function readTokens(usage: JsonObject): Tokens {
  const cache = asObject(usage.input_tokens_details);
  return {
    input: asCount(usage.input_tokens),
    output: asCount(usage.output_tokens),
    cacheRead: asCount(cache.cached_tokens),
    cacheWrite: asCount(cache.cache_write_tokens),
    reasoning: asCount(asObject(usage.output_tokens_details).reasoning_tokens),
  };
}

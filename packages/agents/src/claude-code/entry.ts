// All that Thinkspan knows of the transcript format. Unknown records and fields are ignored.

import type { ReasoningRequest, ToolOutcome } from '@thinkspan/core';
import { readReasoningRequest, readToolResult } from '@thinkspan/dialects/anthropic';
import { asArray, asCount, asName, asObject, asString, isObject, type JsonObject } from '@thinkspan/helpers';
import { timeOf } from '../engine/timing.js';
import { outcomeOf } from './outcome.js';

/** One line of a response. A response has a line for each block. */
export interface ResponseLine {
  kind: 'response';
  /** Empty when the line has none. */
  id: string;
  requestId: string | undefined;
  model: string | undefined;
  askedModel: string | undefined;
  effort: string | undefined;
  /** The API reported that it discarded reasoning from the request. */
  cleared: boolean;
  blocks: JsonObject[];
  usage: JsonObject;
  stopReason: string | undefined;
  display: string | undefined;
  requestRef: string | undefined;
  aborted: boolean;
  malformed: boolean;
  /** It is from a message stream, which has no final usage, and not from a transcript. */
  isFromStream: boolean;
}

export interface ApiRequest {
  kind: 'request';
  id: string;
  model: string | undefined;
  effort: string | undefined;
  reasoning: ReasoningRequest;
}

export interface CallResult {
  callId?: string;
  outcome: ToolOutcome;
  decision?: JsonObject;
  content: unknown;
}

export interface Compaction {
  kind: 'compaction';
  trigger: string | undefined;
  tokensBefore: number | undefined;
  durationMs: number | undefined;
}

/** What a result says of the subagent that its call started. */
export interface Launch {
  agentId: string | undefined;
  inBackground: boolean;
}

export type Event =
  | ResponseLine
  | ApiRequest
  | Compaction
  | { kind: 'prompt'; content: unknown; text: string }
  | ({ kind: 'results'; results: CallResult[] } & Launch)
  | { kind: 'call-started'; callId: string }
  | { kind: 'agent-finished'; agentId: string }
  | { kind: 'failure'; errorType: string }
  /** Claude Code's own words to the model; a retry; the user's Esc; the end of its work on a prompt. */
  | { kind: 'note' | 'retry' | 'interrupt' | 'stopped' };

export interface Entry {
  event: Event | undefined;
  uuid: string | undefined;
  parentUuid: string | undefined;
  /** Epoch milliseconds. */
  at: number | undefined;
  /** The session that made the line, which for a copy is not the one whose file it is in. */
  sessionId: string | undefined;
  isCopy: boolean;
  isSidechain: boolean;
  agentId: string | undefined;
  /** In a message stream, the call that started the subagent whose line this is. */
  parentCallId: string | undefined;
  version: string | undefined;
  cwd: string | undefined;
  branch: string | undefined;
  permissionMode: string | undefined;
}

export function readEntry(record: JsonObject): Entry {
  const origin = asString(record.requestSessionId);
  const parentCallId = asName(record.parent_tool_use_id);
  return {
    event: readEvent(record),
    uuid: asName(record.uuid),
    parentUuid: asString(record.parentUuid),
    at: timeOf(record.timestamp ?? record._audit_timestamp),
    sessionId: origin ?? asString(record.sessionId ?? record.session_id),
    isCopy: origin !== undefined && origin !== record.sessionId,
    isSidechain: record.isSidechain === true || parentCallId !== undefined,
    agentId: asString(record.agentId) ?? parentCallId,
    parentCallId,
    version: asString(record.version),
    cwd: asString(record.cwd),
    branch: asName(record.gitBranch),
    permissionMode: asName(record.permissionMode),
  };
}

/** Goes by the top-level type alone, since other records hold copies of messages. */
function readEvent(record: JsonObject): Event | undefined {
  switch (record.type) {
    case 'assistant':
      return readAssistant(record);
    case 'user':
      return readUser(record);
    case 'system':
      return readSystem(record);
    case 'result':
      return { kind: 'stopped' };
    case 'attachment':
      return readNotification(asString(asObject(record.attachment).prompt) ?? '');
    case 'call-started':
      return { kind: 'call-started', callId: asString(record.toolUseId) ?? '' };
    case 'api-request': {
      const { model, thinking, output_config: output } = asObject(record.params);
      return {
        kind: 'request',
        id: asString(record.id) ?? '',
        model: asString(model),
        effort: asName(asObject(output).effort),
        reasoning: readReasoningRequest(thinking),
      };
    }
    default:
      return undefined;
  }
}

function readAssistant(record: JsonObject): Event | undefined {
  const message = asObject(record.message);
  if (record.isApiErrorMessage === true) {
    const status = asCount(record.apiErrorStatus)?.toString();
    return { kind: 'failure', errorType: asString(record.apiErrorType) ?? status ?? '_OTHER' };
  }
  const { content } = message;
  const hasContent =
    typeof content === 'string' ||
    (Array.isArray(content) && content.every((block) => isObject(block) && block.type));
  // With neither a message nor a place in the conversation, it is a record of another kind.
  if (message.model === '<synthetic>' || (!hasContent && record.uuid === undefined)) return undefined;
  const requestId = asName(record.requestId);
  return {
    kind: 'response',
    id: asName(message.id) ?? requestId ?? '',
    requestId,
    model: asString(message.model),
    askedModel: asName(record.requestedModel),
    effort: asName(record.perTurnEffort) ?? asName(record.effort),
    // `cleared_thinking_turns` is left out: it counts older turns, and never the one that is answered.
    cleared: asArray(message.input_transformations).some(
      (each) => asObject(each).type === 'thinking_dropped',
    ),
    blocks: toBlocks(message.content),
    usage: asObject(message.usage),
    stopReason: asString(message.stop_reason),
    display: asString(record.thinkingDisplay),
    requestRef: asString(record.requestRef),
    aborted: record.isAbortedMidStream === true,
    malformed: !hasContent || (content.length === 0 && !message.model),
    isFromStream: 'parent_tool_use_id' in record,
  };
}

const LOCAL_OUTPUT = /^<(local-command-|bash-std)/;

function readUser(record: JsonObject): Event {
  const { content } = asObject(record.message);
  const blocks = toBlocks(content);
  const results = blocks
    .map((block) => readCallResult(block, record))
    .filter((result) => result !== undefined);
  if (results.length > 0) {
    const { agentId, status } = asObject(record.toolUseResult);
    return {
      kind: 'results',
      results,
      agentId: asString(agentId),
      inBackground: status === 'async_launched',
    };
  }
  const text = asString(blocks.find((block) => block.type === 'text')?.text) ?? '';
  if (text.startsWith('[Request interrupted by user')) return { kind: 'interrupt' };
  const isNote = record.isMeta === true || record.isCompactSummary === true || LOCAL_OUTPUT.test(text);
  return readNotification(text) ?? (isNote ? { kind: 'note' } : { kind: 'prompt', content, text });
}

function readCallResult(block: JsonObject, record: JsonObject): CallResult | undefined {
  const result = readToolResult(block);
  if (!result) return undefined;
  const { callId, failed = false, content } = result;
  const outcome = outcomeOf(record, failed, asString(toBlocks(content)[0]?.text) ?? '');
  return { callId, outcome, decision: asObject(record.permissionDecision), content };
}

function readNotification(text: string): Event | undefined {
  if (!text.startsWith('<task-notification>')) return undefined;
  return { kind: 'agent-finished', agentId: /<task-id>([^<]*)/.exec(text)?.[1] ?? '' };
}

function readSystem(record: JsonObject): Event | undefined {
  switch (record.subtype) {
    case 'api_error':
      return { kind: 'retry' };
    case 'turn_duration':
    case 'stop_hook_summary':
      return { kind: 'stopped' };
    case 'compact_boundary': {
      const { trigger, preTokens, durationMs } = asObject(record.compactMetadata);
      return {
        kind: 'compaction',
        trigger: asString(trigger),
        tokensBefore: asCount(preTokens),
        durationMs: asCount(durationMs),
      };
    }
    default:
      return undefined;
  }
}

function toBlocks(content: unknown): JsonObject[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asArray(content).map(asObject);
}

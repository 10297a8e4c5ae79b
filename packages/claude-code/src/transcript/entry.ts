// All that Thinkspan knows of the transcript format. Unknown records and fields are ignored.

import type { ReasoningRequest, ToolOutcome } from '@thinkspan/core';
import { readReasoningRequest, readToolResult } from '@thinkspan/dialects/anthropic';
import { asArray, asCount, asObject, asString, type JsonObject } from '@thinkspan/helpers';

/** One line of a response. A response has a line for each block. */
export interface Answer {
  kind: 'answer';
  id: string;
  model: string | undefined;
  blocks: JsonObject[];
  usage: JsonObject;
  stopReason: string | undefined;
  display: string | undefined;
  requestRef: string | undefined;
  aborted: boolean;
}

export interface Request {
  kind: 'request';
  id: string;
  model: string | undefined;
  reasoning: ReasoningRequest;
}

export interface CallResult {
  callId: string;
  outcome: ToolOutcome;
  content: unknown;
}

export interface Compaction {
  kind: 'compaction';
  trigger: string | undefined;
  tokensBefore: number | undefined;
  durationMs: number | undefined;
}

export type Event =
  | Answer
  | Request
  | Compaction
  | { kind: 'prompt'; content: unknown; text: string }
  | { kind: 'results'; results: CallResult[]; agentId: string | undefined; inBackground: boolean }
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
  version: string | undefined;
  cwd: string | undefined;
}

export function readEntry(record: JsonObject): Entry {
  const at = Date.parse(asString(record.timestamp) ?? '');
  const origin = asString(record.requestSessionId);
  return {
    event: readEvent(record),
    uuid: asString(record.uuid),
    parentUuid: asString(record.parentUuid),
    at: at >= 0 ? at : undefined,
    sessionId: origin ?? asString(record.sessionId),
    isCopy: origin !== undefined && origin !== record.sessionId,
    isSidechain: record.isSidechain === true,
    agentId: asString(record.agentId),
    version: asString(record.version),
    cwd: asString(record.cwd),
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
    case 'attachment':
      return readNotification(asString(asObject(record.attachment).prompt) ?? '');
    case 'call-started':
      return { kind: 'call-started', callId: asString(record.toolUseId) ?? '' };
    case 'api-request': {
      const { model, thinking } = asObject(record.params);
      return {
        kind: 'request',
        id: asString(record.id) ?? '',
        model: asString(model),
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
  const id = asString(message.id) ?? asString(record.requestId) ?? asString(record.uuid);
  if (id === undefined || message.content === undefined || message.model === '<synthetic>') return undefined;
  return {
    kind: 'answer',
    id,
    model: asString(message.model),
    blocks: toBlocks(message.content),
    usage: asObject(message.usage),
    stopReason: asString(message.stop_reason),
    display: asString(record.thinkingDisplay),
    requestRef: asString(record.requestRef),
    aborted: record.isAbortedMidStream === true,
  };
}

const LOCAL_OUTPUT = /^<(local-command-|bash-std)/;
/** Before `permissionDecision`, only this text told a denial from a failure. */
const DENIAL_TEXT = "The user doesn't want to proceed with this tool use";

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
  const { callId = '', failed, content } = result;
  const denied =
    asObject(record.permissionDecision).decision === 'reject' ||
    (failed && asString(content)?.startsWith(DENIAL_TEXT));
  return { callId, outcome: denied ? 'denied' : failed ? 'error' : 'ok', content };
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

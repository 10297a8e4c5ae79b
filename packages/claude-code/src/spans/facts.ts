// What goes on each kind of span. The marks are core's, as for a live call.

import {
  ATTR,
  classify,
  SEMCONV,
  toolCallAttributes,
  toolMarks,
  turnAttributes,
  type AskingTurn,
  type Settings,
  type ToolCall,
  type TurnRecord,
} from '@thinkspan/core';
import { responseContent, toolContent } from '@thinkspan/dialects';
import { readPart } from '@thinkspan/dialects/anthropic';
import type { JsonObject } from '@thinkspan/helpers';
import type { CallResult, Compaction, Entry } from '../transcript/entry.js';
import type { SpanFacts } from './run.js';

/** What is known of the request behind a response. */
export interface Attempt {
  start: number;
  measured: boolean;
  model: string | undefined;
  retries: number;
}

export interface PendingCall {
  call: ToolCall;
  origin: Entry;
  askedAt: number;
  /** When it began to run, after any wait for permission. */
  startedAt?: number;
  result?: CallResult;
  answeredAt?: number;
}

export const toolKey = (callId: string) => `tool ${callId}`;

export function chatFacts(
  turn: TurnRecord,
  attempt: Attempt,
  end: number,
  origin: Entry,
  settings: Settings,
  content?: JsonObject[],
): [SpanFacts, AskingTurn] {
  const verdict = classify(turn, settings);
  const model = attempt.model ?? turn.model;
  const attributes = turnAttributes(turn, verdict);
  attributes[SEMCONV.OPERATION] = 'chat';
  attributes[SEMCONV.REQUEST_MODEL] = model;
  attributes[SEMCONV.RESEND_COUNT] = attempt.retries || undefined;
  if (content) Object.assign(attributes, responseContent(content.map(readPart), turn.finishReason));
  const key = `chat ${turn.id ?? origin.uuid ?? String(end)}`;
  const timing = attempt.measured ? 'measured' : 'inferred';
  return [
    { key, name: model ? `chat ${model}` : 'chat', start: attempt.start, end, timing, origin, attributes },
    { id: turn.id, model: turn.model, verdict },
  ];
}

export function failureFacts(
  errorType: string,
  attempt: Attempt,
  end: number,
  origin: Entry,
  settings: Settings,
): SpanFacts {
  const [facts] = chatFacts(
    { blocks: [], usage: {}, cutShort: 'request_failed' },
    attempt,
    end,
    origin,
    settings,
  );
  facts.attributes[SEMCONV.ERROR_TYPE] = errorType;
  return { ...facts, failed: true };
}

export function toolFacts(
  { call, origin, askedAt, startedAt, result, answeredAt }: PendingCall,
  turn: AskingTurn,
  settings: Settings,
): SpanFacts {
  const outcome = result?.outcome ?? 'unanswered';
  const start = startedAt ?? askedAt;
  const attributes = Object.assign(toolMarks(turn, outcome), toolCallAttributes(call));
  if (settings.captureContent) Object.assign(attributes, toolContent(call.input, result?.content));
  return {
    key: toolKey(call.id ?? ''),
    name: `execute_tool ${call.name}`,
    start,
    // Nothing shows how long an unanswered call ran.
    end: answeredAt ?? start,
    timing: startedAt !== undefined && result ? 'measured' : 'inferred',
    origin,
    attributes,
    failed: outcome === 'error',
  };
}

/** The model's response is not in the transcript, so a compaction is no `chat` span and has no marks. */
export function compactionFacts(
  { trigger, tokensBefore, durationMs }: Compaction,
  end: number,
  origin: Entry,
): SpanFacts {
  return {
    key: `compaction ${origin.uuid ?? String(end)}`,
    name: 'compact',
    start: end - (durationMs ?? 0),
    end,
    timing: 'inferred',
    origin,
    attributes: { [ATTR.COMPACTION_TRIGGER]: trigger, [ATTR.COMPACTION_TOKENS_BEFORE]: tokensBefore },
  };
}

// What goes on each kind of span. The marks are core's, as for a live call.

import {
  ATTR,
  classify,
  isModelSwap,
  SEMCONV,
  toolCallAttributes,
  toolMarks,
  turnAttributes,
  type AskingTurn,
  type JudgedCall,
  type Settings,
  type ToolOutcome,
  type TurnRecord,
} from '@thinkspan/core';
import { responseContent, toolContent, type Part, type ReasoningText } from '@thinkspan/dialects';
import type { Origin, Run, SpanFacts } from './run.js';

/** What is known of the request behind a response. */
export interface Attempt {
  start: number;
  measured?: boolean;
  /** The model that was asked for. Give it only where the log tells that from the one that answered. */
  model?: string;
  /** Who was asked, for an agent that calls several vendors. The turn's calls have it too. */
  provider?: string;
  effort?: string;
  retries?: number;
}

/** A turn in its place. Its calls can be added before or after its own span is emitted. */
export interface PlacedTurn extends Pick<SpanFacts, 'key' | 'origin' | 'line'> {
  run: Run;
  attempt: Attempt;
  calls: number;
  hasCalls?: boolean;
  /** The turn before it, on the same prompt, called tools. */
  answersCalls?: boolean;
  /** Set when the turn ends. Its calls' spans wait for it. */
  asking?: AskingTurn;
  /** Its calls give way to those of another copy of the turn. */
  yieldsCalls?: boolean;
}

export interface PlacedCall extends Pick<SpanFacts, 'key' | 'parentKey' | 'origin' | 'line'> {
  turn: PlacedTurn;
  call: JudgedCall;
  /** How many calls this one, a script, has made. */
  nestedCalls?: number;
  askedAt: number;
  /** When it began to run, after any wait for permission. */
  startedAt?: number;
  result?: { outcome: ToolOutcome; content: unknown };
  answeredAt?: number;
}

export interface CompactionDetails {
  trigger?: string;
  tokensBefore?: number;
  durationMs?: number;
}

/** Another file may hold the same response with its real usage. */
export function lacksUsage({ id, usage, usageIsPartial }: TurnRecord): boolean {
  return id !== undefined && (!usage.input || usageIsPartial === true);
}

/** Where every agent's turn becomes a span. */
export function chatFacts(
  { key, attempt, origin, line, answersCalls }: PlacedTurn,
  turn: TurnRecord,
  end: number,
  settings: Settings,
  content?: (Part | ReasoningText)[],
): [SpanFacts, AskingTurn] {
  const verdict = classify(turn, settings);
  const model = attempt.model ?? turn.model;
  const attributes = turnAttributes(turn, verdict);
  attributes[SEMCONV.OPERATION] = 'chat';
  attributes[SEMCONV.PROVIDER] = attempt.provider;
  attributes[SEMCONV.REQUEST_MODEL] = model;
  attributes[SEMCONV.REQUEST_REASONING_LEVEL] = attempt.effort;
  attributes[ATTR.MODEL_SWAPPED] ??= isModelSwap(attempt.model, turn.model) === true || undefined;
  // A log does not hold the request, so a turn's `carried` is only ever what the API reported of it.
  if (!answersCalls) attributes[ATTR.CARRIED] = undefined;
  attributes[SEMCONV.RESEND_COUNT] = attempt.retries === 0 ? undefined : attempt.retries;
  if (content && settings.captureContent)
    Object.assign(attributes, responseContent(content, turn.finishReason));
  const timing = attempt.measured ? 'measured' : 'inferred';
  return [
    {
      key: `chat ${key}`,
      name: model ? `chat ${model}` : 'chat',
      start: attempt.start,
      end,
      timing,
      origin,
      attributes,
      isIncompleteCopy: lacksUsage(turn),
      line,
    },
    { id: turn.id, model: turn.model, verdict },
  ];
}

export function failureFacts(
  turn: PlacedTurn,
  errorType: string,
  end: number,
  settings: Settings,
): SpanFacts {
  const [facts] = chatFacts(turn, { blocks: [], usage: {}, cutShort: 'request_failed' }, end, settings);
  facts.attributes[SEMCONV.ERROR_TYPE] = errorType;
  return { ...facts, failed: true };
}

/** Where every agent's call becomes a span. */
export function toolFacts(placed: PlacedCall, turn: AskingTurn, settings: Settings): SpanFacts {
  const { key, parentKey, call, nestedCalls, origin, line, askedAt, startedAt, result, answeredAt } = placed;
  const outcome = result?.outcome ?? 'unanswered';
  const start = startedAt ?? askedAt;
  const attributes = Object.assign(toolMarks(call, turn, outcome), toolCallAttributes(call));
  attributes[SEMCONV.PROVIDER] = placed.turn.attempt.provider;
  // Nobody let a denied call run, and nobody is asked about one that the vendor runs.
  if (outcome === 'denied' || call.remote) attributes[ATTR.TOOL_APPROVAL] = undefined;
  if (parentKey) attributes[ATTR.TOOL_NESTED] = true;
  if (nestedCalls) attributes[ATTR.TOOL_NESTED_CALLS] = nestedCalls;
  if (settings.captureContent) Object.assign(attributes, toolContent(call.input, result?.content));
  return {
    key,
    parentKey,
    name: `execute_tool ${call.name}`,
    start,
    // Nothing shows how long an unanswered call ran.
    end: answeredAt ?? start,
    timing: startedAt !== undefined && result ? 'measured' : 'inferred',
    origin,
    line,
    attributes,
    failed: outcome === 'error',
    isIncompleteCopy: !result || placed.turn.yieldsCalls === true,
  };
}

/** A compaction is no `chat` span, and has no marks. Where the log has its model call, that is a turn of its own. */
export function compactionFacts(
  key: string,
  { trigger, tokensBefore, durationMs = 0 }: CompactionDetails,
  end: number,
  origin: Origin,
): SpanFacts {
  const attributes = { [ATTR.COMPACTION_TRIGGER]: trigger, [ATTR.COMPACTION_TOKENS_BEFORE]: tokensBefore };
  return { key, name: 'compact', start: end - durationMs, end, timing: 'inferred', origin, attributes };
}

import type { SpanContext } from '@opentelemetry/api';
import type { ToolCall } from '@thinkspan/core';
import { readToolCall, readToolResult } from '@thinkspan/dialects';
import { asArray, asObject, type JsonObject } from '@thinkspan/helpers';
import { ToolSpan, type ToolScope } from './tool-span.js';

/** Past this many, the oldest calls are given up as unanswered. */
export const MAX_TRACKED_CALLS = 20_000;

/** How far from the end of a history the answers to the last turn can be. */
const MAX_TAIL_MESSAGES = 64;

/** Pairs each tool call with its answer in a later request, by the id that the API gave it. */
export class ToolRegistry {
  readonly #pending = new Map<string, ToolSpan>();
  /** The loop of each call whose span has ended, since its answer can still be sent, or sent again. */
  readonly #ended = new Map<string, SpanContext | undefined>();

  add(call: ToolCall, scope: ToolScope, askedAt: number): ToolSpan {
    this.#pending.get(call.id)?.abandon();
    const tool: ToolSpan = new ToolSpan(call, scope, askedAt, () => {
      if (this.#pending.get(call.id) === tool) this.#pending.delete(call.id);
      this.#ended.set(call.id, scope.loop);
      evictOldest(this.#ended);
    });
    this.#pending.set(call.id, tool);
    for (const evicted of evictOldest(this.#pending)) evicted.abandon();
    return tool;
  }

  pending(id: string): ToolSpan | undefined {
    return this.#pending.get(id);
  }

  loopOf(id: string): SpanContext | undefined {
    return this.#pending.get(id)?.scope.loop ?? this.#ended.get(id);
  }

  /** Ends the calls that a request answers, and returns the loop that the request continues. */
  readRequest(messages: unknown): SpanContext | undefined {
    let loop: SpanContext | undefined;
    for (const block of newBlocks(asArray(messages))) {
      const result = readToolResult(block);
      // A paused turn is continued by sending its own calls back.
      const id = result?.callId ?? readToolCall(block)?.id;
      if (id === undefined) continue;
      loop ??= this.loopOf(id);
      if (result) this.#pending.get(id)?.answered(result);
    }
    return loop;
  }
}

/** The blocks that follow the model's last turn. Older history is never read, whatever its length. */
function newBlocks(messages: readonly unknown[]): JsonObject[] {
  const tail = messages.slice(-MAX_TAIL_MESSAGES).map(asObject);
  // An assistant message at the very end is a prefill or a paused turn, and so is new as well.
  const lastTurn = tail.slice(0, -1).findLastIndex((message) => message.role === 'assistant');
  return tail.slice(lastTurn + 1).flatMap((message) => asArray(message.content).map(asObject));
}

/** Evicts a tenth at a time, because finding the first entry of a much-deleted map is slow. */
function evictOldest<Value>(map: Map<string, Value>): Value[] {
  if (map.size <= MAX_TRACKED_CALLS) return [];
  const oldest = [...map].slice(0, MAX_TRACKED_CALLS / 10);
  for (const [id] of oldest) map.delete(id);
  return oldest.map(([, value]) => value);
}

import {
  judgeCall,
  type AskingTurn,
  type ToolCall,
  type ToolOutcome,
  type TurnRecord,
} from '@thinkspan/core';
import type { Part, ReasoningText } from '@thinkspan/dialects';
import type { SessionContext } from '../agent.js';
import { Prompts } from './prompts.js';
import { spanIdOf, type Actor, type Origin, type Parent, type Run } from './run.js';
import { chatFacts, compactionFacts, failureFacts, toolFacts, type PendingCall } from './span-facts.js';

/** A turn in its place. Its calls can be added before or after its own span is emitted. */
export interface PlacedTurn {
  key: string;
  run: Run;
  start: number;
  calls: number;
  asking?: AskingTurn;
}

export interface PlacedCall extends PendingCall {
  turn: PlacedTurn;
}

/** Makes the spans of one agent whose log gives its turns one after another. */
export class SequentialThread {
  readonly prompts: Prompts;
  origin: Origin = {};

  readonly #context: SessionContext;
  readonly #calls = new Set<PlacedCall>();

  constructor(agent: Actor, context: SessionContext) {
    this.prompts = new Prompts(agent, context);
    this.#context = context;
  }

  startTurn(key: string, start: number): PlacedTurn {
    return { key, run: this.#runFor(key, start), start, calls: 0 };
  }

  endTurn(turn: PlacedTurn, record: TurnRecord, end: number, content?: (Part | ReasoningText)[]): void {
    const attempt = { start: turn.start, measured: false, model: undefined, retries: 0 };
    const [facts, asking] = chatFacts(
      { key: `chat ${turn.key}`, turn: record, attempt, end, origin: this.origin, content },
      this.#context.settings,
    );
    turn.asking = asking;
    turn.run.emit(facts);
    for (const call of this.#calls) if (call.turn === turn && call.result) this.#emitCall(call);
  }

  addCall(turn: PlacedTurn, call: ToolCall, askedAt: number): PlacedCall {
    const placed = {
      key: `tool ${turn.key} ${String(turn.calls++)}`,
      call: judgeCall(call, this.#context.format.name, this.#context.settings),
      turn,
      origin: this.origin,
      askedAt,
    };
    this.#calls.add(placed);
    return placed;
  }

  /** A call that a script made. It has the script's turn, and its span goes under the script's. */
  addNestedCall(script: PlacedCall, call: ToolCall, askedAt: number): PlacedCall {
    script.nestedCalls = (script.nestedCalls ?? 0) + 1;
    const placed = {
      key: `${script.key} nested ${String(script.nestedCalls)}`,
      parentKey: script.key,
      call: judgeCall(call, this.#context.format.name, this.#context.settings),
      turn: script.turn,
      origin: script.origin,
      askedAt,
    };
    this.#calls.add(placed);
    return placed;
  }

  /** The oldest call with this id that has no result, since ids can repeat. */
  waitingCall(id: string | undefined): PlacedCall | undefined {
    for (const placed of this.#calls) if (placed.call.id === id && !placed.result) return placed;
    return undefined;
  }

  answer(call: PlacedCall, outcome: ToolOutcome, content: unknown, at: number): void {
    if (call.result || !this.#calls.has(call)) return;
    call.result = { outcome, content: this.#context.settings.captureContent ? content : undefined };
    call.answeredAt = at;
    this.#emitCall(call);
  }

  fail(key: string, errorType: string, model: string | undefined, start: number, end: number): void {
    const attempt = { start, measured: false, model, retries: 0 };
    const run = this.#runFor(key, start);
    run.extendTo();
    run.emit(
      failureFacts(
        { key: `chat ${key}`, attempt, end, origin: this.origin },
        errorType,
        this.#context.settings,
      ),
    );
  }

  compacted(key: string, at: number): void {
    const run = this.#runFor(key, at);
    run.extendTo();
    run.emit(compactionFacts(`compaction ${key}`, {}, at, this.origin));
  }

  /** The agent has stopped work on its prompt. A call's result can still follow. */
  rest(): void {
    this.prompts.current?.close();
  }

  finish(): void {
    if (this.prompts.current) this.#leave(this.prompts.current);
  }

  #runFor(key: string, at: number): Run {
    return this.prompts.runFor(key, at, this.#leave.bind(this));
  }

  #leave(run: Run): void {
    for (const call of this.#calls) this.#emitCall(call);
    run.close();
  }

  #emitCall(call: PlacedCall): void {
    const { run, asking } = call.turn;
    if (!asking) return;
    this.#calls.delete(call);
    run.emit(toolFacts(call, asking, this.#context.settings));
  }
}

/** Where the work of a subagent that this call started goes. */
export function parentFor({ key, origin, turn: { run } }: PlacedCall): Parent {
  return {
    traceId: run.traceId,
    promptedAt: run.promptedAt,
    spanId: spanIdOf(key),
    sessionId: origin.sessionId,
  };
}

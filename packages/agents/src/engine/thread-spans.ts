import { type Approval, type ToolCall, type ToolOutcome, type TurnRecord } from '@thinkspan/core';
import { judgeCall } from '@thinkspan/effects';
import type { Part, ReasoningText } from '@thinkspan/dialects';
import { Pairing } from './pairing.js';
import { Prompts } from './prompts.js';
import { Run, spanIdOf, type Actor, type Origin, type Parent, type SessionContext } from './run.js';
import {
  chatFacts,
  compactionFacts,
  failureFacts,
  toolFacts,
  type Attempt,
  type CompactionDetails,
  type PlacedCall,
  type PlacedTurn,
} from './span-facts.js';

export type { PlacedCall, PlacedTurn };

/** What a log may know of a turn beyond its key and its start. */
type TurnDetails = Partial<Pick<PlacedTurn, 'run' | 'attempt' | 'origin' | 'line'>>;
type CallDetails = Partial<Pick<PlacedCall, 'key' | 'parentKey' | 'origin' | 'line'>>;

/** Makes the spans of one agent's turns, calls, failures and compactions, whichever log they come from. */
export class ThreadSpans {
  readonly prompts: Prompts;
  readonly pairing = new Pairing();
  /** The origin of every record that does not give its own. */
  origin: Origin = {};
  /** Who allows every call from here on, where a mode settles that. */
  approval: Approval | undefined;

  readonly #openTurns = new Set<PlacedTurn>();
  /** Runs that a later prompt has replaced, and that still have an open turn. */
  readonly #leftRuns = new Set<Run>();
  #latestTurn: PlacedTurn | undefined;

  constructor(
    readonly agent: Actor,
    readonly context: SessionContext,
  ) {
    this.prompts = new Prompts(agent, context);
  }

  /** Places a turn that will not be ended here: one that failed, or one whose span is made elsewhere. */
  placeTurn(key: string, start: number, details: TurnDetails = {}): PlacedTurn {
    const { run = this.#runFor(key, start), attempt = { start }, origin = this.origin, line } = details;
    return { key, run, attempt, origin, line, calls: 0 };
  }

  startTurn(key: string, start: number, details?: TurnDetails): PlacedTurn {
    const turn = this.placeTurn(key, start, details);
    turn.answersCalls = this.#latestTurn?.run === turn.run && this.#latestTurn.hasCalls;
    this.#latestTurn = turn;
    this.#openTurns.add(turn);
    this.pairing.turnCount++;
    return turn;
  }

  /** Emits a turn, with those of its calls that have a result. */
  endTurn(turn: PlacedTurn, record: TurnRecord, end: number, content?: (Part | ReasoningText)[]): void {
    const [facts, asking] = chatFacts(turn, record, end, this.context.settings, content);
    this.#openTurns.delete(turn);
    turn.asking = asking;
    turn.run.emit(facts);
    for (const call of this.callsOf(turn)) if (call.result) this.#emitCall(call);
  }

  addCall(turn: PlacedTurn, asked: ToolCall, askedAt: number, details: CallDetails = {}): PlacedCall {
    const {
      key = `tool ${turn.key} ${String(turn.calls++)}`,
      parentKey,
      origin = this.origin,
      line,
    } = details;
    const call = judgeCall(asked, this.context.settings, this.context.format.tools);
    turn.hasCalls = true;
    call.approval = this.approval;
    const placed = { key, parentKey, call, turn, origin, line, askedAt };
    this.context.fetches.asked(placed);
    return this.pairing.add(placed);
  }

  /** A call that a script made. It has the script's turn, and its span goes under the script's. */
  addNestedCall(script: PlacedCall, call: ToolCall, askedAt: number): PlacedCall {
    script.nestedCalls = (script.nestedCalls ?? 0) + 1;
    const key = `${script.key} nested ${String(script.nestedCalls)}`;
    return this.addCall(script.turn, call, askedAt, { key, parentKey: script.key, origin: script.origin });
  }

  /** Notes the call that started a subagent. One that is resumed stays with its first call. */
  linkSubagent(id: string, call: Pick<PlacedCall, 'key' | 'origin' | 'turn'>, type?: string): void {
    const { subagents } = this.context;
    if (!subagents.has(id)) subagents.set(id, { id, type, parent: parentFor(call) });
  }

  /** A turn's calls that have no span yet. */
  callsOf(turn: PlacedTurn): PlacedCall[] {
    return [...this.pairing.calls].filter((call) => call.turn === turn);
  }

  answer(call: PlacedCall, outcome: ToolOutcome, content: unknown, at: number): void {
    if (call.result || !this.pairing.calls.has(call)) return;
    call.result = { outcome, content: this.context.settings.captureContent ? content : undefined };
    call.answeredAt = at;
    this.context.fetches.answered(call, outcome, at);
    this.#emitCall(call);
  }

  fail(key: string, attempt: Attempt, errorType: string, end: number): void {
    this.failTurn(this.placeTurn(key, attempt.start, { attempt }), errorType, end);
  }

  failTurn(turn: PlacedTurn, errorType: string, end: number): void {
    turn.run.extendTo();
    turn.run.emit(failureFacts(turn, errorType, end, this.context.settings));
  }

  /** `runKey` names the run, if the compaction is the first thing in it. */
  compacted(
    key: string,
    at: number,
    details: CompactionDetails = {},
    origin = this.origin,
    runKey = key,
  ): void {
    // One that the user asked for is a prompt of its own, and so a trace of its own.
    const manual = details.trigger === 'manual';
    const run = manual ? new Run(runKey, at, {}, this.context) : this.#runFor(runKey, at);
    run.extendTo();
    run.emit(compactionFacts(`compaction ${key}`, details, at, origin));
    if (manual) run.close();
  }

  /** The agent has stopped work on its prompt. A call's result can still follow. */
  rest(): void {
    const run = this.prompts.current;
    if (run?.awaitedAgents.size === 0) run.close();
  }

  finish(): void {
    if (this.prompts.current) this.#leave(this.prompts.current);
  }

  /** Closes the runs that waited only for a turn to end, and gives up on their calls' results. */
  closeLeftRuns(): void {
    for (const run of this.#leftRuns) {
      if ([...this.#openTurns].some((turn) => turn.run === run)) continue;
      this.#leftRuns.delete(run);
      for (const call of this.pairing.calls) {
        // A call can also have been added to a run that was closed before.
        const own = call.turn.run;
        if (own === run || (own !== this.prompts.current && !this.#leftRuns.has(own))) this.#emitCall(call);
      }
      run.close();
    }
  }

  #runFor(key: string, at: number): Run {
    return this.prompts.runFor(key, at, this.#leave.bind(this));
  }

  #leave(run: Run): void {
    this.#leftRuns.add(run);
    this.closeLeftRuns();
  }

  #emitCall(call: PlacedCall): void {
    const { run, asking } = call.turn;
    if (!asking) return;
    this.pairing.calls.delete(call);
    const { fetches, settings } = this.context;
    fetches.emitted(call, run.emit(toolFacts(call, asking, settings)));
  }
}

/** Where the work of a subagent that this call started goes. */
export function parentFor({
  key,
  origin,
  turn: { run },
}: Pick<PlacedCall, 'key' | 'origin' | 'turn'>): Parent {
  return { traceId: run.traceId, spanId: spanIdOf(key), sessionId: origin.sessionId };
}

import { judgeCall, type AskingTurn, type ToolCall } from '@thinkspan/core';
import type { Run } from '../engine/run.js';
import { toolFacts, type PendingCall } from '../engine/span-facts.js';
import type { ClaudeSession } from './agent-thread.js';
import type { CallResult, Launch } from './entry.js';

export interface CallingTurn {
  run: Run;
  /** Set when the turn closes. Its tools' spans wait for it. */
  asking?: AskingTurn;
  isPoorCopy?: boolean;
}

type Call = PendingCall & { turn: CallingTurn };

interface EarlyResult {
  result: CallResult;
  at: number;
  launch: Launch | undefined;
  turnCount: number;
}

const MAX_EARLY = 100;

/** Pairs one agent's tool calls with their results, in whichever order the two lines come. */
export class ToolCalls {
  /** How many turns have begun. */
  turnCount = 0;

  readonly #session: ClaudeSession;
  #calls: Call[] = [];
  #early: EarlyResult[] = [];

  constructor(session: ClaudeSession) {
    this.#session = session;
  }

  /** An id can be used again, so the latest turn that has it comes first, and within that turn its first call. */
  waiting(callId: string | undefined): Call | undefined {
    const fits = (each: Call) => each.call.id === callId && !each.result;
    const turn = this.#calls.findLast(fits)?.turn;
    return turn && this.#calls.find((each) => each.turn === turn && fits(each));
  }

  anyWaitingOf(turn: CallingTurn): boolean {
    return this.#calls.some((call) => call.turn === turn && !call.result);
  }

  anyAnsweredOf(turn: CallingTurn): boolean {
    return this.#calls.some((call) => call.turn === turn && call.result);
  }

  add(asked: Omit<Call, 'call'> & { call: ToolCall }): void {
    const { links, context } = this.#session;
    links.called(asked.call, asked.key, asked.turn.run);
    // Spelled out, since V8 is slow to add fields to a spread copy.
    const { key, turn, origin, askedAt, line } = asked;
    const call = {
      key,
      turn,
      origin,
      askedAt,
      line,
      call: judgeCall(asked.call, context.format.name, context.settings),
    };
    this.#calls.push(call);
    const index = this.#early.findIndex(
      (early) => early.result.callId === call.call.id && this.#isRecent(early),
    );
    const [early] = index === -1 ? [] : this.#early.splice(index, 1);
    if (early) this.answered(early.result, early.at, early.launch);
  }

  answered(result: CallResult, at: number, launch?: Launch): void {
    const call = this.waiting(result.callId);
    if (!call) {
      this.#early = [
        ...this.#early.filter((early) => this.#isRecent(early)).slice(-MAX_EARLY),
        { result, at, launch, turnCount: this.turnCount },
      ];
      return;
    }
    call.result = result;
    call.answeredAt = at;
    call.turn.run.extendTo();
    if (launch?.agentId) {
      this.#session.links.answered(call.call, call.key, launch.agentId, call.turn.run);
      if (launch.inBackground) call.turn.run.awaitedAgents.add(launch.agentId);
    }
    this.emit((each) => each === call);
  }

  /** Emits those of the calls whose turn has closed. */
  emit(isDue: (call: Call) => boolean): void {
    this.#calls = this.#calls.filter((call) => {
      const { run, asking, isPoorCopy } = call.turn;
      if (!asking || !isDue(call)) return true;
      const facts = toolFacts(call, asking, this.#session.context.settings);
      if (isPoorCopy) facts.isPoorCopy = true;
      run.emit(facts);
      return false;
    });
  }

  /** A result can come before the first line of its turn, but not before that of the turn before. */
  #isRecent({ turnCount }: EarlyResult): boolean {
    return this.turnCount - turnCount <= 1;
  }
}

import type { PlacedCall } from './span-facts.js';

interface EarlyResult {
  callId: string | undefined;
  turnCount: number;
  give: (call: PlacedCall) => void;
}

const MAX_EARLY = 100;

/** Holds one agent's calls until their spans are made, and finds the call that a result belongs to. */
export class Pairing {
  /** How many turns have begun. */
  turnCount = 0;
  readonly calls = new Set<PlacedCall>();

  #early: EarlyResult[] = [];

  add(placed: PlacedCall): PlacedCall {
    this.calls.add(placed);
    const index = this.#early.findIndex((early) => early.callId === placed.call.id && this.#isRecent(early));
    if (index !== -1) this.#early.splice(index, 1)[0]?.give(placed);
    return placed;
  }

  /** The oldest call with this id that has no result. */
  oldest(callId: string | undefined): PlacedCall | undefined {
    return this.#waiting(callId)[0];
  }

  /** Of the latest turn that has such a call, its first. */
  latest(callId: string | undefined): PlacedCall | undefined {
    const waiting = this.#waiting(callId);
    return waiting.find(({ turn }) => turn === waiting.at(-1)?.turn);
  }

  /** Gives a result to the latest call with its id. In a log whose lines can be out of order, that may be yet to come. */
  pair(callId: string | undefined, give: (call: PlacedCall) => void): void {
    const call = this.latest(callId);
    if (call) {
      give(call);
      return;
    }
    this.#early = this.#early.filter((early) => this.#isRecent(early)).slice(-MAX_EARLY);
    this.#early.push({ callId, turnCount: this.turnCount, give });
  }

  /** Ids can repeat, so there can be several. */
  #waiting(callId: string | undefined): PlacedCall[] {
    return [...this.calls].filter(({ call, result }) => call.id === callId && !result);
  }

  /** A result can come before the first line of its turn, but not before that of the turn before. */
  #isRecent({ turnCount }: EarlyResult): boolean {
    return this.turnCount - turnCount <= 1;
  }
}

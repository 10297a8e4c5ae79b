import { judgeCall, type ToolCall } from '@thinkspan/core';
import type { ToolResult } from '@thinkspan/dialects';
import { fingerprint } from './fingerprint.js';
import { ToolSpan, type ToolScope } from './tool-span.js';
import { fitOf, type Answer, type TurnTrail } from './turn-trail.js';

/** Past this many, the oldest calls are given up as unanswered. As many ended calls are remembered. */
export const MAX_TRACKED_CALLS = 20_000;
/** A server can give every call the same id, and each lookup weighs all the calls that have it. */
const MAX_ENDED_OF_ONE_KEY = 64;

export interface KnownCall {
  readonly id: string | undefined;
  readonly name: string;
  readonly argumentsPrint: number;
  readonly scope: ToolScope;
  /** Gone once the span has ended. The call is still remembered, since its answer can be sent again. */
  span: ToolSpan | undefined;
}

const idKey = (id: string) => `id ${id}`;
const nameKey = (name: string) => `name ${name}`;

/** Pairs each tool call with its answer in a later request. */
export class ToolRegistry {
  readonly #pending = new Set<KnownCall>();
  readonly #ended = new Set<KnownCall>();
  readonly #byKey = new Map<string, Set<KnownCall>>();

  add(call: ToolCall, scope: ToolScope, askedAt: number): ToolSpan {
    const { id, name, input } = call;
    const known: KnownCall = { id, name, argumentsPrint: fingerprint(input), scope, span: undefined };
    const kept = judgeCall(call, 'app', scope.settings);
    const span = (known.span = new ToolSpan(kept, scope, askedAt, this.#retire.bind(this, known)));
    scope.turn.openCalls++;
    if (!call.remote) scope.turn.argumentsPrint += known.argumentsPrint;
    for (const key of keysOf(known)) this.#byKey.set(key, (this.#byKey.get(key) ?? new Set()).add(known));
    this.#pending.add(known);
    for (const evicted of evictOldest(this.#pending)) evicted.span?.abandon();
    return span;
  }

  /** The call that the app, or another tracer in the trace `traceId`, is about to run. */
  find(call: ToolCall, traceId?: string): KnownCall | undefined {
    const print = call.input === undefined ? undefined : fingerprint(call.input);
    return best(
      this.#candidates(call.id, () => call.name),
      ({ scope, argumentsPrint, span }) =>
        4 * Number(traceId !== undefined && scope.turn.loop?.traceId === traceId) +
        2 * Number(argumentsPrint === print) +
        Number(span?.isMeasured === false),
    );
  }

  /** The turn that a request continues, if it continues one. */
  turnContinuedBy(answer: Answer): TurnTrail | undefined {
    const { results, pausedCalls } = answer.history;
    const paused = pausedCalls.map(({ id, name }) => ({ callId: id, name, content: undefined }));
    for (const result of [...results, ...paused]) {
      const known = this.#answeredBy(result, answer);
      if (known) return known.scope.turn;
    }
    return undefined;
  }

  /** Ends the calls that a request answers. `turn` is the one that it continues. */
  endAnswered(answer: Answer, turn: TurnTrail): void {
    const { history } = answer;
    for (const result of history.results) this.#answeredBy(result, answer, turn)?.span?.answered(result);
    if (turn.openCalls === 0) return;
    for (const result of history.resultsBeforeTail(turn.historyLength)) {
      const candidates = this.#candidates(result.callId, () => result.name);
      candidates.find(({ scope, span }) => span && scope.turn === turn)?.span?.answered(result);
    }
  }

  #answeredBy(result: ToolResult, answer: Answer, likeliest?: TurnTrail): KnownCall | undefined {
    const candidates = this.#candidates(result.callId, () => answer.history.toolNameOf(result)).filter(
      ({ scope }) => scope.turn.client?.name === answer.client?.name,
    );
    return best(candidates, ({ scope }) => (scope.turn === likeliest ? Infinity : fitOf(scope.turn, answer)));
  }

  /** A client makes up an id for a call that had none, or leaves out the id that it had. */
  #candidates(id: string | undefined, nameOf: () => string | undefined): KnownCall[] {
    const sameId = id === undefined ? undefined : this.#byKey.get(idKey(id));
    if (sameId) return [...sameId];
    const sameName = this.#byKey.get(nameKey(nameOf() ?? '')) ?? [];
    return [...sameName].filter((known) => id === undefined || known.id === undefined);
  }

  #retire(known: KnownCall): void {
    known.span = undefined;
    known.scope.turn.openCalls--;
    this.#pending.delete(known);
    this.#ended.add(known);
    if (known.id !== undefined) this.#unlist(nameKey(known.name), known);
    const [key = ''] = keysOf(known);
    const alike = this.#byKey.get(key) ?? new Set();
    const endedAlike = alike.size > MAX_ENDED_OF_ONE_KEY ? [...alike].filter(({ span }) => !span) : [];
    for (const old of [...endedAlike.slice(0, -MAX_ENDED_OF_ONE_KEY), ...evictOldest(this.#ended)]) {
      this.#ended.delete(old);
      for (const each of keysOf(old)) this.#unlist(each, old);
    }
  }

  #unlist(key: string, known: KnownCall): void {
    const calls = this.#byKey.get(key);
    if (calls?.delete(known) && calls.size === 0) this.#byKey.delete(key);
  }
}

function keysOf({ id, name }: KnownCall): string[] {
  return id === undefined ? [nameKey(name)] : [idKey(id), nameKey(name)];
}

/** Of equal fits, a call that still waits wins, then the newest turn, and then the first call of that turn. */
function best(candidates: KnownCall[], fit: (known: KnownCall) => number): KnownCall | undefined {
  if (candidates.length < 2) return candidates[0];
  const ranked = candidates.map((known) => ({
    known,
    fit: fit(known),
    waits: Number(known.span?.awaitsOutcome ?? false),
  }));
  return ranked.reduce((leader, next) => {
    const lead = next.fit === leader.fit ? next.waits - leader.waits : next.fit - leader.fit;
    return lead > 0 || (lead === 0 && next.known.scope !== leader.known.scope) ? next : leader;
  }).known;
}

/** Evicts a tenth at a time, because finding the first entry of a much-deleted set is slow. */
function evictOldest(calls: Set<KnownCall>): KnownCall[] {
  if (calls.size <= MAX_TRACKED_CALLS) return [];
  const oldest = [...calls].slice(0, MAX_TRACKED_CALLS / 10);
  for (const known of oldest) calls.delete(known);
  return oldest;
}

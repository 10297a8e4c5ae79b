import { unseenTurn, type ToolCall } from '@thinkspan/core';
import { judgeCall } from '@thinkspan/effects';
import type { ToolResult } from '@thinkspan/dialects';
import { fingerprint, KeyedLists } from '@thinkspan/helpers';
import { ToolSpan, type ToolScope } from './tool-span.js';
import { fitOf, hintsOfFollowUp, hintsOfTurn, type FollowUp, type TurnTrail } from './turn-trail.js';

/** Past this many, the oldest calls are given up as unanswered. As many ended calls are remembered. */
export const MAX_TRACKED_CALLS = 20_000;
/** Any number of calls can have the same id, or none. A lookup weighs this many from each end of a list. */
const WEIGHED = 16;

export interface KnownCall {
  readonly id: string | undefined;
  readonly name: string;
  readonly argumentsPrint: number;
  readonly scope: ToolScope;
  /** The turn whose response holds the call. An earlier one, that of `scope`, can have decided on it. */
  readonly carrier: TurnTrail;
  readonly serial: number;
  /** Gone once the span has ended. The call is still remembered, since its answer can be sent again. */
  span: ToolSpan | undefined;
  /** Each takes it off a list that it is on. */
  unlist: (() => void)[];
}

const keyOf = (id: string | undefined, name = '') => (id === undefined ? `name ${name}` : `id ${id}`);

/** Pairs each tool call with its answer in a later request. */
export class ToolRegistry {
  readonly #pending = new Set<KnownCall>();
  readonly #ended = new Set<KnownCall>();
  readonly #lists = new KeyedLists<KnownCall>();
  #serial = 0;

  /** `carrier` is the scope of the response that holds the call. An earlier turn can have decided on it. */
  add(call: ToolCall, carrier: ToolScope, askedAt: number): ToolSpan {
    const scope = call.plannedIn === undefined ? carrier : this.#scopeOfPlan(call.plannedIn, carrier);
    const known = this.#describe(call, scope, carrier.turn);
    const kept = judgeCall(call, scope.settings);
    kept.afterFetch = carrier.turn.afterFetch;
    // The next request can be traced to either turn.
    if (kept.bringsContent || kept.afterFetch) scope.turn.hasFetch = carrier.turn.hasFetch = true;
    // The rest of the response is written with the result of a server's tool at hand.
    if (kept.bringsContent && call.remote) carrier.turn.afterFetch = true;
    const span = (known.span = new ToolSpan(kept, scope, askedAt, this.#retire.bind(this, known)));
    scope.turn.openCalls++;
    if (!call.remote) carrier.turn.argumentsPrint += known.argumentsPrint;
    const keys: unknown[] = [...new Set([keyOf(call.id, call.name), keyOf(undefined, call.name)])];
    // The middle of a long list is out of sight, so a call that can end up there is listed under its hints too.
    if (keys.some((key) => this.#lists.sizeOf(key) >= WEIGHED))
      keys.push(scope.turn, known.argumentsPrint, ...hintsOfTurn(scope.turn));
    known.unlist = keys.map((key) => this.#lists.add(key, known));
    this.#pending.add(known);
    for (const evicted of evictOldest(this.#pending)) evicted.span?.abandon();
    return span;
  }

  /** A plan has no span. It is remembered so that the calls that come from it find its turn. */
  addPlan(plan: ToolCall, scope: ToolScope): void {
    this.#remember(this.#describe(plan, scope));
  }

  /** The call that the app, or another tracer in the trace `traceId`, is about to run. It may be one of `turn`'s. */
  find(call: ToolCall, traceId?: string, turn?: TurnTrail): KnownCall | undefined {
    const print = call.input === undefined ? undefined : fingerprint(call.input);
    return best(
      this.#candidates(
        call.id,
        () => call.name,
        () => [turn, traceId, print],
      ),
      ({ scope, argumentsPrint, span }) =>
        8 * Number(scope.turn === turn) +
        4 * Number(traceId !== undefined && scope.turn.loop?.traceId === traceId) +
        2 * Number(argumentsPrint === print) +
        Number(span?.isMeasured === false),
    );
  }

  /** The turn that a request continues, if it continues one. */
  turnContinuedBy(request: FollowUp): TurnTrail | undefined {
    const { history, continuationToken: id } = request;
    const resumed = id === undefined ? history.pausedCalls : [{ id, name: '' }];
    const paused = resumed.map(({ id, name }) => ({ callId: id, name, content: undefined }));
    for (const result of [...history.results, ...paused]) {
      const known = this.#answeredBy(result, request);
      if (known) return known.scope.turn;
    }
    return undefined;
  }

  /** Ends the calls that a request answers. `turn` is the one that it continues. */
  endAnswered(request: FollowUp, turn: TurnTrail): void {
    const { history } = request;
    for (const result of history.results) this.#answeredBy(result, request, turn)?.span?.answered(result);
    if (turn.openCalls === 0) return;
    for (const result of history.resultsBeforeTail(turn.historyLength)) {
      const known = this.find({ id: result.callId, name: result.name ?? '' }, undefined, turn);
      if (known?.scope.turn === turn) known.span?.answered(result);
    }
  }

  #describe({ id, name, input }: ToolCall, scope: ToolScope, carrier = scope.turn): KnownCall {
    const [serial, argumentsPrint] = [this.#serial++, fingerprint(input)];
    return { id, name, argumentsPrint, scope, carrier, serial, span: undefined, unlist: [] };
  }

  #scopeOfPlan(id: string, carrier: ToolScope): ToolScope {
    const { turn } = carrier;
    const plan = this.find({ id, name: '' }, turn.loop?.traceId, turn);
    return plan?.scope ?? { ...carrier, turn: { ...turn, asking: unseenTurn() } };
  }

  #answeredBy(result: ToolResult, request: FollowUp, likeliest?: TurnTrail): KnownCall | undefined {
    const candidates = this.#candidates(
      result.callId,
      () => request.history.toolNameOf(result),
      () => [likeliest, ...hintsOfFollowUp(request)],
    ).filter(({ scope }) => scope.turn.client?.name === request.client?.name);
    return best(candidates, ({ scope, carrier }) =>
      scope.turn === likeliest ? Infinity : fitOf(carrier, request),
    );
  }

  /** A client makes up an id for a call that had none, or leaves out the id that it had. */
  #candidates(id: string | undefined, nameOf: () => string | undefined, hints: () => unknown[]): KnownCall[] {
    const lists = this.#lists;
    const byId = id !== undefined && lists.sizeOf(keyOf(id)) + lists.sizeOf(`ended ${keyOf(id)}`) > 0;
    const name = byId ? undefined : nameOf();
    const key = keyOf(byId ? id : undefined, name);
    const keys = [key, `ended ${key}`, ...(lists.sizeOf(key) > 2 * WEIGHED ? hints() : [])];
    return [...new Set(keys.flatMap((each) => lists.ends(each, WEIGHED)))]
      .filter((known) => (byId ? known.id === id : known.name === name && (!id || !known.id)))
      .sort((left, right) => left.serial - right.serial);
  }

  #retire(known: KnownCall): void {
    known.span = undefined;
    known.scope.turn.openCalls--;
    this.#pending.delete(known);
    this.#remember(known);
  }

  #remember(known: KnownCall): void {
    for (const unlist of known.unlist) unlist();
    known.unlist = [this.#lists.add(`ended ${keyOf(known.id, known.name)}`, known)];
    this.#ended.add(known);
    for (const old of evictOldest(this.#ended)) for (const unlist of old.unlist) unlist();
  }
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

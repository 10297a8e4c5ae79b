import { ATTR, type JudgedCall, type SpanRecord, type ToolOutcome } from '@thinkspan/core';

/** What this needs to know of a call in its place. */
interface PlacedCall {
  call: JudgedCall;
  turn: { key: string; run: { traceId: string; spanId: string } };
  parentKey?: string;
  askedAt: number;
}

/** Where a call stands in its prompt. It holds none of the call's content. */
interface Step {
  runId: string;
  turnKey: string;
  scriptKey: string | undefined;
  askedAt: number;
}

interface Fetch extends Step {
  /** The vendor ran it, so the rest of the same response was written with its result at hand. */
  isRemote: boolean;
  answeredAt?: number;
  wasDenied?: boolean;
}

function stepOf({ turn, parentKey, askedAt }: PlacedCall): Step {
  return { runId: turn.run.spanId, turnKey: turn.key, scriptKey: parentKey, askedAt };
}

/**
 * Tells which calls of a session came after one of the same prompt brought content in. One agent's
 * calls go by their order in its log. Two agents' logs have no common order, so those go by time.
 */
export class Fetches {
  readonly #byTrace = new Map<string, Fetch[]>();
  readonly #byCall = new WeakMap<PlacedCall, Fetch>();
  readonly #unmarked = new WeakMap<SpanRecord, Step>();

  asked(placed: PlacedCall): void {
    const { call, turn } = placed;
    const step = stepOf(placed);
    const earlier = this.#byTrace.get(turn.run.traceId) ?? [];
    call.afterFetch = earlier.some((fetch) => precedesInLog(fetch, step));
    if (!call.bringsContent) return;
    const fetch = { ...step, isRemote: call.remote === true };
    earlier.push(fetch);
    this.#byTrace.set(turn.run.traceId, earlier);
    this.#byCall.set(placed, fetch);
  }

  answered(placed: PlacedCall, outcome: ToolOutcome, at: number): void {
    const fetch = this.#byCall.get(placed);
    if (!fetch) return;
    fetch.answeredAt = at;
    fetch.wasDenied = outcome === 'denied';
  }

  emitted(placed: PlacedCall, span: SpanRecord): void {
    if (placed.call.afterFetch) return;
    this.#unmarked.set(span, stepOf(placed));
    this.review(span);
  }

  /** Whether a fetch in another agent's log could still mark this span. */
  mayMark(span: SpanRecord): boolean {
    return this.#unmarked.has(span);
  }

  /** Marks a call's span if, of the logs as far as they are read, another agent's has an earlier fetch. */
  review(span: SpanRecord): void {
    const step = this.#unmarked.get(span);
    if (!step || !this.#byTrace.get(span.traceId)?.some((fetch) => precedesInTime(fetch, step))) return;
    span.attributes[ATTR.TOOL_AFTER_FETCH] = true;
    this.#unmarked.delete(span);
  }
}

function precedesInLog(fetch: Fetch, step: Step): boolean {
  if (fetch.runId !== step.runId || fetch.wasDenied) return false;
  // A script's step is logged when it ends, which can be long after it began.
  if (step.scriptKey !== undefined && fetch.askedAt > step.askedAt) return false;
  const isSameScript = step.scriptKey !== undefined && step.scriptKey === fetch.scriptKey;
  return fetch.turnKey !== step.turnKey || fetch.isRemote || isSameScript;
}

function precedesInTime({ runId, wasDenied, answeredAt = Infinity }: Fetch, step: Step): boolean {
  return runId !== step.runId && !wasDenied && answeredAt <= step.askedAt;
}

import type { ToolCall, ToolOutcome } from '@thinkspan/core';
import { asName, asObject, asString, type JsonObject } from '@thinkspan/helpers';
import type { PlacedCall, PlacedTurn, ThreadSpans } from '../engine/thread-spans.js';
import { deniedCall, readExecution, type Execution } from './execution.js';
import { denialOfScript, outcomeOf, runningCellOf } from './outcome.js';

interface Script {
  placed: PlacedCall;
  source: string;
  /** The commands that it has run, with `undefined` for each other call. */
  ran: unknown[];
  hasDeniedCall?: boolean;
  /** The result that it gave while still running. A later `wait` for its cell brings its end. */
  yielded?: { cell: string; output: unknown; at: number };
}

/** A command can outlive its script, so some scripts are kept after they end. */
const MAX_SCRIPTS = 64;

/** Gives each call its outcome, and each `exec` script the calls that it made. */
export class Calls {
  readonly #spans: ThreadSpans;
  readonly #scripts: Script[] = [];
  readonly #recorded = new WeakMap<PlacedCall, ToolOutcome | undefined>();
  readonly #awaitedCells = new WeakMap<PlacedCall, string>();

  constructor(spans: ThreadSpans) {
    this.#spans = spans;
  }

  add(turn: PlacedTurn, call: ToolCall, at: number): PlacedCall {
    const placed = this.#spans.addCall(turn, call, at);
    if (placed.call.name === 'wait') this.#awaitedCells.set(placed, String(asObject(call.input).cell_id));
    if (placed.call.name === 'exec') {
      this.#scripts.push({ placed, source: asString(call.input) ?? '', ran: [] });
      if (this.#scripts.length > MAX_SCRIPTS) this.#stopWaitingFor(this.#scripts.splice(0, 1));
    }
    return placed;
  }

  readEvent(event: JsonObject, at: number): void {
    const execution = readExecution(event);
    if (!execution) return;
    const { call, outcome, output, startedAt = at } = execution;
    const direct = call.id === undefined ? undefined : this.#spans.pairing.oldest(call.id);
    if (direct) this.#recorded.set(direct, outcome);
    const script = !direct && call.id?.startsWith('exec-') && this.#scriptOf(execution, startedAt);
    if (!script) return;
    if (outcome !== 'denied') script.ran.push(asObject(call.input).cmd);
    // Versions without items leave out a script's commands, so there the script must stand for all that it did.
    if (event.type !== 'item_completed') return;
    if (outcome === 'denied') script.hasDeniedCall = true;
    const nested = this.#spans.addNestedCall(script.placed, call, startedAt);
    this.#spans.answer(nested, outcome ?? 'unanswered', output, at);
  }

  readResult({ call_id: id, output }: JsonObject, at: number): void {
    const call = this.#spans.pairing.oldest(asName(id));
    if (!call) return;
    call.turn.run.extendTo();
    const awaitedCell = this.#awaitedCells.get(call);
    const script = this.#scripts.findLast(
      ({ placed, yielded }) => placed === call || (yielded && yielded.cell === awaitedCell),
    );
    const cell = runningCellOf(output);
    if (script && cell !== undefined) script.yielded = { cell, output, at };
    else if (script) this.#endScript(script, output, at);
    if (script?.placed !== call)
      this.#spans.answer(call, this.#recorded.get(call) ?? outcomeOf(call.call.name, output), output, at);
  }

  /** The work on a prompt is over, so no `wait` will bring the end of a script. */
  rest(): void {
    this.#stopWaitingFor(this.#scripts);
  }

  #stopWaitingFor(scripts: Script[]): void {
    for (const { placed, yielded } of scripts)
      if (yielded) this.#spans.answer(placed, 'ok', yielded.output, yielded.at);
  }

  /** The log does not name a call's script. Of those that had begun, it is one that still runs, or else the last. */
  #scriptOf({ mention }: Execution, startedAt: number): Script | undefined {
    const begun = this.#scripts.filter(({ placed }) => placed.askedAt <= startedAt);
    const candidates = begun.length > 0 ? begun : this.#scripts;
    const running = candidates.filter(({ placed }) => (placed.answeredAt ?? Infinity) > startedAt);
    return (
      running.find(({ source }) => source.includes(mention)) ??
      running.find(({ yielded }) => !yielded) ??
      running.at(-1) ??
      candidates.at(-1)
    );
  }

  #endScript(script: Script, output: unknown, at: number): void {
    const { placed, source, ran } = script;
    if (placed.result) return;
    const denial = denialOfScript(output);
    // Where nothing that ran has a span, the denied call must not take the script's place as an action.
    if (denial !== undefined && !script.hasDeniedCall && (placed.nestedCalls || ran.length === 0))
      this.#spans.answer(
        this.#spans.addNestedCall(placed, deniedCall(denial, source, ran), at),
        'denied',
        denial,
        at,
      );
    const isDenied = denial !== undefined && ran.length === 0;
    this.#spans.answer(placed, isDenied ? 'denied' : outcomeOf('exec', output), output, at);
  }
}

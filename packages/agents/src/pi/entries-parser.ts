import { asCount, asName, asObject, asString, asText, type JsonObject } from '@thinkspan/helpers';
import type { FileParser } from '../agent.js';
import { projectName } from '../engine/project.js';
import { providerNamed } from '../engine/providers.js';
import { spanIdOf } from '../engine/run.js';
import type { Attempt } from '../engine/span-facts.js';
import type { PlacedCall, ThreadSpans } from '../engine/thread-spans.js';
import { timeOf } from '../engine/timing.js';
import { callsOf, outcomeOf, stepsOf, textOf } from './calls.js';
import { neverBegan, readResponse } from './response.js';
import { SCRIPT_TOOL } from './tools.js';

/** An error is logged only as its message, which is free text. Each API's has the status near its start. */
const HTTP_STATUS = /^(?:.{0,60}?(?:\(|"code": ?))?([45]\d\d)\b/;

/** Reads entries in the order in which they were written, so the work on a branch that was left counts too. */
export class EntriesParser implements FileParser {
  lastAt: number | undefined;
  isBusy = false;

  readonly #spans: ThreadSpans;
  #effort: string | undefined;
  #count = 0;
  /** A fork begins with copies, which are older than its header. Once its own work begins, only a clock can be. */
  #copiesBefore = 0;

  constructor(spans: ThreadSpans) {
    this.#spans = spans;
  }

  read(entry: JsonObject): void {
    const at = timeOf(entry.timestamp) ?? this.lastAt ?? 0;
    this.lastAt = Math.max(this.lastAt ?? at, at);
    this.#count++;
    if (entry.type === 'session') this.#readHeader(entry, at);
    // Older messages do not have their own level, and a fork goes on with the one that it copied.
    if (entry.type === 'session' || entry.type === 'thinking_level_change')
      this.#effort = asName(entry.thinkingLevel);
    if (at < this.#copiesBefore) return;

    // An id is short, and unique only in its file. With its time, it is the same in every copy of the entry.
    const id = asName(entry.id) ?? `${this.#spans.origin.sessionId ?? ''} ${String(this.#count)}`;
    const key = `pi ${id} ${String(at)}`;
    if (entry.type === 'message') this.#readMessage(asObject(entry.message), key, at);
    if (entry.type === 'compaction')
      this.#spans.compacted(key, at, { tokensBefore: asCount(entry.tokensBefore) });
  }

  rest(): void {
    this.#spans.rest();
    this.isBusy = false;
  }

  finish(): void {
    this.#spans.finish();
    this.isBusy = false;
  }

  #readHeader({ cwd, parentSession, branchedFrom }: JsonObject, at: number): void {
    const folder = asText(cwd);
    this.#spans.context.project ??= folder && projectName(folder);
    if (parentSession ?? branchedFrom) this.#copiesBefore = at;
  }

  #readMessage(message: JsonObject, key: string, at: number): void {
    this.#copiesBefore = 0;
    if (message.role === 'assistant') this.#readResponse(message, key, at);
    else if (message.role === 'toolResult') this.#readResult(message, at);
    else if (message.role === 'user') {
      this.isBusy = true;
      this.#spans.prompts.prompted(key, at, textOf(message));
    }
  }

  #readResponse(message: JsonObject, key: string, at: number): void {
    const spans = this.#spans;
    const requestedAt = asCount(message.timestamp);
    const attempt: Attempt = {
      start: requestedAt ?? at,
      measured: requestedAt !== undefined,
      model: asName(message.model),
      provider: providerNamed(asName(message.provider)),
      effort: asName(message.thinkingLevel) ?? this.#effort,
    };
    const calls = callsOf(message);
    if (!neverBegan(message)) {
      const turn = spans.startTurn(key, attempt.start, { attempt });
      const { record, content } = readResponse(message, spans.context.settings);
      record.id ??= `pi-${spanIdOf(key)}`;
      turn.run.extendTo();
      for (const call of calls) spans.addCall(turn, call, at);
      spans.endTurn(turn, record, at, content);
    } else if (message.stopReason === 'error') {
      const status = HTTP_STATUS.exec(asString(message.errorMessage) ?? '')?.[1];
      spans.fail(key, attempt, status ?? '_OTHER', at);
    }
    // After an error pi may try again, and only its hook says that it will not.
    if (message.stopReason === 'error') this.isBusy = false;
    else if (message.stopReason === 'aborted' || calls.length === 0) this.rest();
    else this.isBusy = true;
  }

  #readResult(result: JsonObject, at: number): void {
    const placed = this.#spans.pairing.latest(asName(result.toolCallId));
    if (!placed) return;
    placed.turn.run.extendTo();
    const durationMs = asCount(result.durationMs);
    // The results of calls that run side by side are logged when the last has ended.
    if (durationMs !== undefined && placed.turn.calls === 1)
      placed.startedAt = Math.max(placed.askedAt, at - durationMs);
    this.#readSteps(placed, result, at);
    this.#spans.answer(placed, outcomeOf(result), textOf(result), at);
  }

  /** When a step began is not logged, so each is placed at the start of its script. */
  #readSteps(script: PlacedCall, result: JsonObject, at: number): void {
    const start = script.startedAt ?? script.askedAt;
    for (const { call, outcome, durationMs = 0 } of stepsOf(result)) {
      const step = this.#spans.addNestedCall(script, call, start);
      this.#spans.answer(step, outcome, undefined, Math.min(at, start + durationMs));
    }
    // An extension's tool can call others too. It can also act by itself, so it still counts as an action.
    if (script.call.name !== SCRIPT_TOOL) script.nestedCalls = undefined;
  }
}

import { asCount, asName, asObject, type JsonObject } from '@thinkspan/helpers';
import type { FileParser } from '../agent.js';
import { projectName } from '../engine/project.js';
import { providerNamed } from '../engine/providers.js';
import type { PlacedTurn, ThreadSpans } from '../engine/thread-spans.js';
import { callsOf } from './calls.js';
import { ABORTED, type Message, type Reply, type Step } from './messages.js';
import { hasUsage, readResponse } from './response.js';
import type { LogRecord } from './session-log.js';

/** It is the same before and after an upgrade. */
const keyOf = ({ id }: Message, step = 0) => `opencode-${id}${step > 0 ? `-${String(step)}` : ''}`;
const callKeyOf = (turnKey: string, index: number) => `tool ${turnKey} ${String(index)}`;

/** A reply gets its usage only once its calls have run, so its spans are made together. */
export class MessagesParser implements FileParser {
  lastAt: number | undefined;
  isBusy = false;

  readonly #spans: ThreadSpans;
  /** The latest form of the message that can still change. */
  #open: Message | undefined;

  constructor(spans: ThreadSpans) {
    this.#spans = spans;
  }

  read(record: JsonObject): void {
    const { session, message, activeAt = 0 } = record as LogRecord;
    const sessionId = this.#spans.agent.parent?.sessionId ?? session.parentId ?? session.id;
    this.#spans.origin = { sessionId, version: session.version };
    this.#spans.context.project ??= session.directory && projectName(session.directory);
    // 1.x touches a prompt again after the work on it, to add a summary.
    this.lastAt = Math.max(
      this.lastAt ?? 0,
      activeAt,
      message.kind === 'reply' ? message.changedAt : message.at,
    );
    if (this.#open?.id !== message.id) this.#close();
    this.#open = message;
    if (message.kind === 'reply' || message.kind === 'prompt') this.isBusy = true;
    if (message.kind === 'reply') this.#linkSubagents(message);
    if (message.isDone) this.#close();
  }

  rest(): void {
    // A subagent's hook says the same while the call that started it is still open.
    if (this.#open) return;
    this.#spans.rest();
    this.isBusy = false;
  }

  finish(): void {
    this.#close();
    this.#spans.finish();
    this.isBusy = false;
  }

  #close(): void {
    const [message, spans] = [this.#open, this.#spans];
    if (!message) return;
    this.#open = undefined;
    if (message.kind === 'prompt') spans.prompts.prompted(keyOf(message), message.at, message.text);
    if (message.kind === 'compaction') spans.compacted(keyOf(message), message.at, message);
    if (message.kind === 'reply') {
      let start = message.at;
      for (const [index, step] of message.steps.entries())
        start = this.#readStep(message, step, keyOf(message, index), start);
    }
    if (message.kind === 'idle' || (message.kind === 'reply' && message.endsPrompt)) this.rest();
  }

  /** A subagent's spans need not wait for its call's. */
  #linkSubagents(reply: Reply): void {
    for (const [stepIndex, step] of reply.steps.entries())
      for (const [index, { subagent: id, call }] of callsOf(step).entries()) {
        if (!id || this.#spans.context.subagents.has(id)) continue;
        const turn = this.#spans.placeTurn(keyOf(reply, stepIndex), reply.at);
        const { subagent_type: older, agent: newer } = asObject(call.input);
        const placed = { key: callKeyOf(turn.key, index), origin: turn.origin, turn };
        this.#spans.linkSubagent(id, placed, asName(older ?? newer));
      }
  }

  /** Returns when it ended, with its calls. */
  #readStep(reply: Reply, step: Step, key: string, start: number): number {
    const spans = this.#spans;
    const effort = reply.variant === 'default' ? undefined : reply.variant;
    const attempt = { start, model: reply.model, provider: providerNamed(reply.provider), effort };
    const ends = step.parts.map(
      ({ time, state }) => asObject(time).end ?? asObject(asObject(state).time).start,
    );
    const times = ends.flatMap((at) => asCount(at) ?? []);
    const isLast = step === reply.steps.at(-1);
    const end =
      reply.streamedAt ?? (times.length > 0 || !isLast ? Math.max(start, ...times) : reply.changedAt);
    if (step.error !== undefined && step.parts.length === 0 && !hasUsage(step)) {
      if (step.error !== ABORTED) spans.fail(key, attempt, step.error, end);
      return end;
    }
    const turn = spans.startTurn(key, start, { attempt });
    const answeredAt = this.#readCalls(step, turn, end);
    const { record, content } = readResponse(reply, step, spans.context.settings, spans.origin.version);
    spans.endTurn(turn, { ...record, id: reply.responseId ?? key }, end, content);
    return answeredAt;
  }

  #readCalls(step: Step, turn: PlacedTurn, end: number): number {
    const spans = this.#spans;
    let last = end;
    for (const [index, stored] of callsOf(step).entries()) {
      const { call, outcome, result, askedAt = end, answeredAt = askedAt, nested } = stored;
      const placed = spans.addCall(turn, call, askedAt, { key: callKeyOf(turn.key, index) });
      for (const each of nested) {
        const inner = spans.addNestedCall(placed, each.call, askedAt);
        if (each.outcome) spans.answer(inner, each.outcome, undefined, answeredAt);
      }
      if (outcome) spans.answer(placed, outcome, result, answeredAt);
      last = Math.max(last, answeredAt);
    }
    return last;
  }
}

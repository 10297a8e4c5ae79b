import { asCount, asName, asObject, asString, type JsonObject } from '@thinkspan/helpers';
import { spanIdOf, type Actor, type SessionContext } from '../engine/run.js';
import { ThreadSpans, type PlacedTurn } from '../engine/thread-spans.js';
import { approverOf, callsOf, hostedCallsOf, isPrompt, outcomeOf } from './events.js';
import { isSameResponse, providerOf, readResponse } from './response.js';

/** Nothing marks a response's last message, but none comes after one of these. */
const ENDS_RESPONSE =
  /^(assistant\.turn_|tool\.execution_|user\.message|abort|subagent\.(completed|failed)|session\.(error|shutdown|resume))/;

/** The events of the main agent, or of one subagent. */
export class Thread {
  readonly spans: ThreadSpans;
  isBusy = false;

  /** By response id. It is logged before the response, and for calls of the model that are no turn. */
  readonly #usage = new Map<unknown, JsonObject>();
  #open: { turn: PlacedTurn; messages: [JsonObject, ...JsonObject[]]; at: number } | undefined;
  #model: string | undefined;
  #effort: string | undefined;
  #provider: string | undefined;
  /** When the model was last given something to answer. */
  #inputAt: number | undefined;
  /** The work on the prompt ends with this step. */
  #isDone = false;

  constructor(agent: Actor, context: SessionContext) {
    this.spans = new ThreadSpans(agent, context);
  }

  read(event: JsonObject, type: string, key: string, at: number): void {
    const data = asObject(event.data);
    // Older logs name a response's model only in the results of its calls, so it waits for the first.
    if (type === 'tool.execution_complete') this.#model = asName(data.model) ?? this.#model;
    const awaitsModel = type === 'tool.execution_start' && !this.#open?.messages[0].model;
    if (ENDS_RESPONSE.test(type) && !awaitsModel) this.#endResponse();
    switch (type) {
      case 'session.start':
      case 'session.resume':
      case 'session.model_change':
      case 'subagent.configured':
        this.#model = asName(data.selectedModel ?? data.newModel ?? data.model);
        this.#effort = asName(data.reasoningEffort);
        break;
      case 'session.auto_mode_resolved':
      case 'subagent.started':
        this.#model = asName(data.chosenModel ?? data.model) ?? this.#model;
        break;
      case 'user.message':
      case 'assistant.turn_start':
        this.#inputAt = at;
        this.isBusy = true;
        this.#isDone = false;
        if (isPrompt(event)) this.spans.prompts.prompted(key, at, asString(data.content) ?? '');
        break;
      case 'session.usage_record':
        this.#usage.set(asObject(data.usage).apiCallId, asObject(data.usage));
        break;
      case 'assistant.message':
        this.#readMessage(data, key, at);
        break;
      case 'permission.completed':
      case 'tool.execution_complete':
        this.#readProgress(type, data, at);
        break;
      case 'session.compaction_complete':
        if (data.success === false) break;
        this.spans.compacted(key, at, {
          trigger: data.trigger === 'manual' ? 'manual' : asName(data.trigger) && 'auto',
          tokensBefore: asCount(data.preCompactionTokens),
          durationMs: asCount(asObject(data.compactionTokensUsed).duration),
        });
        break;
      case 'session.task_complete':
        this.#isDone = data.success !== false;
        break;
      case 'assistant.turn_end':
        if (this.#isDone) this.#rest();
        break;
      case 'session.error':
        if (this.isBusy) this.#fail(data, key, at);
        break;
      case 'abort':
      case 'subagent.completed':
      case 'subagent.failed':
        this.#rest();
    }
  }

  finish(): void {
    this.#endResponse();
    this.spans.finish();
    this.isBusy = false;
  }

  #rest(): void {
    this.spans.rest();
    this.isBusy = false;
  }

  #fail({ statusCode, errorType }: JsonObject, key: string, at: number): void {
    const start = this.#inputAt ?? at;
    const attempt = { start, model: this.#model, effort: this.#effort, provider: this.#provider };
    const kind = asCount(statusCode)?.toString() ?? asName(errorType) ?? '_OTHER';
    this.spans.fail(key, attempt, kind, at);
    this.#rest();
  }

  #readMessage(message: JsonObject, key: string, at: number): void {
    if (this.#open && isSameResponse(this.#open.messages[0], message)) this.#open.messages.push(message);
    else {
      this.#endResponse();
      this.#open = { turn: this.spans.startTurn(key, this.#inputAt ?? at), messages: [message], at };
    }
    const { turn } = this.#open;
    this.#open.at = this.#inputAt = at;
    this.isBusy = true;
    turn.run.extendTo();
    for (const { call, outcome } of hostedCallsOf(message))
      this.spans.answer(this.spans.addCall(turn, call, at), outcome, undefined, at);
    for (const call of callsOf(message)) this.spans.addCall(turn, call, at);
  }

  #readProgress(type: string, data: JsonObject, at: number): void {
    // A command that the user ran has a result and no call.
    const placed = this.spans.pairing.latest(asName(data.toolCallId));
    if (!placed) return;
    placed.turn.run.extendTo();
    if (type === 'permission.completed') placed.call.approval = approverOf(data);
    else {
      const content = asObject(data.result).content ?? asObject(data.error).message;
      this.spans.answer(placed, outcomeOf(placed.call.name, data), content, at);
      this.#inputAt = at;
    }
  }

  #endResponse(): void {
    if (!this.#open) return;
    const { turn, messages, at } = this.#open;
    const [first] = messages;
    const usage = this.#usage.get(first.apiCallId);
    this.#usage.delete(first.apiCallId);
    this.#open = undefined;
    this.#isDone = messages.flatMap(callsOf).length === 0;
    const model = asName(first.model ?? usage?.model) ?? this.#model;
    turn.attempt.provider = this.#provider = providerOf(first, usage);
    turn.attempt.effort = usage ? asName(usage.reasoningEffort) : this.#effort;
    const { record, content } = readResponse(messages, usage, model, this.spans.context.settings);
    record.id ??= `copilot-${spanIdOf(turn.key)}`;
    this.spans.endTurn(turn, record, at, content);
  }
}

import { namesLanguageModel } from '@thinkspan/core';
import {
  asCount,
  asName,
  asObject,
  asString,
  isObject,
  sumCounts,
  type JsonObject,
} from '@thinkspan/helpers';
import { dropUnbilledSignatures } from '../gemini/unbilled.js';
import type { Part, ToolResult } from '../shared/message.js';
import { ReasoningText } from '../shared/reasoning-text.js';
import { ResponseReader, type Tokens } from '../shared/response-reader.js';
import { OpenCall } from '../shared/turn-builder.js';
import { newSteps, readParts } from './steps.js';

type OpenStep = ReasoningText | OpenCall | ToolResult;

export class InteractionsReader extends ResponseReader {
  protected override readonly traits = { mayOmitReasoning: true };
  readonly #open = new Map<unknown, OpenStep>();
  /** A stream that is resumed repeats the events that came after the last one that the app took. */
  readonly #eventIds = new Set<unknown>();

  protected readTokens(usage: JsonObject): Tokens {
    return {
      input: sumCounts(usage.total_input_tokens, usage.total_tool_use_tokens),
      output: sumCounts(usage.total_output_tokens, usage.total_thought_tokens),
      cacheRead: asCount(usage.total_cached_tokens),
      reasoning: asCount(usage.total_thought_tokens),
    };
  }

  protected readBody(body: unknown): void {
    const interaction = asObject(body);
    // Earlier versions of the API call the steps outputs.
    const { status, object, error, outputs, steps = outputs } = interaction;
    if (error) this.fail(error);
    if (object !== 'interaction' && !(typeof status === 'string' && (interaction.model ?? interaction.agent)))
      return;
    this.identify(interaction.id, interaction.model);
    this.isUnmistakable = namesLanguageModel(asName(interaction.agent));
    if (status === 'in_progress' || status === 'queued') {
      this.inBackground = true;
      return;
    }
    const added = newSteps(this.objects(steps), Boolean(interaction.agent) || !interaction.model);
    const answered = new Set(added.map(({ type, call_id: id }) => type === 'function_result' && asName(id)));
    for (const step of added) {
      const open = this.#startStep(step);
      if (open instanceof OpenCall && answered.has(open.call.id)) open.call.remote = true;
      this.#stopStep(open);
    }
    this.malformed ||= steps === undefined && status === 'completed';
    this.#readEnd(interaction);
  }

  protected readEvent(event: JsonObject): void {
    const interaction = asObject(event.interaction);
    const eventId = this.options.background && asName(event.event_id);
    if (eventId && this.#eventIds.has(eventId)) return;
    if (eventId) this.#eventIds.add(eventId);
    switch (event.event_type) {
      case 'step.delta':
        this.#extendStep(event.index, asObject(event.delta));
        break;
      case 'interaction.created':
        if (this.recognized) this.restart();
        this.#open.clear();
        this.inBackground ||= this.options.background === true;
        this.identify(interaction.id, interaction.model);
        break;
      case 'step.start':
        for (const step of this.objects([event.step])) {
          const open = this.#startStep(step);
          if (open) this.#open.set(event.index, open);
        }
        break;
      case 'step.stop':
        this.#stopStep(this.#open.get(event.index));
        this.#open.delete(event.index);
        break;
      case 'interaction.completed':
        this.identify(interaction.id, interaction.model);
        this.#readEnd(interaction);
        break;
      case 'error':
        this.fail(event.error);
    }
  }

  #readEnd({ status, usage, error, continuation_token: token }: JsonObject): void {
    this.built.addContinuation(token);
    this.built.mergeUsage(usage);
    this.whole = this.done = true;
    if (status === 'failed') this.fail(error);
    else this.stop(status, 'incomplete');
    if (status === 'cancelled') this.built.incomplete = true;
    if (isObject(usage) && usage.total_input_tokens && !usage.total_thought_tokens)
      dropUnbilledSignatures(this.built);
  }

  #startStep(step: JsonObject): OpenStep | undefined {
    const parts = readParts(step);
    const [first] = parts;
    this.malformed ||= typeof step.type !== 'string';
    if (first?.type === 'reasoning') return this.#startThought().append(first.text).sign(first.signature);
    if (first?.type === 'call') return new OpenCall(first.call);
    if (first?.type === 'result') return first.result;
    this.#addAll(step.type === 'model_output' && !step.content ? [] : parts);
    return undefined;
  }

  #extendStep(index: unknown, delta: JsonObject): void {
    const open = this.#open.get(index);
    if (asString(delta.type)?.startsWith('thought')) {
      const thought = open instanceof ReasoningText ? open : this.#startThought();
      if (!open) this.#open.set(index, thought);
      thought.append(asObject(delta.content).text).sign(delta.signature);
    } else if (open instanceof OpenCall) {
      if (isObject(delta.arguments)) open.call.input = delta.arguments;
      else open.append(delta.arguments);
    } else if (open && !(open instanceof ReasoningText)) {
      if (delta.is_error === true) open.failed = true;
      open.content = delta.result ?? open.content;
    } else {
      this.built.addText(delta.text);
    }
  }

  #stopStep(open: OpenStep | undefined): void {
    if (open instanceof OpenCall) this.built.closeCall(open);
    else if (open instanceof ReasoningText) open.open = false;
    else if (open) this.built.addResult(open);
  }

  #startThought(): ReasoningText {
    return Object.assign(this.built.startReasoning(), { isSummary: true, open: true });
  }

  #addAll(parts: Part[]): void {
    for (const part of parts) this.built.add(part);
  }
}

import { asArray, asName, asObject, type JsonObject } from '@thinkspan/helpers';
import type { ReasoningText } from '../shared/reasoning-text.js';
import { ResponseReader } from '../shared/response-reader.js';
import { OpenCall } from '../shared/turn-builder.js';
import { fillReasoning, isReasoning, LIMIT_REASONS, readPart, readToolCall } from './blocks.js';
import { readTokens } from './usage.js';

interface OpenBlock {
  reasoning?: ReasoningText;
  call?: OpenCall;
}

export class MessagesReader extends ResponseReader {
  protected override readonly traits = { declaresTitles: true };
  readonly #open = new Map<unknown, OpenBlock>();
  /** The response is of a kind that leaves an unfinished block out of its content. */
  #reportsUnfinished = false;
  #endsUnfinished = false;

  protected readTokens = readTokens;

  protected readBody(body: unknown): void {
    const message = asObject(body);
    if (message.type === 'error') this.fail(message.error);
    if (!Array.isArray(message.content)) return;
    this.isUnmistakable = message.type === 'message' && message.role === 'assistant';
    this.#startMessage(message);
    this.stop(message.stop_reason, ...LIMIT_REASONS);
    this.whole = true;
  }

  protected readEvent(event: JsonObject): void {
    switch (event.type) {
      case 'content_block_delta':
        this.#extendBlock(event.index, asObject(event.delta));
        break;
      case 'message_start':
        if (this.recognized) this.restart();
        this.#open.clear();
        this.#startMessage(asObject(event.message));
        break;
      case 'content_block_start':
        for (const block of this.objects([event.content_block]))
          this.#open.set(event.index, this.#startBlock(block));
        break;
      case 'content_block_stop':
        this.#stopBlock(this.#open.get(event.index), event.incomplete === true);
        this.#open.delete(event.index);
        break;
      case 'message_delta':
        this.#readTotals(event);
        this.stop(asObject(event.delta).stop_reason, ...LIMIT_REASONS);
        break;
      case 'message_stop':
        this.whole = this.done = true;
        break;
      case 'error':
        this.fail(event.error);
    }
  }

  protected override settle(): void {
    const { built } = this;
    const hasNothing = built.reasoning.length === 0 && !built.hasOtherOutput;
    // An unfinished block with no text to show is not listed at all.
    if (this.#reportsUnfinished && built.hitLimit && hasNothing)
      this.#stopBlock({ reasoning: built.startReasoning() }, true);
    built.incomplete ||= this.#endsUnfinished;
  }

  #startMessage(message: JsonObject): void {
    this.identify(message.id, message.model);
    this.#readTotals(message);
    for (const block of this.objects(message.content)) this.#stopBlock(this.#startBlock(block), false);
    this.#reportsUnfinished = Array.isArray(message.incomplete_content);
    for (const { type, thinking, text } of this.objects(message.incomplete_content)) {
      this.built.addText(text);
      const reasoning =
        type === 'incomplete_thinking' ? this.built.startReasoning().append(thinking) : undefined;
      this.#stopBlock({ reasoning }, true);
    }
  }

  #readTotals({ usage, input_transformations: transformations }: JsonObject): void {
    this.built.mergeUsage(usage);
    if (Array.isArray(transformations)) {
      const dropped = transformations.filter((entry) => asObject(entry).type === 'thinking_dropped');
      this.built.droppedBlocks = dropped.length;
      this.built.removals = dropped.map((entry) => {
        const place = /^messages\.(\d+)/.exec(asName(asObject(entry).path) ?? '')?.[1];
        return { entry: place === undefined ? undefined : Number(place) };
      });
    }
    // A fallback block can be absent, and then only this names the model that answered.
    const fallback = asArray(asObject(usage).iterations)
      .map(asObject)
      .findLast(({ type }) => type === 'fallback_message');
    if (fallback) this.#fallBackTo(fallback.model);
  }

  #startBlock(block: JsonObject): OpenBlock {
    if (isReasoning(block)) {
      this.malformed ||= typeof (block.thinking ?? '') !== 'string';
      return { reasoning: fillReasoning(this.#openReasoning(), block) };
    }
    const call = readToolCall(block);
    if (call) return { call: new OpenCall(call) };
    if (block.type === 'fallback') this.#switchModel(block);
    if (typeof block.type === 'string') this.built.add(readPart(block));
    else this.malformed = true;
    return {};
  }

  #extendBlock(index: unknown, delta: JsonObject): void {
    const block = this.#open.get(index);
    if (delta.thinking === undefined && delta.signature === undefined) {
      if (!block?.reasoning) this.built.hasOtherOutput = true;
      this.built.addText(delta.text);
      block?.call?.append(delta.partial_json);
      return;
    }
    // Some gateways send thinking inside a text block, or with no start of a block at all.
    const reasoning = block?.reasoning ?? this.#openReasoning();
    if (!block?.reasoning) this.#open.set(index, { ...block, reasoning });
    reasoning.append(this.text(delta.thinking)).sign(delta.signature);
  }

  #openReasoning(): ReasoningText {
    const reasoning = this.built.startReasoning();
    reasoning.open = true;
    return reasoning;
  }

  /** An unfinished tool call must not be run, and so is no call. */
  #stopBlock(block: OpenBlock | undefined, unfinished: boolean): void {
    this.#endsUnfinished = unfinished;
    if (block?.reasoning) Object.assign(block.reasoning, { open: false, abandoned: unfinished });
    if (block?.call && !unfinished) this.built.closeCall(block.call);
  }

  /** A fallback block hands the rest of the response to another model, and ends whatever was under way. */
  #switchModel({ from, to }: JsonObject): void {
    const { built } = this;
    for (const block of built.reasoning) block.model ??= asName(asObject(from).model);
    const last = built.reasoning.at(-1);
    if (last && !last.signature) last.abandoned = true;
    built.doubtfulCalls.length = 0;
    this.#fallBackTo(asObject(to).model);
  }

  #fallBackTo(model: unknown): void {
    this.built.fellBack = true;
    this.built.model = asName(model) ?? this.built.model;
  }
}

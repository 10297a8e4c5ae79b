import type { CutShort, ReasoningBlock, ReasoningRequest, ToolCall, TurnRecord } from '@thinkspan/core';
import { asArray, asObject, asString, hasText, parseJson, type JsonObject } from '@thinkspan/helpers';
import { readReasoningBlock, readToolCall, readToolResult, type ToolResult } from './blocks.js';
import { readReasoningTokens, readUsage } from './usage.js';

export interface ToolListener {
  toolCalled(call: ToolCall): void;
  toolAnswered(result: ToolResult): void;
}

interface OpenBlock {
  reasoning?: ReasoningBlock;
  /** Length of the thinking text so far, which counts only once some of it is not white space. */
  length: number;
  call?: ToolCall;
  /** The block as it would read unstreamed. It is built only when content is captured. */
  copy?: Record<string, unknown>;
  inputJson: string;
}

/** Reads a Messages API response, whole or as stream events, into a turn. */
export class ResponseReader {
  /** The response's blocks when content is captured. Otherwise text is counted and not kept. */
  readonly content: JsonObject[] | undefined;
  /** The response was seen to its end. */
  complete = false;

  readonly #tools: ToolListener;
  readonly #blocks: ReasoningBlock[] = [];
  readonly #open = new Map<unknown, OpenBlock>();
  readonly #usage: Record<string, unknown> = {};
  readonly #facts: Pick<TurnRecord, 'id' | 'model' | 'finishReason' | 'droppedBlocks' | 'hasOtherOutput'> =
    {};

  constructor(captureContent: boolean, tools: ToolListener) {
    this.content = captureContent ? [] : undefined;
    this.#tools = tools;
  }

  get finishReason(): string | undefined {
    return this.#facts.finishReason;
  }

  readMessage(message: JsonObject): void {
    this.#startMessage(message);
    this.#facts.finishReason = asString(message.stop_reason);
    this.complete = Array.isArray(message.content);
  }

  readEvent(event: JsonObject): void {
    switch (event.type) {
      case 'content_block_delta':
        this.#extendBlock(this.#open.get(event.index), asObject(event.delta));
        break;
      case 'message_start':
        this.#startMessage(asObject(event.message));
        break;
      case 'content_block_start':
        this.#open.set(event.index, this.#startBlock(asObject(event.content_block)));
        break;
      case 'content_block_stop':
        this.#stopBlock(this.#open.get(event.index));
        this.#open.delete(event.index);
        break;
      case 'message_delta':
        this.#readTotals(event);
        this.#facts.finishReason = asString(asObject(event.delta).stop_reason) ?? this.#facts.finishReason;
        break;
      case 'message_stop':
        this.complete = true;
        break;
    }
  }

  /** Each field is named, since a spread that more fields follow is slow on Node.js 20. */
  turn(request: ReasoningRequest, cutShort: CutShort | undefined): TurnRecord {
    const { id, model, finishReason, droppedBlocks, hasOtherOutput } = this.#facts;
    const usageIsFinal = this.complete || finishReason !== undefined;
    return {
      id,
      model,
      finishReason,
      droppedBlocks,
      hasOtherOutput,
      request,
      cutShort,
      blocks: this.#blocks,
      usage: readUsage(this.#usage),
      reasoningTokens: usageIsFinal ? readReasoningTokens(this.#usage) : undefined,
    };
  }

  #startMessage(message: JsonObject): void {
    this.#facts.id = asString(message.id);
    this.#facts.model = asString(message.model);
    this.#readTotals(message);
    for (const block of asArray(message.content)) this.#stopBlock(this.#startBlock(asObject(block)));
  }

  /** Totals cover the whole response, so a later one replaces an earlier one. */
  #readTotals({ usage, input_transformations: transformations }: JsonObject): void {
    for (const [name, value] of Object.entries(asObject(usage))) {
      if (value !== null) this.#usage[name] = value;
    }
    if (Array.isArray(transformations)) {
      const dropped = transformations.filter((entry) => asObject(entry).type === 'thinking_dropped');
      this.#facts.droppedBlocks = dropped.length;
    }
  }

  #startBlock(block: JsonObject): OpenBlock {
    const reasoning = readReasoningBlock(block);
    if (reasoning) {
      reasoning.open = true;
      this.#blocks.push(reasoning);
    } else if (block.type === 'fallback') {
      this.#switchModel(block);
    } else if (block.text) {
      this.#facts.hasOtherOutput = true;
    }

    const result = readToolResult(block);
    if (result) this.#tools.toolAnswered(result);

    const copy = this.content && { ...block };
    if (copy) this.content.push(copy);
    const length = asString(block.thinking)?.length ?? 0;
    return { reasoning, length, call: readToolCall(block), copy, inputJson: '' };
  }

  #extendBlock(block: OpenBlock | undefined, delta: JsonObject): void {
    if (!block) return;
    const { reasoning, copy } = block;
    if (!reasoning) {
      this.#facts.hasOtherOutput = true;
      if (!copy) return;
      if (typeof delta.text === 'string') copy.text = (asString(copy.text) ?? '') + delta.text;
      block.inputJson += asString(delta.partial_json) ?? '';
    } else if (typeof delta.thinking === 'string') {
      block.length += delta.thinking.length;
      if (reasoning.textLength > 0 || hasText(delta.thinking)) reasoning.textLength = block.length;
      if (copy) copy.thinking = (asString(copy.thinking) ?? '') + delta.thinking;
    } else if (typeof delta.signature === 'string') {
      reasoning.signature = (reasoning.signature ?? '') + delta.signature;
    }
  }

  #stopBlock(block: OpenBlock | undefined): void {
    if (block?.reasoning) block.reasoning.open = false;
    if (!block?.call) return;
    this.#facts.hasOtherOutput = true;
    if (block.copy && block.inputJson) block.copy.input = parseJson(block.inputJson) ?? block.inputJson;
    this.#tools.toolCalled({ ...block.call, input: block.copy?.input });
  }

  /** A fallback block hands the rest of the response to another model. */
  #switchModel({ from, to }: JsonObject): void {
    for (const block of this.#blocks) block.model ??= asString(asObject(from).model);
    this.#facts.model = asString(asObject(to).model) ?? this.#facts.model;
  }
}

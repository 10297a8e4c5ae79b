import { statedCharsInAnswer, type ReasoningRequest, type Settings, type TurnRecord } from '@thinkspan/core';
import { ReasoningText, type Part } from '@thinkspan/dialects';
import { fillReasoning, readParts } from '@thinkspan/dialects/openai-responses';
import { asCount, type JsonObject } from '@thinkspan/helpers';
import { spanIdOf } from '../engine/run.js';
import type { PlacedTurn } from '../engine/thread-spans.js';

export const isModelOutput = ({ role, type }: JsonObject): boolean =>
  role === 'assistant' || type === 'reasoning' || String(type).endsWith('_call');

/** Gathers the items of one response. Codex's own word "turn" means a whole prompt. */
export class Response {
  id: string | undefined;
  usage: JsonObject | undefined;
  hasItems = false;
  hasResults = false;
  readonly content: (Part | ReasoningText)[] | undefined;

  readonly #settings: Settings;
  readonly #reasoning: ReasoningText[] = [];
  #hasOtherOutput = false;
  #malformed = false;
  #reasonChars: number | undefined;

  constructor(
    readonly placed: PlacedTurn,
    public model: string | undefined,
    public lastAt: number,
    settings: Settings,
  ) {
    this.#settings = settings;
    if (settings.captureContent) this.content = [];
  }

  /** Adds an item, and returns its parts. */
  add(item: JsonObject, at: number): Part[] {
    this.hasItems = true;
    this.lastAt = Math.max(this.lastAt, at);
    if (item.type === 'reasoning') {
      const { captureContent, fullModels } = this.#settings;
      const reasoning = fillReasoning(new ReasoningText(captureContent), item, this.model, fullModels);
      this.#malformed ||= !Array.isArray(item.summary ?? []) || !Array.isArray(item.content ?? []);
      this.#reasoning.push(reasoning);
      this.content?.push(reasoning);
      return [];
    }
    const parts = readParts(item);
    this.#hasOtherOutput = true;
    for (const part of parts)
      if (part.type === 'text')
        this.#reasonChars ??= statedCharsInAnswer(part.text, this.#settings.reasonFields);
    this.content?.push(...parts);
    return parts;
  }

  record(request: ReasoningRequest | undefined, wasCut: boolean): TurnRecord {
    const usage = this.usage ?? {};
    return {
      // Older versions record no id, and a tool's span needs one to name its turn.
      id: this.id ?? `codex-${spanIdOf(this.placed.key)}`,
      model: this.model,
      request,
      blocks: this.#reasoning.map((block) => block.toBlock()),
      usage: {
        input: asCount(usage.input_tokens),
        output: asCount(usage.output_tokens),
        cacheRead: asCount(usage.cached_input_tokens),
        cacheWrite: asCount(usage.cache_write_input_tokens),
      },
      reasoningTokens: asCount(usage.reasoning_output_tokens),
      cutShort: wasCut ? 'interrupted' : undefined,
      hasOtherOutput: this.#hasOtherOutput,
      mayOmitReasoning: true,
      malformed: this.#malformed,
      reasonChars: this.#reasonChars,
    };
  }
}

// Spans that other tracers made. They say what was billed, but not what the record holds.

import { SEMCONV } from '@thinkspan/core';
import { asName } from '@thinkspan/helpers';
import { NOT_RECORDED } from './not-recorded.js';
import { Sample } from './sample.js';

/** A model call, and the values that mark one. An agent's span can repeat the sum of its calls' tokens. */
const MODEL_CALLS = Object.entries({
  [SEMCONV.OPERATION]: /^(chat|generate_content|text_completion)$/,
  'openinference.span.kind': /^LLM$/,
  'ai.operationId': /\.do(Generate|Stream)$/,
  'llm.request.type': /^(chat|completion)$/,
});
const MODELS = ['gen_ai.response.model', 'gen_ai.request.model', 'llm.model_name', 'ai.model.id'];
const REASONING_TOKENS = [
  SEMCONV.REASONING_TOKENS,
  'gen_ai.usage.reasoning_tokens',
  'llm.token_count.completion_details.reasoning',
  'ai.usage.reasoningTokens',
];

export interface UnmarkedTurn {
  id: string | undefined;
  model: string;
  reasoningTokens: number;
}

export interface Unmarked {
  spans: number;
  turns: number;
  /** The models that billed reasoning in those turns, the most first. */
  byModel: { name: string; reasoningTokens: number }[];
}

export function readUnmarkedTurn(attributes: Record<string, unknown>): UnmarkedTurn | undefined {
  if (!MODEL_CALLS.some(([name, value]) => value.test(asName(attributes[name]) ?? ''))) return undefined;
  const counts = REASONING_TOKENS.map((name) => Number(attributes[name]));
  return {
    id: asName(attributes[SEMCONV.RESPONSE_ID]),
    model: MODELS.map((name) => asName(attributes[name])).find(Boolean) ?? NOT_RECORDED,
    reasoningTokens: counts.find((count) => Number.isSafeInteger(count) && count > 0) ?? 0,
  };
}

export class UnmarkedTally {
  #spans = 0;
  #turns = 0;
  readonly #tokens = new Sample<string>();
  readonly #billedIds = new Set<string>();

  add(turn: UnmarkedTurn | undefined): void {
    this.#spans++;
    if (!turn) return;
    this.#turns++;
    const { id, model, reasoningTokens } = turn;
    // Two tracers can report one response.
    if (reasoningTokens === 0 || (id !== undefined && this.#billedIds.has(id))) return;
    if (id !== undefined) this.#billedIds.add(id);
    this.#tokens.add(model, reasoningTokens);
  }

  findings(): Unmarked {
    const byModel = this.#tokens
      .commonestFirst()
      .map(([name, reasoningTokens]) => ({ name, reasoningTokens }));
    return { spans: this.#spans, turns: this.#turns, byModel };
  }
}

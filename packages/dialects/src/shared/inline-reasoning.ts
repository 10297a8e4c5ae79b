import { textKindOf } from '@thinkspan/core';
import { hasText } from '@thinkspan/helpers';
import type { TurnBuilder } from './turn-builder.js';

/** Longer than any model's output limit allows. */
const MAX_CHARS = 2 * 1024 * 1024;

/** An answer that may begin with reasoning, as it does from a server with no parser for that. */
export class InlineReasoning {
  #text = '';

  append(piece: string): void {
    if (this.#text.length < MAX_CHARS) this.#text += piece;
  }

  /** Adds the reasoning, if there is any, and the answer. */
  addTo(built: TurnBuilder, model: string | undefined, fullModels: readonly string[]): void {
    const { reasoning, answer, isSummary } = this.#split(model ?? '', fullModels);
    this.#text = '';
    const hasOwnField = built.reasoning.some((block) => block.hasText);
    if (hasText(reasoning) && !hasOwnField) {
      // A signature that came beside the answer belongs to this text.
      const block = built.reasoning.find((each) => !each.redacted) ?? built.startReasoning();
      block.append(reasoning).isSummary = isSummary;
    }
    built.addText(answer);
  }

  #split(model: string, fullModels: readonly string[]) {
    const text = this.#text;
    const kind = textKindOf(model, fullModels);
    const [opening = '', tag] = /^\s*<(think|thought)>/.exec(text) ?? [];
    // A model that hides its reasoning writes such a tag only because a prompt told it to.
    const isReasoning =
      tag === 'thought' ? /gem(ini|ma)/i.test(model) : tag !== undefined && kind !== 'summarized';
    const closing = `</${tag ?? 'think'}>`;
    const end = text.indexOf(closing);
    // Some chat templates put the opening tag in the prompt.
    const openedInPrompt = !tag && kind === 'full' && end !== -1 && !text.slice(0, end).includes('<think>');
    if (!isReasoning && !openedInPrompt) return { reasoning: '', answer: text, isSummary: false };
    return {
      reasoning: text.slice(opening.length, end === -1 ? undefined : end),
      answer: end === -1 ? '' : text.slice(end + closing.length),
      isSummary: tag === 'thought',
    };
  }
}

// The text that `--content` shows of a span.

import { SEMCONV, type Attributes } from '@thinkspan/core';
import { asArray, asObject, asString, formatCount, hasText, parseJson } from '@thinkspan/helpers';

export interface RowContent {
  /** A turn's thinking text, or a tool's arguments. */
  content?: string;
  /** The user's words that a turn or an agent answers. */
  prompt?: string;
  result?: string;
}

/** The limit for a prompt or a tool's result, which is often a whole file. */
export const MAX_SHOWN_CHARS = 4000;

export function contentOf(attributes: Attributes): RowContent {
  const lastInput = messagesIn(attributes[SEMCONV.INPUT_MESSAGES]).slice(-1);
  return {
    content:
      asString(attributes[SEMCONV.TOOL_ARGUMENTS]) ??
      textOf(messagesIn(attributes[SEMCONV.OUTPUT_MESSAGES]), 'reasoning'),
    prompt: shortened(
      textOf(
        lastInput.filter((message) => asObject(message).role === 'user'),
        'text',
      ),
    ),
    result: shortened(asString(attributes[SEMCONV.TOOL_RESULT])),
  };
}

const messagesIn = (json: unknown) => asArray(parseJson(asString(json) ?? ''));

function textOf(messages: readonly unknown[], partType: string): string | undefined {
  const text = messages
    .flatMap((message) => asArray(asObject(message).parts).map(asObject))
    .flatMap(({ type, content }) => (type === partType ? (asString(content) ?? []) : []))
    .join('\n\n');
  return hasText(text) ? text : undefined;
}

function shortened(text: string | undefined): string | undefined {
  return text === undefined || text.length <= MAX_SHOWN_CHARS
    ? text
    : `${text.slice(0, MAX_SHOWN_CHARS)}\n[cut after ${formatCount(MAX_SHOWN_CHARS)} characters]`;
}

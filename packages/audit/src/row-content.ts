// The text that `--content` shows of a span.

import { SEMCONV, type Attributes } from '@thinkspan/core';
import {
  asArray,
  asObject,
  asString,
  formatCount,
  hasText,
  isObject,
  parseJson,
  shellWord,
} from '@thinkspan/helpers';

export interface RowContent {
  /** A tool's command, as it was typed. */
  command?: string;
  /** A turn's thinking text, or a tool's other arguments. */
  content?: string;
  /** The user's words that a turn or an agent answers. */
  prompt?: string;
  result?: string;
}

export const CONTENT_FIELDS = ['prompt', 'command', 'content', 'result'] as const;

/** What a report that holds its rows in memory has room for. */
export const MAX_CONTENT_CHARS = 100_000_000;

/** The limit for a prompt or a tool's result, which is often a whole file. */
export const MAX_SHOWN_CHARS = 4000;

export function contentOf(attributes: Attributes): RowContent {
  const lastInput = messagesIn(attributes[SEMCONV.INPUT_MESSAGES]).slice(-1);
  return {
    content: textOf(messagesIn(attributes[SEMCONV.OUTPUT_MESSAGES]), 'reasoning'),
    ...argumentsOf(valueIn(attributes[SEMCONV.TOOL_ARGUMENTS])),
    prompt: shortened(
      textOf(
        lastInput.filter((message) => asObject(message).role === 'user'),
        'text',
      ),
    ),
    result: shortened(toLines(valueIn(attributes[SEMCONV.TOOL_RESULT])) || undefined),
  };
}

/** A tool's own text stays as it is, unless it is one line of JSON that hides lines in its strings. */
function valueIn(attribute: unknown): unknown {
  const value = parseJson(asString(attribute) ?? '') ?? attribute;
  const hidesLines = typeof value === 'string' && /^[[{].*$/.test(value) && value.includes('\\n');
  return hidesLines ? (parseJson(value) ?? value) : value;
}

function argumentsOf(input: unknown): RowContent {
  if (input === undefined) return {};
  for (const field of ['command', 'cmd']) {
    const { [field]: given, ...others } = asObject(input);
    const command = Array.isArray(given) ? typedAs(given.map((word) => toLines(word))) : asString(given);
    if (command) return { command, content: toLines(others) || undefined };
  }
  return { content: toLines(input) || undefined };
}

function typedAs(words: string[]): string {
  const [shell = '', flag = '', script = ''] = words;
  const isScript = words.length === 3 && /^(ba|z)?sh$/.test(shell) && /^-l?c$/.test(flag);
  return isScript ? script : words.map(shellWord).join(' ');
}

const DEEPEST_VALUE = 32;

/** A value for a person to read: text with no escapes, and a line for each field. */
function toLines(value: unknown, depth = 0): string {
  if (value === undefined || typeof value === 'string') return value ?? '';
  if (depth > DEEPEST_VALUE) return '[cut: nested too deeply]';
  if (Array.isArray(value)) return value.map((item) => toLines(item, depth + 1)).join('\n');
  if (!isObject(value)) return JSON.stringify(value);
  const fields = Object.entries(value);
  const isTextBlock = fields.length === 2 && asString(value.type)?.endsWith('text');
  if (isTextBlock && typeof value.text === 'string') return value.text;
  return fields
    .map(([name, field]) => {
      const text = toLines(field, depth + 1);
      return text.includes('\n') ? `${name}:\n  ${text.replaceAll('\n', '\n  ')}` : `${name}: ${text}`;
    })
    .join('\n');
}

const messagesIn = (json: unknown) => asArray(parseJson(asString(json) ?? ''));

function textOf(messages: readonly unknown[], partType: string): string | undefined {
  const text = messages
    .flatMap((message) => asArray(asObject(message).parts).map(asObject))
    .flatMap(({ type, content }) => (type === partType ? (asString(content) ?? []) : []))
    .join('\n\n');
  return hasText(text) ? text : undefined;
}

export function shortened(text: string | undefined, most = MAX_SHOWN_CHARS): string | undefined {
  return text === undefined || text.length <= most
    ? text
    : `${text.slice(0, most)}\n[cut after ${formatCount(most)} characters]`;
}

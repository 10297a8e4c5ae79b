// A server with no parser for a model's reasoning leaves it in the answer, in whatever format it speaks.

import type { TextKind } from '@thinkspan/core';

export interface InlineReasoning {
  text: string;
  /** How much of the answer's start it takes up, with its tags. */
  length: number;
  isSummary: boolean;
}

const TAGS = [
  ['<think>', '</think>'],
  ['<thinking>', '</thinking>'],
  ['<mm:think>', '</mm:think>'],
  ['<reasoning>', '</reasoning>'],
  ['[THINK]', '[/THINK]'],
  ['<|channel|>analysis<|message|>', '<|end|>'],
] as const;
const GEMINI_TAGS = ['<thought>', '</thought>'] as const;
/** Some chat templates put the opening tag in the prompt. A tag in quotes is only being talked about. */
const BARE_CLOSING = /(?<![ "'`])<\/think>/;

/** Models that always reason, behind such a template. */
export const OPENS_IN_PROMPT = /deepseek.r1|qwq|thinking/i;

export function findInlineReasoning(
  answer: string,
  model: string,
  kind: TextKind | undefined,
): InlineReasoning | undefined {
  const start = answer.search(/\S/);
  // A model that hides its reasoning writes such a tag only because a prompt told it to.
  const candidates = [
    ...(kind === 'summarized' ? [] : TAGS),
    ...(/gem(ini|ma)/i.test(model) ? [GEMINI_TAGS] : []),
  ];
  const tags = candidates.find(([opening]) => answer.startsWith(opening, start));
  if (tags) {
    const [opening, closing] = tags;
    const end = answer.indexOf(closing);
    const text = answer.slice(start + opening.length, end === -1 ? undefined : end);
    return {
      text,
      length: end === -1 ? answer.length : end + closing.length,
      isSummary: tags === GEMINI_TAGS,
    };
  }
  const bare = kind === 'full' ? BARE_CLOSING.exec(answer) : null;
  const text = answer.slice(0, bare?.index ?? 0);
  return bare && !text.includes('<think>')
    ? { text, length: bare.index + bare[0].length, isSummary: false }
    : undefined;
}

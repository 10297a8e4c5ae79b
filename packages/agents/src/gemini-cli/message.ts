// What one message of a chat says.

import type { TurnRecord } from '@thinkspan/core';
import { ReasoningText } from '@thinkspan/dialects';
import {
  asArray,
  asCount,
  asName,
  asObject,
  asString,
  asText,
  hasText,
  isObject,
  sumCounts,
  type JsonObject,
} from '@thinkspan/helpers';

export function textOf(content: unknown): string {
  return (
    asString(content) ??
    asArray(content)
      .map((part) => (asObject(part).thought ? '' : (asString(asObject(part).text) ?? '')))
      .join('')
  );
}

/** Results, and the context that Gemini CLI gives the model, are in the user's name too. */
export function isPrompt({ type, content }: JsonObject): boolean {
  return (
    type === 'user' &&
    !asArray(content).some((part) => asObject(part).functionResponse) &&
    !textOf(content).startsWith('<session_context>')
  );
}

/** The thoughts of a response are the sections of one summary. */
export function summaryOf({ thoughts }: JsonObject, keepText: boolean): ReasoningText | undefined {
  const sections = asArray(thoughts).flatMap((thought) => {
    const { subject, description } = asObject(thought);
    return [asText(subject) && `**${String(subject)}**`, asText(description)].filter(Boolean);
  });
  const text = sections.join('\n\n');
  return hasText(text)
    ? Object.assign(new ReasoningText(keepText).append(text), { isSummary: true })
    : undefined;
}

export function toTurn(message: JsonObject, id: string, summary: ReasoningText | undefined): TurnRecord {
  const { model, tokens, thoughts } = message;
  const { input, tool, output, cached, thoughts: billed } = asObject(tokens);
  return {
    id,
    model: asName(model),
    blocks: summary ? [summary.toBlock()] : [],
    usage: { input: sumCounts(input, tool), output: sumCounts(output, billed), cacheRead: asCount(cached) },
    reasoningTokens: asCount(billed),
    // Signatures never reach the log.
    mayOmitReasoning: true,
    lacksUsage: !isObject(tokens),
    malformed: !Array.isArray(thoughts ?? []) || !asArray(thoughts).every(isObject),
  };
}

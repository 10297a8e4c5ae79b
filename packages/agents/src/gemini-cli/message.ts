// What one message of a chat says.

import type { ToolOutcome, TurnRecord } from '@thinkspan/core';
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

const REFUSED = /^Tool execution (blocked|denied|for .* denied)|denied by policy/;
const STOPPED_WHILE_RUNNING = /cancelled tool execution|cancelled by (the )?user/i;

/** How a call went, or `undefined` while it runs. */
export function outcomeOf({ status, result }: JsonObject): ToolOutcome | undefined {
  const error = asString(responseOf(result).error) ?? '';
  if (status === 'success') return 'ok';
  if (status === 'error') return REFUSED.test(error) ? 'denied' : 'error';
  if (status === 'cancelled') return STOPPED_WHILE_RUNNING.test(error) ? 'error' : 'denied';
  return undefined;
}

export function responseOf(result: unknown): JsonObject {
  return asObject(asObject(asObject(asArray(result)[0]).functionResponse).response);
}

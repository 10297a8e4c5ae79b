// A response is one or more `assistant.message` events, and in newer logs a record of its usage.

import type { Settings } from '@thinkspan/core';
import { dropUnbilledSignatures, ReasoningText } from '@thinkspan/dialects';
import * as anthropic from '@thinkspan/dialects/anthropic';
import * as openai from '@thinkspan/dialects/openai-responses';
import {
  asArray,
  asCount,
  asName,
  asObject,
  asString,
  hasText,
  sumCounts,
  type JsonObject,
} from '@thinkspan/helpers';
import { buildTurn, finishTurn, type ModelResponse } from '../engine/built-turn.js';
import { callsOf } from './events.js';

const OPENAI_MODEL = /gpt|^o\d/i;

/** Whether two messages of one agent, one after the other, are parts of one response. */
export const isSameResponse = (left: JsonObject, right: JsonObject) =>
  asName(left.apiCallId) !== undefined && left.apiCallId === right.apiCallId;

/** Each version has its own sign. `requestId` and `rte` repeat headers that only GitHub's service sends. */
const isFromGitHub = ({ requestId, rte, providerId }: JsonObject) =>
  asName(requestId) !== undefined || rte === true || providerId === 'copilot';

export function providerOf(message: JsonObject, usage: JsonObject = {}): string | undefined {
  if (isFromGitHub(message) || usage.isByok === false) return 'github';
  const type = asName(usage.providerType);
  return type === 'azure' ? 'azure.ai.openai' : type;
}

export function readResponse(
  messages: JsonObject[],
  usage: JsonObject | undefined,
  model: string | undefined,
  settings: Settings,
): ModelResponse {
  const reasoning = messages.flatMap((message) => reasoningOf(message, model, settings));
  const known = reasoning.filter((block) => block !== undefined);
  const text = messages.map(({ content }) => asString(content) ?? '').join('');
  const built = buildTurn(known, text, messages.flatMap(callsOf), model, settings);
  const output = asCount(
    (usage ?? messages.findLast(({ outputTokens }) => outputTokens) ?? messages[0])?.outputTokens,
  );
  const billed = asCount(usage?.reasoningTokens);
  const isGemini = /gemini/i.test(model ?? '');
  if (isGemini && billed === 0) dropUnbilledSignatures(built);
  return finishTurn(built, settings, {
    id: asName(messages[0]?.apiCallId),
    usage: {
      input: asCount(usage?.inputTokens),
      // Gemini's output can leave out its reasoning. With no total logged, only a larger count shows that.
      output: isGemini && Number(billed) > Number(output) ? sumCounts(output, billed) : output,
      cacheRead: asCount(usage?.cacheReadTokens),
      cacheWrite: asCount(usage?.cacheWriteTokens),
    },
    reasoningTokens: billed,
    finishReason: asName(usage?.finishReason),
    hitLimit: usage?.finishReason === 'length',
    // In older logs, reasoning by the user's own provider can leave no trace. GitHub's leaves a block.
    lacksUsage: !usage && !messages.some(isFromGitHub),
    malformed: known.length < reasoning.length,
  });
}

/** The vendor's own blocks come first, since the flat fields leave out unreadable ones. A block of an unknown kind is `undefined`. */
function reasoningOf(
  { reasoningBlocks, reasoningText, reasoningOpaque, encryptedContent }: JsonObject,
  model: string | undefined,
  { captureContent, fullModels }: Settings,
): (ReasoningText | undefined)[] {
  const blocks = asArray(asObject(reasoningBlocks).blocks).map(asObject);
  if (blocks.length > 0)
    return blocks.map((block) => {
      const into = new ReasoningText(captureContent);
      if (anthropic.isReasoning(block)) return anthropic.fillReasoning(into, block);
      return block.type === 'reasoning' ? openai.fillReasoning(into, block, model, fullModels) : undefined;
    });
  if (![reasoningText, reasoningOpaque, encryptedContent].some((field) => hasText(asString(field) ?? '')))
    return [];
  // For OpenAI's models, the opaque field is only the item's id.
  const signature = encryptedContent ?? (OPENAI_MODEL.test(model ?? '') ? undefined : reasoningOpaque);
  return [new ReasoningText(captureContent).append(reasoningText).sign(signature)];
}

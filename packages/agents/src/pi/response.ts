// An assistant message is one response, in pi's own shape for every API.

import { textKindOf, type CutShort, type Settings, type TurnRecord } from '@thinkspan/core';
import { dropUnbilledSignatures, TurnBuilder } from '@thinkspan/dialects';
import { readReasoningFields } from '@thinkspan/dialects/openai-chat';
import { fillReasoning } from '@thinkspan/dialects/openai-responses';
import {
  asCount,
  asName,
  asObject,
  asString,
  isObject,
  parseJson,
  sumCounts,
  type JsonObject,
} from '@thinkspan/helpers';
import { finishTurn, type ModelResponse } from '../engine/built-turn.js';
import { blocksOf, callOf } from './calls.js';

const CUT_SHORT = new Map<unknown, CutShort>([
  ['error', 'request_failed'],
  ['aborted', 'interrupted'],
  ['deferred', 'not_observed'],
]);

/** The request was given up before any of a response came. */
export const neverBegan = (message: JsonObject) =>
  CUT_SHORT.has(message.stopReason) && !message.responseId && blocksOf(message).length === 0;

export function readResponse(message: JsonObject, settings: Settings): ModelResponse {
  const built = new TurnBuilder(settings.captureContent);
  built.model = asName(message.responseModel) ?? asName(message.model);
  const api = asString(message.api) ?? '';
  const blocks = blocksOf(message);
  for (const block of blocks) {
    if (block.type === 'thinking') readThinking(block, api, built, settings);
    else if (block.type === 'toolCall') {
      const detail = api === 'openai-completions' && unwrap(block.thoughtSignature);
      if (detail) readReasoningFields({ reasoning_details: [detail] }, built);
      else built.addSignature(block.thoughtSignature);
      built.add({ type: 'call', call: callOf(block) });
    } else {
      // For other APIs this field holds the id of the text.
      if (api.startsWith('google')) built.addSignature(block.textSignature);
      built.addText(block.text);
    }
  }

  const cutShort = CUT_SHORT.get(message.stopReason);
  // A cut can leave the last block with neither text nor signature, which shows nothing about what was sent.
  if (cutShort && built.lastReasoning) built.lastReasoning.open = true;
  const kind = textKindOf(built.model, settings.fullModels);
  built.separateInlineReasoning(built.model ?? '', kind);
  const counts = readUsage(asObject(message.usage), api);
  // Older logs have no count of reasoning.
  if (api.startsWith('google') && !cutShort && counts.reasoningTokens === 0) dropUnbilledSignatures(built);
  const isClaude = /claude/i.test(built.model ?? '');
  return finishTurn(built, settings, {
    id: asName(message.responseId),
    ...counts,
    finishReason: cutShort ? undefined : asName(message.rawStopReason ?? message.stopReason),
    hitLimit: message.stopReason === 'length',
    cutShort,
    // In Chat Completions, a model that keeps its reasoning to itself leaves only the count.
    lacksUsage:
      api === 'openai-completions' &&
      counts.reasoningTokens === undefined &&
      kind === 'summarized' &&
      !isClaude,
    malformed:
      !message.content ||
      blocks.some(({ type }) => type !== 'thinking' && /think|reason/i.test(String(type))),
  });
}

/** pi keeps whatever it must send back in a signature's field, and that is often JSON around the vendor's blob. */
const unwrap = (signature: unknown) =>
  typeof signature === 'string' && /^[[{]/.test(signature) ? parseJson(signature) : undefined;

function readThinking(
  { thinking, thinkingSignature: signature, redacted }: JsonObject,
  api: string,
  built: TurnBuilder,
  { fullModels }: Settings,
): void {
  const kept = unwrap(signature);
  if (redacted === true) built.startReasoning().sign(signature).redacted = true;
  else if (isObject(kept) && kept.type === 'reasoning') {
    const block = fillReasoning(built.startReasoning(), kept, built.model, fullModels);
    if (!block.hasText) block.append(thinking);
  } else if (api === 'openai-completions' || Array.isArray(kept)) {
    // Without JSON, the signature is only the name of the field that the text came in.
    const fields = Array.isArray(kept) ? { reasoning_details: kept } : asObject(kept);
    readReasoningFields({ ...fields, reasoning: thinking }, built);
  } else built.startReasoning().append(thinking).sign(signature);
}

/** Where no usage came, pi writes zeros. Its input leaves out the cache, but in older logs of Gemini, as the total shows. */
function readUsage(usage: JsonObject, api: string): Pick<TurnRecord, 'usage' | 'reasoningTokens'> {
  const [fresh, output, cacheRead, cacheWrite] = ['input', 'output', 'cacheRead', 'cacheWrite'].map((name) =>
    asCount(usage[name]),
  );
  const holdsCache = api.startsWith('google') && usage.totalTokens === sumCounts(fresh, output);
  const input = fresh === undefined || holdsCache ? fresh : sumCounts(fresh, cacheRead, cacheWrite);
  if (!input && !output) return { usage: {} };
  return { usage: { input, output, cacheRead, cacheWrite }, reasoningTokens: asCount(usage.reasoning) };
}

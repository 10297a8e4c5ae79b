// What one step of a reply holds.

import type { Settings, TurnRecord } from '@thinkspan/core';
import { dropUnbilledSignatures, ReasoningText } from '@thinkspan/dialects';
import {
  asArray,
  asCount,
  asObject,
  asString,
  asText,
  hasText,
  isObject,
  sumCounts,
  type JsonObject,
} from '@thinkspan/helpers';
import { buildTurn, finishTurn, type ModelResponse } from '../engine/built-turn.js';
import { callsOf } from './calls.js';
import { ABORTED, type Reply, type Step } from './messages.js';

/** The last version that is known to count reasoning in its output. */
const LAST_INCLUSIVE = '1.3.13';

/** A response that was cut has zeros. */
export const hasUsage = ({ tokens }: Step) =>
  Boolean(sumCounts(tokens.input, tokens.output, tokens.reasoning));

/** `version` is that of the opencode that began the session. */
export function readResponse(reply: Reply, step: Step, settings: Settings, version?: string): ModelResponse {
  const { parts, tokens, finish, error } = step;
  const isCut = !hasUsage(step) && (error !== undefined || finish === undefined || finish === 'unknown');
  const isClaude = /claude/i.test(reply.model ?? '');
  const filled = isClaude || isCut ? parts : parts.filter((part) => !isBlank(part));
  const reasoning = reasoningOf(filled, settings.captureContent);
  const last = reasoning.at(-1);
  if (last) last.open = isCut && parts.at(-1)?.type === 'reasoning';
  const text = parts.map((part) => (part.type === 'text' ? (asString(part.text) ?? '') : '')).join('');
  const calls = callsOf(step).map(({ call }) => call);
  // The model that answered is not recorded, so the one that was asked for stands for it.
  const built = buildTurn(reasoning, text, calls, reply.model, settings);
  if (
    /^google(-vertex)?$/.test(reply.provider ?? '') &&
    /gemini/i.test(reply.model ?? '') &&
    hasUsage(step) &&
    tokens.reasoning === 0
  )
    dropUnbilledSignatures(built);
  const stoppedBy = error === undefined || error === ABORTED ? 'interrupted' : 'request_failed';
  return finishTurn(built, settings, {
    usage: hasUsage(step) ? usageOf(tokens, reply, version) : {},
    reasoningTokens: hasUsage(step) ? asCount(tokens.reasoning) : undefined,
    finishReason: isCut ? undefined : finish,
    hitLimit: finish === 'length',
    cutShort: isCut ? stoppedBy : undefined,
    // Claude's reasoning always leaves a block, and so does that in OpenAI's items.
    lacksUsage: !hasUsage(step) && !isClaude && !parts.some((part) => nativeOf(part).itemId),
    malformed: parts.some(({ type }) => !type),
  });
}

function usageOf(tokens: JsonObject, { model = '', streamedAt }: Reply, version = ''): TurnRecord['usage'] {
  const { read, write } = asObject(tokens.cache);
  const input = sumCounts(tokens.input, read, write);
  const total = asCount(tokens.total);
  // Only 2.x has `streamedAt`, and it can go on with an older version's session.
  const isOld =
    streamedAt === undefined &&
    /^[01]\./.test(version) &&
    version.localeCompare(LAST_INCLUSIVE, 'en', { numeric: true }) <= 0;
  const holdsReasoning =
    Number(tokens.output) >= Number(tokens.reasoning) &&
    (total ? total === sumCounts(input, tokens.output) : isOld && !/gemini/i.test(model));
  const output = sumCounts(tokens.output, holdsReasoning ? 0 : tokens.reasoning);
  return { input, output, cacheRead: asCount(read), cacheWrite: asCount(write) };
}

/** The vendor's own fields, which 1.x keeps under the provider's name. Early 2.x calls them its state. */
function nativeOf({ type, native, metadata, providerState, state }: JsonObject): JsonObject {
  const fields = asObject(native ?? metadata ?? (type === 'tool' ? providerState : state));
  return Object.assign({}, fields, ...Object.values(fields).map(asObject)) as JsonObject;
}

function blobOf(native: JsonObject): string | undefined {
  const details = asArray(native.reasoning_details ?? native.reasoningDetails).map(asObject);
  return [
    native.reasoningEncryptedContent,
    native.signature,
    native.redactedData,
    native.thoughtSignature,
    native.interactionSignature,
    native.reasoningOpaque,
    ...details.map(({ data, signature }) => data ?? signature),
  ].findLast(asText) as string | undefined;
}

/** White space, which some servers send when thinking is off, is stored as a part with nothing of the vendor's. */
const isBlank = (part: JsonObject) =>
  part.type === 'reasoning' &&
  !hasText(asString(part.text) ?? '') &&
  Object.entries(nativeOf(part)).every(([name, value]) => name === 'reasoningField' || isObject(value));

function reasoningOf(parts: JsonObject[], keepsText: boolean): ReasoningText[] {
  // One of OpenAI's items can span parts, of which the last has the blob.
  const blocks = new Map<unknown, ReasoningText>();
  for (const part of parts.filter(({ type }) => type === 'reasoning')) {
    const native = nativeOf(part);
    const key = asText(native.itemId) ?? part;
    const block = blocks.get(key) ?? new ReasoningText(keepsText);
    if (block.hasText && asText(part.text)) block.append('\n\n');
    block.append(part.text).signature = blobOf(native) ?? block.signature;
    block.redacted ||= asText(native.redactedData) !== undefined;
    blocks.set(key, block);
  }
  // Gemini signs the answer or the call that its reasoning led to.
  const blob = parts.map((part) => blobOf(nativeOf(part))).find(Boolean);
  if (blocks.size === 0 && blob) return [new ReasoningText(keepsText).sign(blob)];
  return [...blocks.values()];
}

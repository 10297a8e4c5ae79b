// OpenAI's own Chat Completions have no reasoning. Each server and gateway has added fields for it.

import { asArray, asObject, asString, asText, hasText, type JsonObject } from '@thinkspan/helpers';
import type { ReasoningText } from '../shared/reasoning-text.js';
import type { TurnBuilder } from '../shared/turn-builder.js';

const PLAIN_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_text', 'thinking'];
const BLOCK_FIELDS = ['reasoning_details', 'thinking_blocks', 'reasoning_items'];
const KNOWN_FIELDS = new Set([...PLAIN_FIELDS, ...BLOCK_FIELDS, 'reasoning_opaque', 'thought_signature']);
const OF_REASONING = /reasoning|thinking|thought/;

/** Reads a message, or a streamed piece of one. Returns whether all that looks like reasoning was understood. */
export function readReasoningFields(message: JsonObject, built: TurnBuilder): boolean {
  if (isPlainText(message)) {
    if (message.reasoning_content) addText(built, message.reasoning_content, false);
    return true;
  }
  const firstOf = (names: string[]) =>
    names.map((name) => message[name]).find((value) => value && !isEmptyList(value));
  const [plain = '', details = []] = [firstOf(PLAIN_FIELDS), firstOf(BLOCK_FIELDS)];
  // Mistral and Databricks put their blocks among the content.
  const inContent = asArray(message.content).filter((part) => OF_REASONING.test(String(asObject(part).type)));
  const blocks = [...asArray(details), ...inContent].map(asObject);

  // A gateway repeats its blocks' text in the plain field.
  if (asText(plain) && !blocks.some(textOf)) addText(built, asString(plain) ?? '', false);
  for (const block of blocks) readBlock(block, built);
  built.addSignature(message.reasoning_opaque);
  readSignatures(message, built);
  const hasUnknownField = Object.keys(message).some(
    (name) => OF_REASONING.test(name) && !KNOWN_FIELDS.has(name) && message[name],
  );
  return typeof plain === 'string' && Array.isArray(details) && !hasUnknownField;
}

/** Nearly every piece of a stream is only text, and needs no search for the other fields. */
function isPlainText(message: JsonObject): message is { reasoning_content?: string | null } {
  for (const name in message) {
    const value = message[name];
    if (value === null) continue;
    if (typeof value !== 'string' || (name !== 'content' && name !== 'reasoning_content' && name !== 'role'))
      return false;
  }
  return true;
}

const isEmptyList = (value: unknown) => Array.isArray(value) && value.length === 0;

/** Gemini's signature, on a message or a tool call, as Google and LiteLLM pass it on. */
export function readSignatures(holder: JsonObject, built: TurnBuilder): void {
  const ofLiteLlm = asObject(holder.provider_specific_fields);
  built.addSignature(asObject(asObject(holder.extra_content).google).thought_signature);
  built.addSignature(holder.thought_signature ?? ofLiteLlm.thought_signature);
  for (const signature of asArray(ofLiteLlm.thought_signatures)) built.addSignature(signature);
}

function readBlock(block: JsonObject, built: TurnBuilder): void {
  const { type, format, data, signature } = block;
  if (
    type === 'redacted_thinking' ||
    (type === 'reasoning.encrypted' && String(format).startsWith('anthropic'))
  ) {
    built.startReasoning().sign(data).redacted = true;
    return;
  }
  const text = textOf(block);
  if (text) addText(built, text, block.summary !== undefined);
  built.addSignature(data ?? signature ?? block.encrypted_content);
  for (const piece of asArray(block.summary)) built.addSignature(asObject(piece).signature);
}

/** White space alone, which some servers send when thinking is off, starts no block. */
function addText(built: TurnBuilder, text: string, isSummary: boolean): void {
  const last = built.lastReasoning;
  if (hasText(text) || (last && !last.signature)) blockForText(built).append(text).isSummary ||= isSummary;
}

/** A stream can give a block's blob before its summary. The block then stays open for the rest of that. */
function blockForText(built: TurnBuilder): ReasoningText {
  const last = built.lastReasoning;
  if (last && built.reasoning.length === 1 && !last.redacted && !last.hasText)
    last.open = Boolean(last.signature);
  return last?.open ? last : built.unsignedReasoning();
}

function textOf({ text, summary, thinking }: JsonObject): string {
  const pieces = asArray(thinking ?? summary).map((piece) => asString(asObject(piece).text) ?? '');
  return asText(text) ?? asText(summary) ?? asText(thinking) ?? pieces.join('');
}

import type { ToolCall } from '@thinkspan/core';
import { asCount, asName, asObject, hasText, isObject, sumCounts, type JsonObject } from '@thinkspan/helpers';
import { withReasoningInOutput } from '../shared/reasoning-apart.js';
import { ResponseReader, type Tokens } from '../shared/response-reader.js';
import { readPart } from './parts.js';
import { dropUnbilledSignatures } from './unbilled.js';

/** Google's Cloud clients ask for enums as numbers. Past these, its two APIs number the reasons differently. */
const FINISH_REASONS = ['', 'STOP', 'MAX_TOKENS', 'SAFETY', 'RECITATION', 'OTHER'];

export class GeminiReader extends ResponseReader {
  protected override readonly traits = { mayOmitReasoning: true, needsUsage: true };
  /** A call whose arguments are spread over several parts. */
  #open: { call: ToolCall; pieces?: Record<string, unknown> } | undefined;

  protected readTokens(usage: JsonObject): Tokens {
    const tokens = {
      input: sumCounts(usage.promptTokenCount, usage.toolUsePromptTokenCount),
      output: sumCounts(usage.candidatesTokenCount, usage.thoughtsTokenCount),
      cacheRead: asCount(usage.cachedContentTokenCount),
      reasoning: asCount(usage.thoughtsTokenCount),
    };
    // Some servers count the thoughts among the candidates too, which only the total shows.
    const candidates = asCount(usage.candidatesTokenCount) ?? 0;
    if (
      tokens.reasoning &&
      candidates >= tokens.reasoning &&
      sumCounts(tokens.input, candidates) === asCount(usage.totalTokenCount)
    )
      return { ...tokens, output: candidates };
    // A gateway can drop the count of thoughts, and leave it in the total.
    return tokens.reasoning === undefined ? withReasoningInOutput(tokens, usage.totalTokenCount) : tokens;
  }

  /** Without `alt=sse`, a stream is one JSON array of chunks. */
  protected readBody(body: unknown): void {
    for (const chunk of this.objects(Array.isArray(body) ? body : [body])) this.readEvent(chunk);
    this.whole ||= this.built.hasOtherOutput || this.built.reasoning.length > 0;
  }

  protected readEvent(event: JsonObject): void {
    // The Code Assist API wraps each chunk.
    const chunk = isObject(event.response) ? event.response : event;
    const { candidates, usageMetadata, promptFeedback, responseId, error } = chunk;
    if (error) this.fail(error);
    if (!(candidates ?? usageMetadata ?? promptFeedback)) return;
    const id = asName(responseId);
    if (id && this.built.id !== undefined && id !== this.built.id) this.restart();
    this.identify(id, chunk.modelVersion);
    this.built.mergeUsage(usageMetadata);
    this.usageIsStale =
      asObject(usageMetadata).promptTokenCount === undefined &&
      !asObject(this.built.usage).candidatesTokenCount;
    this.#stop(asObject(promptFeedback).blockReason);
    for (const { index = 0, content, finishReason, continuationToken } of this.objects(candidates)) {
      this.built.choice = index;
      for (const { parts } of this.objects([content ?? {}]))
        for (const part of this.objects(parts)) this.#readPart(part);
      this.built.addContinuation(continuationToken);
      this.#stop(
        typeof finishReason === 'number' ? (FINISH_REASONS[finishReason] ?? finishReason) : finishReason,
      );
    }
  }

  protected override settle(): void {
    const { input, reasoning } = this.readTokens(asObject(this.built.usage));
    if (this.whole && !this.usageIsStale && input && !reasoning) dropUnbilledSignatures(this.built);
  }

  #stop(reason: unknown): void {
    this.stop(typeof reason === 'number' && reason > 0 ? String(reason) : reason, 'MAX_TOKENS');
    this.whole ||= this.built.finishReason !== undefined;
  }

  #readPart(part: JsonObject): void {
    const { built } = this;
    if (part.thought === true) {
      const text = this.text(part.text);
      if (hasText(text) || built.lastReasoning?.signature === '')
        built.unsignedReasoning().append(text).isSummary = true;
    }
    // The signature of a summary sits on a later part.
    built.addSignature(part.thoughtSignature);
    const signed = built.lastReasoning;
    if (part.functionCall && signed && signed.signature === part.thoughtSignature) signed.signsCall = true;
    if (isObject(part.functionCall)) this.#readCall(part, part.functionCall);
    else if (part.thought !== true) built.add(readPart(part));
  }

  /** Only the first piece of a streamed call has a name, and only the last lacks `willContinue`. */
  #readCall(part: JsonObject, { name, partialArgs, willContinue }: JsonObject): void {
    const read = readPart(part);
    if (name && read.type === 'call') this.#open = { call: read.call };
    const open = this.#open;
    if (!open) return;
    for (const piece of this.objects(partialArgs)) addPiece((open.pieces ??= {}), piece);
    if (willContinue) return;
    this.#open = undefined;
    const { call, pieces } = open;
    if (pieces) call.input = { ...asObject(call.input), ...pieces };
    this.built.add({ type: 'call', call });
  }
}

/** A nested argument stays under its whole path, such as `filter.city`. */
function addPiece(
  input: Record<string, unknown>,
  { jsonPath, stringValue, numberValue, boolValue }: JsonObject,
): void {
  const path = String(jsonPath).replace(/^\$\./, '');
  const sofar = input[path];
  input[path] =
    typeof stringValue === 'string'
      ? (typeof sofar === 'string' ? sofar : '') + stringValue
      : (numberValue ?? boolValue ?? null);
}

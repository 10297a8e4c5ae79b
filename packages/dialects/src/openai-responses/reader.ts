import { asArray, asName, asObject, asText, hasText, type JsonObject } from '@thinkspan/helpers';
import { joinTexts } from '../shared/message.js';
import { withReasoningInOutput } from '../shared/reasoning-apart.js';
import type { ReasoningText } from '../shared/reasoning-text.js';
import { ResponseReader, type Tokens } from '../shared/response-reader.js';
import type { Removal } from '../shared/turn-builder.js';
import { fillReasoning, readParts, readReasoningRequest, readTokens } from './items.js';

const UNFINISHED = new Set<unknown>(['queued', 'in_progress']);
const LAST_EVENTS = new Set<unknown>(
  ['completed', 'incomplete', 'failed', 'cancelled', 'done'].map((name) => `response.${name}`),
);

function keepBlob(reasoning: ReasoningText | undefined, item: JsonObject): void {
  const blob = asText(item.encrypted_content);
  if (blob) reasoning?.otherBlobs.push(blob);
}

/** An earlier prompt's reasoning is removed as a matter of course. */
function readRemovals(transformations: unknown): Removal[] {
  return asArray(transformations)
    .map(asObject)
    .filter(
      ({ type, action, reason }) =>
        type === 'reasoning' && action === 'removed' && reason !== 'turn_boundary',
    )
    .map(({ id }) => ({ itemId: asName(id) }));
}

export class ResponsesReader extends ResponseReader {
  protected override readonly traits = {
    mayOmitReasoning: true,
    needsUsage: true,
    rawText: 'known',
  } as const;
  /** Reasoning that is still arriving, by its place in the output. Ids can change from one event to the next. */
  readonly #open = new Map<unknown, ReasoningText>();
  readonly #closed = new Set<unknown>();
  #textWasStreamed = false;

  protected readTokens(usage: JsonObject): Tokens {
    return withReasoningInOutput(readTokens(usage), usage.total_tokens);
  }

  protected readBody(body: unknown): void {
    const response = asObject(body);
    if (!Array.isArray(response.output)) {
      if (response.error) this.fail(response.error);
      return;
    }
    this.isUnmistakable = response.object === 'response';
    this.#readHead(response);
    if (UNFINISHED.has(response.status)) this.inBackground = true;
    else this.#readEnd(response);
  }

  protected readEvent(event: JsonObject): void {
    const { type, output_index: place } = event;
    switch (type) {
      case 'response.output_text.delta':
        this.#textWasStreamed = true;
        this.built.addText(event.delta);
        break;
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
      case 'response.reasoning.delta': {
        const reasoning = this.#reasoningAt(place).append(this.text(event.delta));
        reasoning.isSummary ||= type.includes('summary');
        break;
      }
      case 'response.reasoning_summary_part.added':
        if (this.#open.get(place)?.hasText) this.#open.get(place)?.append('\n\n');
        break;
      case 'response.created':
        if (this.recognized) this.restart();
        this.#readHead(asObject(event.response));
        break;
      case 'response.output_item.added':
        if (asObject(event.item).type === 'reasoning')
          keepBlob(this.#reasoningAt(place), asObject(event.item));
        break;
      case 'response.output_item.done':
        for (const item of this.objects([event.item])) this.#closeItem(place, item);
        break;
      case 'error':
        this.fail(event.error ?? { code: event.code });
        break;
      default:
        if (!LAST_EVENTS.has(type)) return;
        this.#readHead(asObject(event.response));
        this.#readEnd(asObject(event.response));
    }
  }

  protected override restart(): void {
    super.restart();
    this.#open.clear();
    this.#closed.clear();
  }

  #readHead(response: JsonObject): void {
    this.identify(response.id, response.model);
    this.inBackground ||= response.background === true;
    if (typeof response.store === 'boolean') this.built.isStored = response.store;
    if (response.input_transformations) this.built.removals = readRemovals(response.input_transformations);
    if (response.reasoning) this.echoedRequest = readReasoningRequest(response.reasoning);
  }

  /** The last event repeats the items with other blobs, or for some servers lists none. */
  #readEnd(response: JsonObject): void {
    const { status, error, incomplete_details: details } = response;
    const output = this.objects(response.output);
    // Some servers list other items at the end than they streamed, so reasoning is matched by its order.
    const streamed = this.built.reasoning;
    for (const [order, item] of output.filter(({ type }) => type === 'reasoning').entries())
      keepBlob(streamed[order], item);
    // Items that were closed with no place given cannot be told from those that were not closed.
    if (!this.#closed.has(undefined)) {
      for (const [place, item] of output.entries())
        if (!this.#closed.has(place)) this.#closeItem(place, item);
    }
    this.built.mergeUsage(response.usage);
    this.whole = this.done = true;
    if (status === 'failed' || error) this.fail(error);
    else this.stop(asName(asObject(details).reason) ?? status, 'max_output_tokens', 'max_tokens');
    if (status === 'cancelled') {
      this.built.incomplete = true;
      if (output.length === 0) this.built.startReasoning().abandoned = true;
    }
  }

  #reasoningAt(place: unknown): ReasoningText {
    let reasoning = this.#open.get(place);
    if (!reasoning) {
      this.#open.set(place, (reasoning = this.built.startReasoning()));
      reasoning.open = true;
    }
    return reasoning;
  }

  #closeItem(place: unknown, item: JsonObject): void {
    this.#closed.add(place);
    if (item.type === 'reasoning') {
      this.malformed ||= !Array.isArray(item.summary ?? []) || !Array.isArray(item.content ?? []);
      const reasoning = this.#reasoningAt(place);
      this.#open.delete(place);
      reasoning.open = false;
      reasoning.itemId = asName(item.id);
      // A server can stream the text and leave it out of the item.
      if (hasText(joinTexts(item.summary) + joinTexts(item.content)) || !reasoning.hasText)
        fillReasoning(reasoning.clearText(), item, this.model, this.options.fullModels);
      else reasoning.sign(item.encrypted_content);
      return;
    }
    this.malformed ||= typeof item.type !== 'string';
    for (const part of readParts(item)) {
      if (part.type === 'text' && this.#textWasStreamed) continue;
      // A call that the limit cut off cannot be run.
      if (part.type === 'call' && !part.call.remote && item.status === 'incomplete') continue;
      this.built.add(part);
      if (part.type === 'call' && part.call.remote && !item.call_id) {
        const failed = item.status === 'failed' || Boolean(item.error);
        this.built.addResult({
          callId: part.call.id,
          failed,
          content: item.output ?? item.outputs ?? item.results,
        });
      }
    }
  }
}

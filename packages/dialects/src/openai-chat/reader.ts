import { asArray, asCount, asName, asObject, asText, isObject, type JsonObject } from '@thinkspan/helpers';
import { toolCall } from '../shared/message.js';
import { withReasoningInOutput } from '../shared/reasoning-apart.js';
import { ResponseReader, type Tokens } from '../shared/response-reader.js';
import { OpenCall } from '../shared/turn-builder.js';
import { calledTool, splitCallId } from './messages.js';
import { readReasoningFields, readSignatures } from './reasoning-fields.js';

/** One of the answers that a request for `n` of them gets. */
interface Choice {
  calls: OpenCall[];
  callAt: Map<unknown, OpenCall>;
}

export class ChatReader extends ResponseReader {
  protected override readonly traits = {
    mayOmitReasoning: true,
    needsUsage: true,
    rawText: 'known',
    mayRepeatBlobs: true,
  } as const;
  readonly #choices = new Map<unknown, Choice>();
  #chunksWithSameId = 0;

  protected readTokens(usage: JsonObject): Tokens {
    const cache = asObject(usage.prompt_tokens_details);
    const tokens = {
      input: asCount(usage.prompt_tokens),
      output: asCount(usage.completion_tokens),
      cacheRead: asCount(
        cache.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cache_read_input_tokens,
      ),
      cacheWrite: asCount(cache.cache_write_tokens ?? usage.cache_creation_input_tokens),
      reasoning: asCount(
        asObject(usage.completion_tokens_details).reasoning_tokens ?? usage.reasoning_tokens,
      ),
    };
    return withReasoningInOutput(tokens, usage.total_tokens);
  }

  protected readBody(body: unknown): void {
    const completion = asObject(body);
    this.readEvent(completion);
    const choices = asArray(completion.choices);
    this.whole = choices.length > 0 && choices.every((choice) => isObject(asObject(choice).message));
  }

  protected readEvent(chunk: JsonObject): void {
    if (chunk.error) this.fail(chunk.error);
    if (chunk.choices !== undefined) {
      this.#noticeAnother(chunk);
      this.identify(chunk.id, chunk.model);
    }
    this.built.mergeUsage(chunk.usage ?? asObject(chunk.x_groq).usage);
    for (const { index, delta, message, finish_reason: reason, error, usage } of this.objects(
      chunk.choices,
    )) {
      const choice = this.#choiceAt((this.built.choice = index ?? 0));
      for (const each of this.objects([delta ?? message ?? {}])) this.#readDelta(choice, each);
      this.built.mergeUsage(usage);
      if (error || reason === 'error') {
        this.fail(error);
      } else if (asName(reason)) {
        this.stop(reason, 'length', 'model_length', 'max_tokens');
        this.whole = true;
        this.#close(choice);
      }
    }
  }

  protected override readEndMark(): void {
    this.whole = this.done = this.recognized;
  }

  protected override settle(): void {
    for (const choice of this.#choices.values()) this.#close(choice);
  }

  protected override restart(): void {
    super.restart();
    this.#choices.clear();
    this.#chunksWithSameId = 0;
  }

  /** A new id with a role is a new response. But some servers give each chunk a new id, so that can only be marked. */
  #noticeAnother({ id, choices }: JsonObject): void {
    if (this.built.id === undefined || !asName(id)) return;
    if (asName(id) === this.built.id) this.#chunksWithSameId++;
    else if (!asObject(asObject(asArray(choices)[0]).delta).role) return;
    else if (this.#chunksWithSameId > 0) this.restart();
    else this.built.incomplete = true;
  }

  #choiceAt(index: unknown): Choice {
    let choice = this.#choices.get(index);
    if (!choice) this.#choices.set(index, (choice = { calls: [], callAt: new Map() }));
    return choice;
  }

  #readDelta(choice: Choice, delta: JsonObject): void {
    const { content, function_call: legacyCall } = delta;
    if (!readReasoningFields(delta, this.built)) this.malformed = true;
    if (Array.isArray(content))
      for (const part of this.objects(content)) this.built.addText(this.text(part.text));
    else this.built.addText(this.text(content));
    for (const entry of this.objects(delta.tool_calls)) this.#readCall(choice, entry);
    if (asName(asObject(legacyCall).name) ?? asText(asObject(legacyCall).arguments))
      this.#readCall(choice, { function: legacyCall });
  }

  #readCall({ calls, callAt }: Choice, entry: JsonObject): void {
    const { name, input } = calledTool(entry);
    const { id, signature } = splitCallId(entry.id);
    let open = callAt.get(entry.index);
    // A server can give every call the same index, or none, and can repeat a call's id and name in each piece.
    const isNew =
      asName(name) && (id !== open?.call.id || entry.index === undefined || (!id && open?.endsInBrace));
    if (!open || isNew) {
      callAt.set(entry.index, (open = new OpenCall(toolCall(id, name, undefined))));
      calls.push(open);
    }
    if (isObject(input)) open.call.input = input;
    else open.append(input);
    this.built.addSignature(signature);
    readSignatures(entry, this.built);
  }

  #close({ calls }: Choice): void {
    // A call that was cut off cannot be run.
    if (this.whole) for (const call of calls.splice(0)) this.built.closeCall(call);
  }
}

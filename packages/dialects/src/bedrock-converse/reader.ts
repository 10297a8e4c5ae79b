import { asCount, asObject, isObject, sumCounts, type JsonObject } from '@thinkspan/helpers';
import { LIMIT_REASONS } from '../anthropic/blocks.js';
import type { ReasoningText } from '../shared/reasoning-text.js';
import { ResponseReader, type Tokens } from '../shared/response-reader.js';
import { OpenCall } from '../shared/turn-builder.js';
import { readPart } from './blocks.js';

/** An event is an object with one field, which is named for the event's type. */
export class ConverseReader extends ResponseReader {
  readonly #reasoning = new Map<unknown, ReasoningText>();
  readonly #calls = new Map<unknown, OpenCall>();

  protected readTokens(usage: JsonObject): Tokens {
    const cacheRead = asCount(usage.cacheReadInputTokens);
    const cacheWrite = asCount(usage.cacheWriteInputTokens);
    return {
      input: sumCounts(usage.inputTokens, cacheRead, cacheWrite),
      output: asCount(usage.outputTokens),
      cacheRead,
      cacheWrite,
    };
  }

  protected readBody(body: unknown): void {
    const { output, stopReason, usage } = asObject(body);
    const { content } = asObject(asObject(output).message);
    if (!Array.isArray(content)) return;
    this.recognized = true;
    for (const block of this.objects(content)) {
      if (block.reasoningContent === undefined) this.built.add(readPart(block));
      else this.#extend(this.built.startReasoning(), block.reasoningContent);
    }
    this.built.mergeUsage(usage);
    this.#stop(stopReason);
  }

  protected readEvent(event: JsonObject): void {
    const [type = '', payload] = Object.entries(event).find(([, value]) => value !== undefined) ?? [];
    const { contentBlockIndex: index, delta, start, stopReason, usage } = asObject(payload);
    switch (type) {
      case 'contentBlockDelta':
        this.#readDelta(index, asObject(delta));
        break;
      case 'messageStart':
        if (this.recognized) this.restart();
        this.recognized = true;
        this.#reasoning.clear();
        this.#calls.clear();
        break;
      case 'contentBlockStart': {
        const part = readPart(asObject(start));
        if (part.type === 'call') this.#calls.set(index, new OpenCall(part.call));
        else if (part.type === 'result') this.built.add(part);
        break;
      }
      case 'contentBlockStop':
        this.#stopBlock(index);
        break;
      case 'messageStop':
        this.#stop(stopReason);
        break;
      case 'metadata':
        this.built.mergeUsage(usage);
        this.done = this.whole;
        break;
      default:
        if (type.endsWith('Exception')) this.fail({ type });
    }
  }

  #readDelta(index: unknown, { reasoningContent, text, toolUse }: JsonObject): void {
    this.built.addText(text);
    this.#calls.get(index)?.append(asObject(toolUse).input);
    if (reasoningContent === undefined) return;
    const reasoning =
      this.#reasoning.get(index) ?? Object.assign(this.built.startReasoning(), { open: true });
    this.#reasoning.set(index, reasoning);
    this.#extend(reasoning, reasoningContent);
  }

  #extend(reasoning: ReasoningText, content: unknown): void {
    const { reasoningText = content, redactedContent } = asObject(content);
    this.malformed ||= !isObject(reasoningText);
    reasoning.append(this.text(asObject(reasoningText).text)).sign(asObject(reasoningText).signature);
    if (redactedContent === undefined) return;
    // The AWS SDK decodes the blob. Its digest must be that of the text on the wire.
    reasoning.sign(
      redactedContent instanceof Uint8Array
        ? Buffer.from(redactedContent).toString('base64')
        : redactedContent,
    );
    reasoning.redacted = true;
  }

  #stopBlock(index: unknown): void {
    const [reasoning, call] = [this.#reasoning.get(index), this.#calls.get(index)];
    if (reasoning) reasoning.open = false;
    if (call) this.built.closeCall(call);
    this.#reasoning.delete(index);
    this.#calls.delete(index);
  }

  #stop(reason: unknown): void {
    this.stop(reason, ...LIMIT_REASONS);
    this.whole = true;
  }
}

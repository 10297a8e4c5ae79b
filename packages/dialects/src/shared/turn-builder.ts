import type { TextKind, ToolCall } from '@thinkspan/core';
import { hasText, isObject, parseBoundedJson, type JsonObject } from '@thinkspan/helpers';
import { findInlineReasoning, OPENS_IN_PROMPT } from './inline-reasoning.js';
import { ReasoningText } from './reasoning-text.js';
import { planPart, type Part, type ToolResult } from './message.js';

/** An answer, or a call's arguments, is gathered up to this length, which is beyond models' output limits. */
const MAX_CHARS = 1024 * 1024;

/** A tool call whose arguments are still arriving as JSON text. */
export class OpenCall {
  json = '';
  /** Asking `json` for its end would join all its pieces each time. */
  endsInBrace = false;

  constructor(readonly call: ToolCall) {}

  append(piece: unknown): void {
    if (typeof piece !== 'string' || piece === '') return;
    if (this.json.length < MAX_CHARS) this.json += piece;
    this.endsInBrace = piece.endsWith('}');
  }
}

/** Reasoning that the API took out of a request, by its place in the history or its id. */
export interface Removal {
  entry?: number;
  itemId?: string;
}

/** What a response has said so far. A dialect's reader fills it in. */
export class TurnBuilder {
  id: string | undefined;
  model: string | undefined;
  finishReason: string | undefined;
  hitLimit = false;
  droppedBlocks: number | undefined;
  removals: Removal[] = [];
  /** The API says that it handed the request to another model. */
  fellBack = false;
  /** Whether the server keeps the response, if it says. */
  isStored: boolean | undefined;
  hasOtherOutput = false;
  /** The first choice's text, until the turn is judged. */
  answer = '';
  /** Which of several answers to one request is being read. */
  choice: unknown = 0;
  /** Something of the response is known to be lost. */
  incomplete = false;
  /** The vendor's own usage object, merged from every event that had one. */
  usage: Record<string, unknown> | undefined;

  readonly reasoning: ReasoningText[] = [];
  /** The response's content, in order. It stays empty unless content is captured. */
  readonly parts: (Part | ReasoningText)[] = [];
  /** Calls, plans and server tools' results that the recorder has not taken yet. */
  readonly tools: Part[] = [];
  readonly callIds: string[] = [];
  /** Calls whose arguments are not whole JSON. Only the end of the turn shows whether they were cut. */
  readonly doubtfulCalls: ToolCall[] = [];

  readonly #captureContent: boolean;
  readonly #signatures = new Set<string>();

  constructor(captureContent: boolean) {
    this.#captureContent = captureContent;
  }

  get lastReasoning(): ReasoningText | undefined {
    return this.reasoning.findLast(({ choice }) => choice === this.choice);
  }

  startReasoning(): ReasoningText {
    const block = new ReasoningText(this.#captureContent);
    block.choice = this.choice;
    this.reasoning.push(block);
    if (this.#captureContent) this.parts.push(block);
    return block;
  }

  /** For formats with no bounds between blocks, where a block is some text and then its signature. */
  unsignedReasoning(): ReasoningText {
    const last = this.lastReasoning;
    return last && !last.signature ? last : this.startReasoning();
  }

  /** A signature that no text came before is a block of its own. Gateways repeat one in several fields. */
  addSignature(signature: unknown): void {
    if (typeof signature !== 'string' || signature === '' || this.#signatures.has(signature)) return;
    this.#signatures.add(signature);
    this.unsignedReasoning().sign(signature);
  }

  addText(text: unknown): void {
    if (typeof text !== 'string' || text === '') return;
    this.hasOtherOutput = true;
    if (this.choice === 0 && this.answer.length < MAX_CHARS) this.answer += text;
    if (!this.#captureContent) return;
    const last = this.parts.at(-1);
    if (last && 'type' in last && last.type === 'text') last.text += text;
    else this.parts.push({ type: 'text', text });
  }

  /** Adds a part that came whole. */
  add(part: Part): void {
    if (part.type === 'text') {
      this.addText(part.text);
    } else if (part.type === 'reasoning') {
      this.startReasoning().append(part.text).sign(part.signature);
    } else {
      if (part.type === 'call') this.hasOtherOutput = true;
      if (part.type === 'call' && part.call.id) this.callIds.push(part.call.id);
      if (part.type !== 'other') this.tools.push(part);
      if (this.#captureContent) this.parts.push(part);
    }
  }

  addResult(result: ToolResult): void {
    this.add({ type: 'result', result });
  }

  /** The response stopped in the middle, and a request with this token gets the rest. */
  addContinuation(token: unknown): void {
    if (token) this.tools.push(planPart('continuation', token));
  }

  closeCall({ call, json }: OpenCall): void {
    const input = hasText(json) ? parseBoundedJson(json) : call.input;
    if (hasText(json) && input === undefined) this.doubtfulCalls.push({ ...call, input: json });
    else this.add({ type: 'call', call: { ...call, input } });
  }

  /** Takes reasoning out of the start of the answer, unless it came in a field of its own. */
  separateInlineReasoning(model: string, kind: TextKind | undefined): void {
    if (this.answer === '' || this.reasoning.some((block) => block.hasText)) return;
    const inline = findInlineReasoning(this.answer, model, kind);
    // The limit can come before the closing tag, which is then the only sign of reasoning.
    if (!inline && this.hitLimit && kind === 'full' && OPENS_IN_PROMPT.test(model))
      this.startReasoning().abandoned = true;
    if (!inline) return;
    this.answer = this.answer.slice(inline.length);
    const first = this.parts.find((part) => 'type' in part && part.type === 'text');
    if (first) first.text = first.text.slice(inline.length);
    if (!hasText(inline.text)) return;
    // A signature that came beside the answer belongs to this text.
    const block = this.reasoning.find((each) => !each.redacted) ?? this.startReasoning();
    block.append(inline.text).isSummary = inline.isSummary;
    this.parts.sort((left, right) => Number(right === block) - Number(left === block));
  }

  mergeUsage(usage: unknown): void {
    if (isObject(usage)) this.usage = mergeTotals(this.usage ?? {}, usage);
  }
}

/** Totals cover the whole response, so a later one replaces an earlier one. Gateways pad events with zeros. */
function mergeTotals(
  totals: Record<string, unknown>,
  later: JsonObject,
  nested = false,
): Record<string, unknown> {
  for (const name in later) {
    const [known, value] = [totals[name], later[name]];
    if (value === null || value === undefined || (value === 0 && known !== undefined)) continue;
    totals[name] =
      !nested && isObject(known) && isObject(value) ? mergeTotals({ ...known }, value, true) : value;
  }
  return totals;
}

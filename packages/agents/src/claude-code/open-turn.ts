import {
  statedCharsInAnswer,
  type ReasoningBlock,
  type ReasoningRequest,
  type Settings,
  type ToolCall,
  type TurnRecord,
} from '@thinkspan/core';
import { LIMIT_REASONS, readReasoningBlock, readTokens, readToolCall } from '@thinkspan/dialects/anthropic';
import { asArray, asCount, asName, asObject, asString, type JsonObject } from '@thinkspan/helpers';
import type { ResponseLine } from './entry.js';
import { canNameCall, looksUnique } from './ids.js';

const FINAL_STOPS = new Set<unknown>(['end_turn', 'stop_sequence', 'refusal']);
/** No tool call or thinking block is shorter, and no text has more characters to a token. */
const FEWEST_TOKENS_OF_A_BLOCK = 10;
const MOST_CHARS_A_TOKEN = 20;

/** Gathers the lines of one response. */
export class OpenTurn {
  /** The id on its lines, which is empty if they have none. */
  readonly id: string;
  /** The blocks themselves, kept only when content is captured. */
  readonly content: JsonObject[] | undefined;
  /** An earlier response in the session had the same id. */
  sharesId = false;
  lastAt = 0;
  cut = false;

  readonly #responseId: string;
  readonly #first: ResponseLine;
  readonly #blocks: ReasoningBlock[] = [];
  readonly #calls: ToolCall[] = [];
  readonly #lineIds: (string | undefined)[] = [];
  /** A line can repeat the blocks of the lines before it. */
  readonly #thinking: { signature: string; text: unknown }[] = [];
  readonly #reasonFields: readonly string[];
  #last: ResponseLine;
  #reasonChars: number | undefined;
  #request: ReasoningRequest | undefined;
  #stopReason: string | undefined;
  #textLength = 0;
  #endsInText = false;
  #hasOtherOutput = false;
  #malformed = false;
  #cleared = false;
  #inputFollowed = false;

  constructor(
    first: ResponseLine,
    responseId: string,
    request: ReasoningRequest | undefined,
    { captureContent, reasonFields }: Settings,
  ) {
    this.id = first.id;
    this.#responseId = responseId;
    this.#first = this.#last = first;
    this.#request = request;
    this.#reasonFields = reasonFields;
    if (captureContent) this.content = [];
  }

  hasLine(uuid: string | undefined): boolean {
    return this.#lineIds.includes(uuid);
  }

  /** A result or a prompt has come since its last line. */
  sawInput(): void {
    this.#inputFollowed = true;
  }

  /** Results can sit between the lines of one response, so where ids repeat, other signs must tell. */
  isContinuedBy(line: ResponseLine): boolean {
    const { requestId } = this.#first;
    if (line.id !== this.id || (requestId && line.requestId && requestId !== line.requestId)) return false;
    if (line.id === '' && line.malformed !== this.#malformed) return false;
    const sameRequest = requestId !== undefined && requestId === line.requestId && requestId !== line.id;
    if (!this.#inputFollowed || (sameRequest && looksUnique(requestId) && looksUnique(this.id))) return true;
    const [before = 0, now = 0] = [this.#last, line].map(({ usage }) => readTokens(usage).input);
    if (before > 0 && now > 0) return before === now && !(this.isFinalAnswer && !looksUnique(this.id));
    return (sameRequest || (looksUnique(this.id) && !this.sharesId)) && !this.isFinalAnswer;
  }

  /** Adds a line, and returns the tool calls that are new on it. */
  add(line: ResponseLine, uuid: string | undefined, at: number): ToolCall[] {
    this.update(line);
    this.#lineIds.push(uuid);
    this.#inputFollowed = false;
    this.#malformed ||= line.malformed;
    this.lastAt = Math.max(this.lastAt, at);
    const known = this.#calls.length;
    for (const block of line.blocks) {
      const [reasoning, call] = [readReasoningBlock(block), readToolCall(block)];
      if (this.#isRepeat(block, reasoning, call)) continue;
      if (reasoning) this.#blocks.push(Object.assign(reasoning, { model: line.model, open: line.aborted }));
      else this.#hasOtherOutput = true;
      if (call) this.#calls.push(call);
      const text = asString(block.text) ?? '';
      this.#textLength += text.length + (asString(block.thinking)?.length ?? 0);
      this.#reasonChars ??= statedCharsInAnswer(text, this.#reasonFields);
      this.#endsInText = block.type === 'text';
      this.content?.push(block);
    }
    return this.#calls.slice(known);
  }

  callsSeen(call: ToolCall): number {
    return this.#calls.indexOf(call);
  }

  /** Takes what a line says of the whole response. In older versions the usage grows, and the last is right. */
  update(line: ResponseLine): void {
    if (outputTokens(line) >= outputTokens(this.#last)) this.#last = line;
    this.#stopReason = line.stopReason ?? this.#stopReason;
    if (line.display !== undefined) this.#request = { ...this.#request, display: line.display };
    this.cut ||= line.aborted;
    this.#cleared ||= line.cleared;
  }

  /** The user pressed Esc. If the response had called a tool, it was the tool that was stopped. */
  interrupted(): void {
    this.cut ||= this.#stopReason === undefined && !this.#callsApp;
  }

  /** What Claude Code makes up for a response whose connection was cut. */
  get hasPlaceholderEnding(): boolean {
    return this.#stopReason === 'end_turn' && outputTokens(this.#last) === 1;
  }

  /** A guess, since no line says that it is a response's last. Older versions have no stop reason to guess from. */
  get looksWhole(): boolean {
    if (this.cut) return true;
    return (
      this.#stopReason !== undefined &&
      (this.#callsApp || (this.#endsInText && this.#stopReason !== 'tool_use' && !this.#awaitsThinking))
    );
  }

  /** Whether it is safe to close with no later line to show that it is over. */
  get isFinalAnswer(): boolean {
    return (
      this.#endsInText &&
      FINAL_STOPS.has(this.#stopReason) &&
      !this.hasPlaceholderEnding &&
      !this.#awaitsThinking
    );
  }

  /** Whether the agent's work on its prompt ends here. */
  get endsWork(): boolean {
    return FINAL_STOPS.has(this.#stopReason) && !this.#callsApp && !this.cut;
  }

  record(): TurnRecord {
    const { model, usage } = this.#last;
    const fallback = asArray(usage.iterations)
      .map(asObject)
      .findLast(({ type }) => type === 'fallback_message');
    const tokens = readTokens(usage);
    const billed = tokens.reasoning;
    const usageIsPartial = this.#hasPlaceholderUsage;
    // Claude Code writes zero where the API reported nothing.
    const zeroIsUnknown = this.#blocks.length > 0 || this.cut || usageIsPartial || this.#isZeroed;
    return {
      id: this.#responseId,
      model: asName(fallback?.model) ?? model,
      request: this.#request,
      blocks: this.#blocks,
      usage: this.#isZeroed ? {} : tokens,
      usageIsPartial,
      reasoningTokens: billed === 0 && zeroIsUnknown ? undefined : billed,
      finishReason: this.cut ? undefined : this.#stopReason,
      hitLimit: !this.cut && LIMIT_REASONS.includes(this.#stopReason ?? ''),
      cutShort: this.cut ? 'interrupted' : undefined,
      hasOtherOutput: this.#hasOtherOutput,
      malformed: this.#malformed,
      reasonChars: this.#reasonChars,
      carried: this.#cleared ? 'cleared' : undefined,
      swapped: fallback !== undefined,
    };
  }

  get #callsApp(): boolean {
    return this.#calls.some(({ remote }) => !remote);
  }

  get #awaitsThinking(): boolean {
    return this.#blocks.length === 0 && Boolean(readTokens(this.#last.usage).reasoning);
  }

  get #isZeroed(): boolean {
    return outputTokens(this.#last) === 0 && !readTokens(this.#last.usage).input;
  }

  /** The count from the start of the stream, which no later one has replaced, and which is too small to be true. */
  get #hasPlaceholderUsage(): boolean {
    const output = outputTokens(this.#last);
    if (this.#stopReason !== undefined) return false;
    const least =
      (this.#calls.length + this.#blocks.length > 0 ? FEWEST_TOKENS_OF_A_BLOCK : 2) +
      this.#textLength / MOST_CHARS_A_TOKEN;
    return this.#first.isFromStream || (output === outputTokens(this.#first) && output < least);
  }

  #isRepeat(block: JsonObject, reasoning: ReasoningBlock | undefined, call: ToolCall | undefined): boolean {
    if (call?.id !== undefined && canNameCall(call.id)) return this.#calls.some(({ id }) => id === call.id);
    const signature = reasoning?.signature;
    if (!signature) return false;
    // A server with no signatures of its own can put the same marker on every block.
    if (this.#thinking.some((each) => each.signature === signature && each.text === block.thinking))
      return true;
    this.#thinking.push({ signature, text: block.thinking });
    return false;
  }
}

function outputTokens({ usage }: ResponseLine): number {
  return asCount(usage.output_tokens) ?? -1;
}

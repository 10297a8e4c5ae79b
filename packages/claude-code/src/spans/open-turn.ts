import type { ReasoningBlock, ReasoningRequest, ToolCall, TurnRecord } from '@thinkspan/core';
import { LIMIT_REASONS, readReasoningBlock, readTokens, readToolCall } from '@thinkspan/dialects/anthropic';
import { asCount, type JsonObject } from '@thinkspan/helpers';
import type { Answer } from '../transcript/entry.js';

const FINAL_STOPS = new Set<unknown>(['end_turn', 'stop_sequence', 'refusal']);

/** Gathers the lines of one response. */
export class OpenTurn {
  readonly id: string;
  /** The blocks themselves, kept only when content is captured. */
  readonly content: JsonObject[] | undefined;
  callCount = 0;
  lastAt = 0;
  cut = false;

  readonly #blocks: ReasoningBlock[] = [];
  #last: Answer;
  #request: ReasoningRequest | undefined;
  #stopReason: string | undefined;
  #endsInText = false;
  #hasOtherOutput = false;

  constructor(first: Answer, request: ReasoningRequest | undefined, captureContent: boolean) {
    this.id = first.id;
    this.#last = first;
    this.#request = request;
    if (captureContent) this.content = [];
  }

  /** Adds a line, and returns the tool calls on it. */
  add(line: Answer, at: number): ToolCall[] {
    this.update(line);
    this.lastAt = Math.max(this.lastAt, at);
    const calls = [];
    for (const block of line.blocks) {
      const reasoning = readReasoningBlock(block);
      if (reasoning?.signature && this.#blocks.some(({ signature }) => signature === reasoning.signature))
        continue;
      if (reasoning) this.#blocks.push(Object.assign(reasoning, { model: line.model, open: line.aborted }));
      else this.#hasOtherOutput = true;
      const call = readToolCall(block);
      if (call) calls.push(this.content ? call : { ...call, input: undefined });
      if (call && !call.remote) this.callCount++;
      this.#endsInText = block.type === 'text';
      this.content?.push(block);
    }
    return calls;
  }

  /** Takes what a line says of the whole response. In older versions the usage grows, and the last is right. */
  update(line: Answer): void {
    if (outputTokens(line) >= outputTokens(this.#last)) this.#last = line;
    this.#stopReason = line.stopReason ?? this.#stopReason;
    if (line.display !== undefined) this.#request = { ...this.#request, display: line.display };
    this.cut ||= line.aborted;
  }

  /** The user pressed Esc. If the response had called a tool, it was the tool that was stopped. */
  interrupted(): void {
    this.cut ||= this.#stopReason === undefined && this.callCount === 0;
  }

  /** What Claude Code makes up for a response whose connection was cut. */
  get hasPlaceholderEnding(): boolean {
    return this.#stopReason === 'end_turn' && outputTokens(this.#last) === 1;
  }

  /** No line says that it is the last, but these are how a response ends. */
  get looksWhole(): boolean {
    return this.cut || this.callCount > 0 || (this.#endsInText && this.#stopReason !== 'tool_use');
  }

  /** Whether it is safe to close with no later line to show that it is over. */
  get isFinalAnswer(): boolean {
    const awaitsThinking = this.#blocks.length === 0 && Boolean(readTokens(this.#last.usage).reasoning);
    return (
      this.#endsInText && FINAL_STOPS.has(this.#stopReason) && !this.hasPlaceholderEnding && !awaitsThinking
    );
  }

  /** Whether the agent's work on its prompt ends here. */
  get endsWork(): boolean {
    return FINAL_STOPS.has(this.#stopReason) && this.callCount === 0 && !this.cut;
  }

  record(): TurnRecord {
    const { model, usage } = this.#last;
    const { reasoning: billed, ...tokens } = readTokens(usage);
    return {
      id: this.id,
      model,
      request: this.#request,
      blocks: this.#blocks,
      usage: tokens,
      // Claude Code writes zero where the API reported nothing.
      reasoningTokens: billed === 0 && (this.#blocks.length > 0 || this.cut) ? undefined : billed,
      finishReason: this.cut ? undefined : this.#stopReason,
      hitLimit: !this.cut && LIMIT_REASONS.includes(this.#stopReason ?? ''),
      cutShort: this.cut ? 'interrupted' : undefined,
      hasOtherOutput: this.#hasOtherOutput,
    };
  }
}

function outputTokens({ usage }: Answer): number {
  return asCount(usage.output_tokens) ?? -1;
}

import {
  namesLanguageModel,
  statedCharsInAnswer,
  textKindOf,
  type CutShort,
  type ReasoningRequest,
  type Settings,
  type TurnRecord,
  type Usage,
} from '@thinkspan/core';
import { asCount, asName, asObject, isObject, type JsonObject } from '@thinkspan/helpers';
import { givenBy, type CarryRules, type GivenReasoning } from '../carried/given.js';
import { TurnBuilder } from './turn-builder.js';

/** The one event that is not JSON. OpenAI's streams end with it, and gateways add it to any format. */
export const END_MARK = '[DONE]';

export interface ReadOptions extends Settings {
  /** The model that was asked for, which stands in until the response names one. */
  model?: string;
  /** The request asked that the response go on running if its connection ends. */
  background?: boolean;
}

export interface Tokens extends Usage {
  reasoning?: number;
}

/** How a format differs from one in which every turn that reasoned has a block. */
export interface Traits extends CarryRules {
  /** It is normal to be billed for reasoning of which nothing comes. */
  mayOmitReasoning?: boolean;
  /** A turn with no reasoning block proves nothing until its usage has come. */
  needsUsage?: boolean;
  /** The request says whether text is a title, so a summary that is only headings stays a summary. */
  declaresTitles?: boolean;
  /** Its events have no names of their own, so another API's can look the same. */
  hasPlainEvents?: boolean;
}

/** Reads one response, whole or as events, into a turn. Each dialect supplies what the JSON means. */
export abstract class ResponseReader {
  /** Something came that has the shape of this format. */
  recognized = false;
  /** The response has said how it ended, so that nothing is lost if no more of it is read. */
  whole = false;
  /** Not even usage will follow. */
  done = false;
  /** The response runs on the server by itself, and can be fetched later. */
  inBackground = false;
  /** The type of an error that came in place of the rest of the response. */
  errorType: string | undefined;
  built: TurnBuilder;
  /** What the app is to send back. Set by `finish`, unless the response is in doubt. */
  given: GivenReasoning | undefined;

  protected readonly options: ReadOptions;
  protected readonly traits: Traits = {};
  /** What was asked to be shown, where the response repeats it. */
  protected echoedRequest: ReasoningRequest | undefined;
  protected malformed = false;
  /** The response named its own format. */
  protected isUnmistakable = false;
  /** Usage came early in the stream, and not again at its end. */
  protected usageIsStale = false;

  constructor(options: ReadOptions) {
    this.options = options;
    this.built = new TurnBuilder(options.captureContent);
  }

  /** Whether what came is a model's response, and not another API's that has some of the same fields. */
  get isFromModel(): boolean {
    if (!this.recognized || this.isUnmistakable) return this.recognized;
    const { model, usage, reasoning, hasOtherOutput, finishReason } = this.built;
    const { input, output } = this.readTokens(usage ?? {});
    return (
      (input ?? output) !== undefined ||
      reasoning.length > 0 ||
      (hasOtherOutput && finishReason !== undefined) ||
      namesLanguageModel(model)
    );
  }

  /** The stream of the response `id` is about to go on from where it broke off. */
  resume(id: string): void {
    this.errorType = undefined;
    this.inBackground = true;
    if (this.recognized) return;
    // Another process read the start, which may have held reasoning.
    Object.assign(this.built, { id, incomplete: true });
    this.built.startReasoning().abandoned = true;
  }

  /** Reads a response that is not streamed. */
  body(body: unknown): void {
    this.readBody(body);
    if (this.inBackground && !this.whole) return;
    this.malformed ||= !this.whole && this.errorType === undefined;
    this.whole = this.done = true;
  }

  event(event: unknown): void {
    if (isObject(event)) this.readEvent(event);
    else if (event === END_MARK) this.readEndMark();
    else this.malformed = true;
    this.isUnmistakable ||= this.recognized && !this.traits.hasPlainEvents;
  }

  /** The rest cannot be read, and may hold anything, so what came before proves nothing either. */
  giveUp(): void {
    this.built.reasoning.length = 0;
    this.built.answer = '';
    this.malformed = true;
  }

  /** Ends the reading. Each field is named, since a spread followed by more fields is slow on Node.js 20. */
  finish(request: ReasoningRequest | undefined, stoppedBy: CutShort | undefined): TurnRecord {
    this.settle();
    const { built, traits, model = '' } = this;
    if (this.whole && !built.hitLimit)
      for (const call of built.doubtfulCalls) built.add({ type: 'call', call });
    const { input, output, cacheRead, cacheWrite, reasoning } = built.usage
      ? this.readTokens(built.usage)
      : {};
    const kind = textKindOf(model, this.options.fullModels);
    // Reasoning that is inside the answer goes back with it, so it is taken out only after this.
    if (this.whole && !this.malformed && !built.incomplete && built.reasoning.length > 0)
      this.given = givenBy(built, traits, { kind, billed: reasoning, inBackground: this.inBackground });
    built.separateInlineReasoning(model, kind);
    const usageIsFinal = this.whole || built.finishReason !== undefined;
    const lacksUsage = traits.needsUsage && !(usageIsFinal && !this.usageIsStale && Boolean(output ?? input));
    return {
      id: built.id,
      model: built.model,
      finishReason: built.finishReason,
      hitLimit: built.hitLimit,
      droppedBlocks: built.droppedBlocks,
      hasOtherOutput: built.hasOtherOutput,
      incomplete: built.incomplete,
      reasonChars: statedCharsInAnswer(built.answer, this.options.reasonFields),
      request: request ?? this.echoedRequest,
      cutShort: this.errorType ? 'request_failed' : this.whole && !lacksUsage ? undefined : stoppedBy,
      blocks: built.reasoning.map((block) => block.toBlock(!traits.declaresTitles)),
      usage: { input, output, cacheRead, cacheWrite },
      reasoningTokens: usageIsFinal ? reasoning : undefined,
      mayOmitReasoning: traits.mayOmitReasoning,
      lacksUsage,
      malformed: this.malformed,
    };
  }

  /** It sets `whole` if the body is a finished response. */
  protected abstract readBody(body: unknown): void;
  protected abstract readEvent(event: JsonObject): void;
  /** Normalises the vendor's usage: input includes the cache, and output includes reasoning. */
  protected abstract readTokens(usage: JsonObject): Tokens;

  protected readEndMark(): void {
    this.done = this.whole;
  }

  /** Decides what only the end of the response can show. */
  protected settle(): void {
    // Most formats close each block as they go.
  }

  protected get model(): string | undefined {
    return this.built.model ?? this.options.model;
  }

  protected identify(id: unknown, model: unknown): void {
    this.recognized = true;
    this.built.id ??= asName(id);
    this.built.model = asName(model) ?? this.built.model;
  }

  /** A gateway that retries can begin a second response in one stream. The first is dropped, and that is marked. */
  protected restart(): void {
    const { reasoning, hasOtherOutput, incomplete } = this.built;
    this.built = new TurnBuilder(this.options.captureContent);
    this.built.incomplete = incomplete || hasOtherOutput || reasoning.length > 0;
    this.whole = false;
  }

  protected stop(reason: unknown, ...limitReasons: string[]): void {
    const finishReason = asName(reason);
    if (finishReason === undefined) return;
    this.built.finishReason = finishReason;
    this.built.hitLimit ||= limitReasons.includes(finishReason);
  }

  /** An error's message can quote the request, so only its type is kept. */
  protected fail(error: unknown): void {
    const { type, status, code } = asObject(error);
    const name = [type, status, code].map(asName).find((each) => each && /^[\w.-]{1,80}$/.test(each));
    this.errorType ??= name ?? asCount(code)?.toString() ?? '_OTHER';
  }

  /** The objects of a list. Anything else in it, or in its place, makes the response malformed. */
  protected objects(list: unknown): JsonObject[] {
    if (list === undefined || list === null) return [];
    const objects = Array.isArray(list) ? list.filter(isObject) : [];
    this.malformed ||= !Array.isArray(list) || objects.length < list.length;
    return objects;
  }

  /** A field that must be text if it is there at all. */
  protected text(value: unknown): string {
    if (typeof value === 'string') return value;
    this.malformed ||= value !== undefined && value !== null;
    return '';
  }
}

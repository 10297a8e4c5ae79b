import { SpanKind, SpanStatusCode, type Context, type Span, type Tracer } from '@opentelemetry/api';
import {
  ATTR,
  classify,
  SEMCONV,
  turnAttributes,
  type Attributes,
  type CutShort,
  type ReasoningRequest,
  type Settings,
  type ToolCall,
} from '@thinkspan/core';
import {
  readReasoningRequest,
  requestContent,
  responseContent,
  ResponseReader,
  type ToolListener,
  type ToolResult,
} from '@thinkspan/dialects';
import { asCount, asObject, asString, type JsonObject } from '@thinkspan/helpers';
import { borrowSpan, ownSpan, type HeldSpan } from './borrowed-span.js';
import type { Deadlines, Waiting } from './deadlines.js';
import { guard } from './guard.js';
import { spanContextOf } from './otel-globals.js';
import type { CallListener } from './sdk/internals.js';
import type { ToolRegistry } from './tool-registry.js';
import type { ToolScope, ToolSpan } from './tool-span.js';

export interface CallSetting {
  settings: Settings;
  tracer: Tracer;
  tools: ToolRegistry;
  deadlines: Deadlines;
  parent: Context;
  /** The provider and conversation, which the turn's tool spans carry too. */
  shared: Attributes;
}

/** Starts the span of a call that the SDK does not trace, as the GenAI conventions describe it. */
export function startChatSpan(params: JsonObject, baseUrl: string, setting: CallSetting): Span {
  const model = asString(params.model);
  const server = URL.parse(baseUrl);
  const attributes = {
    ...setting.shared,
    [SEMCONV.OPERATION]: 'chat',
    [SEMCONV.REQUEST_MODEL]: model,
    [SEMCONV.REQUEST_MAX_TOKENS]: asCount(params.max_tokens),
    [SEMCONV.REQUEST_REASONING_LEVEL]: asString(asObject(params.output_config).effort),
    [SEMCONV.REQUEST_STREAM]: params.stream ? true : undefined,
    [SEMCONV.SERVER_ADDRESS]: server?.hostname,
    [SEMCONV.SERVER_PORT]: server
      ? Number(server.port || (server.protocol === 'http:' ? 80 : 443))
      : undefined,
  };
  const name = model ? `chat ${model}` : 'chat';
  return setting.tracer.startSpan(name, { kind: SpanKind.CLIENT, attributes }, setting.parent);
}

/** One API call, from its request until its `chat` span ends. */
export class ChatCall implements CallListener, ToolListener, Waiting {
  idleSince: number | undefined;

  readonly #setting: CallSetting;
  readonly #held: HeldSpan;
  readonly #borrowed: boolean;
  readonly #reader: ResponseReader;
  readonly #scope: ToolScope;
  readonly #request: ReasoningRequest;
  readonly #requestedModel: string | undefined;
  readonly #requestContent: Attributes | undefined;
  readonly #startedAt = Date.now();
  readonly #toolSpans: ToolSpan[] = [];
  #streaming = false;
  #judged = false;
  #sdkIsDone: boolean;
  #ended = false;

  constructor(params: JsonObject, span: Span, borrowed: boolean, setting: CallSetting) {
    const captureContent = setting.settings.captureContent && span.isRecording();
    this.#setting = setting;
    this.#borrowed = borrowed;
    this.#sdkIsDone = !borrowed || !span.isRecording();
    this.#held = this.#sdkIsDone
      ? ownSpan(span)
      : borrowSpan(span, () => {
          this.#sdkIsDone = true;
          if (this.#judged) this.#end();
        });
    this.#reader = new ResponseReader(captureContent, this);
    this.#request = readReasoningRequest(params.thinking);
    this.#requestedModel = asString(params.model);
    // Read now, because the app goes on to change its history.
    if (captureContent) this.#requestContent = guard(() => requestContent(params.system, params.messages));
    this.#scope = {
      tracer: setting.tracer,
      deadlines: setting.deadlines,
      captureContent,
      attributes: setting.shared,
      loop: spanContextOf(setting.parent) ?? span.spanContext(),
      chat: span.spanContext(),
    };
    setting.deadlines.add(this);
  }

  get span(): Span {
    return this.#held.span;
  }

  responded(): void {
    this.idleSince = Date.now();
  }

  message(body: unknown): void {
    if (this.#judged) return;
    this.#reader.readMessage(asObject(body));
    this.stopped('not_observed');
  }

  event(event: unknown): void {
    if (this.#judged) return;
    this.#streaming = true;
    this.idleSince = Date.now();
    this.#reader.readEvent(asObject(event));
    if (this.#reader.complete) this.#judge(undefined);
  }

  stopped(why: CutShort, errorType?: string): void {
    if (this.#judged) return;
    if (why === 'request_failed' && !this.#borrowed) {
      this.span
        .setStatus({ code: SpanStatusCode.ERROR })
        .setAttribute(SEMCONV.ERROR_TYPE, errorType ?? '_OTHER');
    }
    this.#judge(this.#reader.complete ? undefined : why);
  }

  abandon(): void {
    const unread = this.idleSince !== undefined && !this.#streaming;
    this.#sdkIsDone = false;
    this.stopped(unread ? 'not_observed' : 'interrupted');
    if (this.#ended) return;
    this.span.setAttribute(ATTR.TIMING, 'inferred');
    this.#end(this.idleSince);
  }

  toolCalled(call: ToolCall): void {
    const askedAt = this.#streaming ? Date.now() : this.#startedAt;
    this.#toolSpans.push(this.#setting.tools.add(call, this.#scope, askedAt));
  }

  toolAnswered(result: ToolResult): void {
    this.#setting.tools.pending(result.callId)?.answered(result);
  }

  #judge(cutShort: CutShort | undefined): void {
    this.#judged = true;
    const turn = this.#reader.turn(this.#request, cutShort);
    const model = turn.model ?? this.#requestedModel;
    const verdict = classify(turn.model ? turn : { ...turn, model }, this.#setting.settings);
    this.span
      .setAttributes(turnAttributes(turn, verdict))
      .setAttribute(ATTR.SOURCE, 'anthropic-sdk')
      .setAttribute(ATTR.TIMING, 'measured');
    if (this.#sdkIsDone) this.#end();

    const now = Date.now();
    for (const tool of this.#toolSpans.splice(0)) tool.turnEnded({ id: turn.id, model, verdict }, now);
  }

  #end(time?: number): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#setting.deadlines.delete(this);
    // Content goes on last, so that it replaces the larger copy that the SDK's content mode records.
    guard(() => {
      const { content } = this.#reader;
      if (this.#requestContent) this.span.setAttributes(this.#requestContent);
      if (content?.length) this.span.setAttributes(responseContent(content, this.#reader.finishReason));
    });
    guard(() => {
      this.#held.end(time);
    });
  }
}

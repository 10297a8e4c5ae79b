import { isSpanContextValid, trace, type Context, type Span } from '@opentelemetry/api';
import { ATTR, SEMCONV } from '@thinkspan/core';
import { anthropic } from '@thinkspan/dialects';
import { asName, asObject, asString, isObject } from '@thinkspan/helpers';
import { guard, warnOnce } from '../../guard.js';
import { contextManager } from '../../otel-globals.js';
import type { ChatCall } from '../../recorder/chat-call.js';
import { HeldSpan } from '../../recorder/held-span.js';
import type { PreparedRequest, Recorder } from '../../recorder/recorder.js';
import type { Ownership } from '../ownership.js';
import {
  clientOf,
  errorType,
  helperSpan,
  interceptSpans,
  providerName,
  watchCall,
  type Client,
  type StartSpan,
} from './internals.js';
import { patchPrototype } from './patch.js';

/** A call on its way into the SDK, which starts its span before the method returns. */
interface Entering {
  parent: Context;
  sdkSpan?: Span;
}

/** Watches the methods of `@anthropic-ai/sdk`. Unlike the fetch tap, it also sees the SDK's retries and tool runner. */
export class AnthropicSdkTap {
  readonly #recorder: Recorder;
  readonly #ownership: Ownership;
  #entering: Entering | undefined;

  constructor(recorder: Recorder, ownership: Ownership) {
    this.#recorder = recorder;
    this.#ownership = ownership;
  }

  /** Patches the copy of the SDK that `client` comes from. Returns whether it is such a client. */
  instrument(client: object): boolean {
    const { messages, beta } = asObject(client);
    const prototypes = [messages, asObject(beta).messages]
      .filter(isObject)
      .map((resource) => asObject(Object.getPrototypeOf(resource)))
      .filter((prototype) => typeof prototype.create === 'function');
    for (const prototype of prototypes) this.patch(prototype);
    return prototypes.length > 0;
  }

  patch(messagesPrototype: object): void {
    const helper = (resource: object, [params]: unknown[], invoke: () => unknown) =>
      this.#enter(
        this.#recorder.enabled ? guard(() => this.#prepareHelper(resource, params)) : undefined,
        invoke,
      );
    patchPrototype(messagesPrototype, {
      create: (resource, args, invoke) => this.#create(resource, args, invoke),
      // These start a span before they reach `create`.
      stream: helper,
      toolRunner: helper,
    });
  }

  #prepareHelper(resource: object, params: unknown): Entering | undefined {
    const client = clientOf(resource);
    if (!this.#recorder.tracer(client.openTelemetry?.tracerProvider)) return undefined;
    interceptSpans(client, this.#intercept);
    return { parent: this.#recorder.parentOf(anthropic, anthropic.readRequest(asObject(params), '')) };
  }

  #create(resource: object, [params, options]: unknown[], invoke: () => unknown): unknown {
    const client = clientOf(resource);
    const request = this.#recorder.enabled ? guard(() => this.#prepare(client, params)) : undefined;
    if (!request) return invoke();
    const entering = { parent: request.parent, sdkSpan: helperSpan(options) };
    const startCall = () => guard(() => this.#startCall(client, request, entering.sdkSpan, options));
    const send = () => this.#ownership.during(anthropic, invoke);

    // A span of Thinkspan's own starts first, so that it is the parent of the HTTP request's span.
    const ownCall = guard(() => interceptSpans(client, this.#intercept)) ? undefined : startCall();
    let promise: unknown;
    try {
      promise = ownCall?.ownSpan
        ? contextManager().with(trace.setSpan(request.parent, ownCall.ownSpan), send)
        : this.#enter(entering, send);
    } catch (error) {
      guard(() => (ownCall ?? startCall())?.stopped('request_failed', errorType(error)));
      throw error;
    }

    guard(() => {
      const call = ownCall ?? startCall();
      if (!call || watchCall(promise, client, call)) return;
      warnOnce(
        'shape',
        'cannot watch the responses of this @anthropic-ai/sdk, so its turns are marked unknown.',
      );
      call.stopped('not_observed');
    });
    return promise;
  }

  #prepare(client: Client, params: unknown): PreparedRequest | undefined {
    const provider = client.openTelemetry?.tracerProvider;
    return this.#recorder.prepare(anthropic, anthropic.readRequest(asObject(params), ''), { provider });
  }

  #enter(entering: Entering | undefined, invoke: () => unknown): unknown {
    const outer = this.#entering;
    this.#entering = entering;
    try {
      return invoke();
    } finally {
      this.#entering = outer;
    }
  }

  readonly #intercept =
    (start: StartSpan): StartSpan =>
    (name, options, parent) => {
      const { [SEMCONV.OPERATION]: operation, [SEMCONV.TOOL_CALL_ID]: callId } = options?.attributes ?? {};
      const entering = operation === 'chat' ? this.#entering : undefined;
      const span = start(name, options, parent ?? entering?.parent);
      if (entering) entering.sdkSpan = span;
      if (!this.#recorder.enabled) return span;
      if (operation === 'invoke_agent') {
        span.setAttributes({ [ATTR.SOURCE]: 'anthropic-sdk', [ATTR.TIMING]: 'measured' });
      } else if (operation === 'execute_tool') {
        const known = this.#recorder.tools.find({ id: asName(callId), name: '' }, span.spanContext().traceId);
        // The runner sets no status on a run that was cancelled.
        known?.span?.adopt(span, 'unanswered');
      }
      return span;
    };

  #startCall(
    client: Client,
    request: PreparedRequest,
    sdkSpan: Span | undefined,
    options: unknown,
  ): ChatCall {
    // The SDK's span is a stand-in when the only provider is one that the SDK does not know of.
    const held =
      sdkSpan && isRealSpan(sdkSpan, request.parent)
        ? HeldSpan.borrow(sdkSpan, this.#recorder.deadlines)
        : undefined;
    return this.#recorder.start(request, {
      source: 'anthropic-sdk',
      attributes: {
        [SEMCONV.PROVIDER]: providerName(client),
        [SEMCONV.CONVERSATION_ID]: asString(asObject(asObject(options).openTelemetry).conversationId),
      },
      server: held ? undefined : (URL.parse(client.baseURL) ?? undefined),
      held,
    });
  }
}

/** With no provider, the API hands back an invalid span context, or the parent's own. */
function isRealSpan(span: Span, parent: Context): boolean {
  const spanContext = span.spanContext();
  return isSpanContextValid(spanContext) && spanContext.spanId !== trace.getSpanContext(parent)?.spanId;
}

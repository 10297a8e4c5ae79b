import {
  isSpanContextValid,
  trace,
  type Context,
  type Span,
  type Tracer,
  type TracerProvider,
} from '@opentelemetry/api';
import { ATTR, SCOPE, SEMCONV, type Settings } from '@thinkspan/core';
import { asObject, asString, type JsonObject } from '@thinkspan/helpers';
import { ChatCall, startChatSpan, type CallSetting } from './chat-call.js';
import { Deadlines } from './deadlines.js';
import { guard, warnOnce } from './guard.js';
import { activeContextOr, contextManager, registeredProvider } from './otel-globals.js';
import {
  clientOf,
  errorType,
  helperSpan,
  interceptSpans,
  providerName,
  watchCall,
  type Client,
  type StartSpan,
} from './sdk/internals.js';
import { patchPrototype } from './sdk/patch.js';
import { ToolRegistry } from './tool-registry.js';

/** A request on its way into the SDK, which starts its span before the method returns. */
interface Request {
  client: Client;
  params: JsonObject;
  parent: Context;
  sdkTraces: boolean;
  sdkSpan?: Span;
}

/** Watches the SDK's methods, and gives each API call one `ChatCall`. */
export class Observer {
  enabled = false;
  settings: Settings;
  /** The provider that the app named, in place of the registered one. */
  provider: TracerProvider | undefined;
  /** Set by `thinkspan/register`, to start a provider when a span is due and the app has none. */
  ensureProvider: (() => void) | undefined;

  readonly tools = new ToolRegistry();
  readonly deadlines: Deadlines;
  #entering: Request | undefined;

  constructor(settings: Settings, maxWaitMs: number) {
    this.settings = settings;
    this.deadlines = new Deadlines(maxWaitMs);
  }

  patch(messagesPrototype: object): void {
    const helper = (resource: object, [params]: unknown[], invoke: () => unknown) =>
      this.#enter(this.#prepare(resource, params), invoke);
    patchPrototype(messagesPrototype, {
      create: (resource, args, invoke) => this.#create(resource, args, invoke),
      // These start a span before they reach `create`.
      stream: helper,
      toolRunner: helper,
    });
  }

  tracer(clientProvider?: TracerProvider): Tracer | undefined {
    if (!clientProvider && !this.provider) this.ensureProvider?.();
    return (clientProvider ?? this.provider ?? registeredProvider())?.getTracer(SCOPE.name, SCOPE.version);
  }

  #create(resource: object, [params, options]: unknown[], invoke: () => unknown): unknown {
    const request = this.#prepare(resource, params);
    if (!request) return invoke();
    request.sdkSpan = helperSpan(options);

    // A span of Thinkspan's own starts first, so that it is the parent of the HTTP request's span.
    const ownCall = request.sdkTraces ? undefined : this.#startCall(request, options);
    const call = () => (request.sdkTraces ? this.#startCall(request, options) : ownCall);
    let promise: unknown;
    try {
      promise = ownCall
        ? contextManager().with(trace.setSpan(request.parent, ownCall.span), invoke)
        : this.#enter(request, invoke);
    } catch (error) {
      guard(() => call()?.stopped('request_failed', errorType(error)));
      throw error;
    }

    guard(() => {
      const started = call();
      if (!started || watchCall(promise, request.client, started)) return;
      warnOnce(
        'shape',
        'cannot watch the responses of this @anthropic-ai/sdk, so its turns are marked unknown.',
      );
      started.stopped('not_observed');
    });
    return promise;
  }

  #prepare(resource: object, body: unknown): Request | undefined {
    if (!this.enabled) return undefined;
    return guard(() => {
      const client = clientOf(resource);
      if (!this.tracer(client.openTelemetry?.tracerProvider)) {
        warnOnce(
          'provider',
          "no tracer provider is registered. Register one, or import 'thinkspan/register'.",
        );
        return undefined;
      }
      const params = asObject(body);
      const parent = activeContextOr(this.tools.readRequest(params.messages));
      return { client, params, parent, sdkTraces: interceptSpans(client, (start) => this.#intercept(start)) };
    });
  }

  #enter(request: Request | undefined, invoke: () => unknown): unknown {
    const outer = this.#entering;
    this.#entering = request;
    try {
      return invoke();
    } finally {
      this.#entering = outer;
    }
  }

  #intercept(start: StartSpan): StartSpan {
    return (name, options, parent) => {
      const { [SEMCONV.OPERATION]: operation, [SEMCONV.TOOL_CALL_ID]: callId } = options?.attributes ?? {};
      const request = operation === 'chat' ? this.#entering : undefined;
      const span = start(name, options, parent ?? request?.parent);
      if (request) request.sdkSpan = span;
      if (!this.enabled) return span;
      if (operation === 'invoke_agent') {
        span.setAttributes({ [ATTR.SOURCE]: 'anthropic-sdk', [ATTR.TIMING]: 'measured' });
      } else if (operation === 'execute_tool' && typeof callId === 'string') {
        const tool = this.tools.pending(callId);
        if (tool && !tool.isMeasured) tool.adopt(span);
      }
      return span;
    };
  }

  #startCall({ client, params, parent, sdkSpan }: Request, options: unknown): ChatCall | undefined {
    return guard(() => {
      const tracer = this.tracer(client.openTelemetry?.tracerProvider);
      if (!tracer) return undefined;
      const shared = {
        [SEMCONV.PROVIDER]: providerName(client),
        [SEMCONV.CONVERSATION_ID]: asString(asObject(asObject(options).openTelemetry).conversationId),
      };
      const { settings, tools, deadlines } = this;
      const setting: CallSetting = { settings, tracer, tools, deadlines, parent, shared };
      // The SDK's span is a stand-in when the only provider is one that the SDK does not know of.
      const borrowed = sdkSpan !== undefined && isRealSpan(sdkSpan, parent);
      const span = borrowed ? sdkSpan : startChatSpan(params, client.baseURL, setting);
      return new ChatCall(params, span, borrowed, setting);
    });
  }
}

/** With no provider, the API hands back an invalid span context, or the parent's own. */
function isRealSpan(span: Span, parent: Context): boolean {
  const spanContext = span.spanContext();
  return isSpanContextValid(spanContext) && spanContext.spanId !== trace.getSpanContext(parent)?.spanId;
}

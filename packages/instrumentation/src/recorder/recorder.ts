import type { Context, SpanContext, TracerProvider } from '@opentelemetry/api';
import {
  SCOPE,
  unseenTurn,
  type AskingTurn,
  type Attributes,
  type ReasoningRequest,
  type Settings,
  type Source,
} from '@thinkspan/core';
import { History, requestContent, type Dialect, type RequestFacts } from '@thinkspan/dialects';
import { guard, warnOnce } from '../guard.js';
import { contextManager, currentProvider, spanContextOf, withFallbackSpan } from '../otel-globals.js';
import { BackgroundResponses } from './background.js';
import { ChatCall } from './chat-call.js';
import { Deadlines } from './deadlines.js';
import type { Output } from './held-span.js';
import { OtherTracers } from './other-tracers.js';
import { ToolRegistry } from './tool-registry.js';
import type { Answer, Client, Opening } from './turn-trail.js';

/** Past this many responses that the app is not reading, the oldest are given up. With content, each weighs far more. */
const MAX_UNREAD_CALLS = 10_000;

/** All that a call keeps of its request. It holds none of the app's objects, which can be large. */
export interface PreparedRequest extends Pick<
  RequestFacts,
  'model' | 'maxTokens' | 'effort' | 'stream' | 'background'
> {
  dialect: Dialect;
  /** Left out when the request's body was not seen. */
  reasoning: ReasoningRequest | undefined;
  settings: Settings;
  output: Output;
  parent: Context;
  /** The root of the loop that the request continues. */
  loop: SpanContext | undefined;
  client: Client | undefined;
  opening: Opening | undefined;
  historyLength: number;
  content: Attributes | undefined;
  /** The turn that stopped in the middle, if this request asks for the rest. */
  unfinished: AskingTurn | undefined;
}

export interface PrepareOptions {
  /** The context in which the app made the call. The default is the active one. */
  context?: Context;
  /** The provider for this call alone. */
  provider?: TracerProvider;
  client?: Client;
}

export interface CallOptions {
  source: Source;
  /** The provider and conversation, which the turn's tool spans carry too. */
  attributes: Attributes;
  server?: Pick<URL, 'host' | 'hostname' | 'port' | 'protocol'>;
  /** When the call began, if that was before its request was known. */
  startTime?: number;
  /** Another tap may see the same call further on, so there is no span until the response has come. */
  isOuter?: boolean;
  /** Only the response can show that this is a model's call, so there is no span until it does. */
  unconfirmed?: boolean;
  /** The request only fetches a response that an earlier one began. */
  isPoll?: boolean;
  /** The id of the response whose stream this takes up where it broke off. */
  resumes?: string;
}

/** Turns a call in any dialect, from any tap, into its `chat` span and its tools' spans. */
export class Recorder {
  enabled = false;
  settings: Settings;
  /** The provider that the app named, in place of the registered one. */
  provider: TracerProvider | undefined;
  /** Set by `thinkspan/register`, to start a provider when a span is due and the app has none. */
  ensureProvider: (() => void) | undefined;
  onEnded: Output['ended'];

  readonly tools = new ToolRegistry();
  readonly background = new BackgroundResponses();
  readonly deadlines: Deadlines;
  /** The calls whose turn has not been judged yet. */
  readonly openCalls: Deadlines;
  readonly otherTracers: OtherTracers;

  constructor(settings: Settings, maxWaitMs: number) {
    this.settings = settings;
    this.deadlines = new Deadlines(maxWaitMs);
    this.openCalls = new Deadlines(maxWaitMs, () =>
      this.settings.captureContent ? MAX_UNREAD_CALLS / 10 : MAX_UNREAD_CALLS,
    );
    this.otherTracers = new OtherTracers(this.tools, this.deadlines);
  }

  output(clientProvider?: TracerProvider): Output | undefined {
    if (!clientProvider && !this.provider) this.ensureProvider?.();
    const tracer = (clientProvider ?? this.provider ?? currentProvider())?.getTracer(
      SCOPE.name,
      SCOPE.version,
    );
    if (!tracer)
      warnOnce('provider', "no tracer provider is registered. Register one, or import 'thinkspan/register'.");
    return tracer && { tracer, ended: this.onEnded };
  }

  /** Reads a request now, because the app goes on to change its history, and ends the tool calls that it answers. */
  prepare(dialect: Dialect, facts: RequestFacts, options: PrepareOptions = {}): PreparedRequest | undefined {
    const output = this.output(options.provider);
    if (!output) return undefined;
    const { settings } = this;
    const active = options.context ?? contextManager().active();
    const answer: Answer = {
      history: new History(dialect, facts.history),
      client: options.client,
      previousResponseId: facts.previousResponseId,
      continuationToken: facts.continuationToken,
      traceId: spanContextOf(active)?.traceId,
    };
    const continued = this.tools.turnContinuedBy(answer);
    if (continued) this.tools.endAnswered(answer, continued);
    const id = facts.continuationToken;
    const last = facts.history.length - 1;
    return {
      dialect,
      model: facts.model,
      reasoning: facts.reasoning,
      maxTokens: facts.maxTokens,
      effort: facts.effort,
      stream: facts.stream,
      background: facts.background,
      unfinished:
        id === undefined ? undefined : (this.tools.find({ id, name: '' })?.scope.turn.asking ?? unseenTurn()),
      settings,
      output,
      loop: continued?.loop,
      parent: withFallbackSpan(active, continued?.loop),
      client: options.client,
      opening: continued ? continued.opening : { index: last, print: answer.history.printOfEntry(last) },
      historyLength: facts.history.length,
      content: settings.captureContent && last >= 0 ? guard(() => requestContent(dialect, facts)) : undefined,
    };
  }

  /** Ends every span that waits. Returns whether there was one. */
  abandonAll(): boolean {
    // A call that ends can leave tool spans waiting.
    return [this.openCalls.abandonAll(), this.deadlines.abandonAll()].includes(true);
  }

  start(request: PreparedRequest, options: CallOptions): ChatCall {
    return new ChatCall(this, request, options);
  }
}

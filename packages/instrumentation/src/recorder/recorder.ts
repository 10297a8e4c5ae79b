import type { TracerProvider } from '@opentelemetry/api';
import {
  checkSettings,
  readSettings,
  SCOPE,
  unseenTurn,
  type Environment,
  type Settings,
} from '@thinkspan/core';
import {
  compareReasoning,
  History,
  requestContent,
  SummarySwitch,
  type Dialect,
  type RequestFacts,
} from '@thinkspan/dialects';
import { guard, warnOnce } from '../guard.js';
import { contextManager, currentProvider, spanContextOf, withFallbackSpan } from '../otel-globals.js';
import { BackgroundResponses } from './background.js';
import { requestAttributes, type CallOptions, type KeptRequest } from './call-request.js';
import { ChatCall } from './chat-call.js';
import { Deadlines } from './deadlines.js';
import type { Output } from './held-span.js';
import { OtherTracers } from './other-tracers.js';
import { ToolRegistry } from './tool-registry.js';
import type { FollowUp } from './turn-trail.js';

/** Past this many responses that the app is not reading, the oldest are given up. With content, each weighs far more. */
const MAX_UNREAD_CALLS = 10_000;
const DEFAULT_MAX_WAIT_SECONDS = 600;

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
  readonly summaries = new SummarySwitch(() => this.settings, warnOnce);
  readonly background = new BackgroundResponses<ChatCall>();
  readonly deadlines: Deadlines;
  /** The calls whose turn has not been judged yet. */
  readonly openCalls: Deadlines;
  readonly otherTracers: OtherTracers;

  constructor(env: Environment) {
    const seconds = Number(env.THINKSPAN_MAX_WAIT_SECONDS);
    const maxWaitMs = (seconds > 0 ? seconds : DEFAULT_MAX_WAIT_SECONDS) * 1000;
    this.settings = readSettings(env);
    for (const { message } of checkSettings(env)) warnOnce(message, message);
    this.deadlines = new Deadlines(maxWaitMs);
    this.openCalls = new Deadlines(maxWaitMs, () =>
      this.settings.captureContent ? MAX_UNREAD_CALLS / 10 : MAX_UNREAD_CALLS,
    );
    this.otherTracers = new OtherTracers(this.tools, this.deadlines);
  }

  output(clientProvider?: TracerProvider): Output | undefined {
    if (!clientProvider && !this.provider) this.ensureProvider?.();
    const provider = clientProvider ?? this.provider ?? currentProvider();
    const tracer = provider?.getTracer(SCOPE.name, SCOPE.version);
    if (!tracer)
      warnOnce('provider', "no tracer provider is registered. Register one, or import 'thinkspan/register'.");
    return tracer && { tracer, ended: this.onEnded };
  }

  /** Reads a request now, because the app goes on to change its history, and ends the tool calls that it answers. */
  start(dialect: Dialect, facts: RequestFacts, options: CallOptions): ChatCall | undefined {
    const output = this.output(options.provider);
    if (!output) return undefined;
    const { settings } = this;
    const active = options.context ?? contextManager().active();
    const followUp: FollowUp = {
      history: new History(dialect, facts.history),
      client: options.client,
      previousResponseId: facts.previousResponseId,
      continuationToken: facts.continuationToken,
      traceId: spanContextOf(active)?.traceId,
    };
    const continued = this.tools.turnContinuedBy(followUp);
    if (continued) this.tools.endAnswered(followUp, continued);
    const id = facts.continuationToken;
    const last = facts.history.length - 1;
    const lastPrint = followUp.history.printOfEntry(last);
    const carrying = continued && compareReasoning(continued, followUp.history, facts);
    const request: KeptRequest = {
      dialect,
      model: facts.model,
      isDeployment: facts.isDeployment,
      reasoning: facts.reasoning,
      background: facts.background,
      unfinished:
        id === undefined ? undefined : (this.tools.find({ id, name: '' })?.scope.turn.asking ?? unseenTurn()),
      settings,
      span: {
        output,
        name: facts.model ? `chat ${facts.model}` : 'chat',
        attributes: requestAttributes(facts, options),
        parent: withFallbackSpan(active, continued?.loop),
        time: options.startTime ?? Date.now(),
      },
      loop: continued?.loop,
      afterFetch: continued?.afterFetch === true || continued?.hasFetch === true,
      opening: continued ? continued.opening : { index: last, print: lastPrint },
      historyLength: facts.history.length,
      outline: { api: dialect.api, model: facts.model, lastPrint, carrying },
      content: settings.captureContent && last >= 0 ? guard(() => requestContent(dialect, facts)) : undefined,
    };
    return new ChatCall(this, request, options);
  }

  /** Ends every span that waits. Returns whether there was one. */
  abandonAll(): boolean {
    // A call that ends can leave tool spans waiting.
    return [this.openCalls.abandonAll(), this.deadlines.abandonAll()].includes(true);
  }
}

import {
  ROOT_CONTEXT,
  SpanStatusCode,
  trace,
  type Context,
  type Span,
  type SpanContext,
  type Tracer,
} from '@opentelemetry/api';
import {
  ATTR,
  toolCallAttributes,
  toolMarks,
  type AskingTurn,
  type Attributes,
  type ToolCall,
  type ToolOutcome,
} from '@thinkspan/core';
import { toolContent, type ToolResult } from '@thinkspan/dialects';
import { borrowSpan, ownSpan, type HeldSpan } from './borrowed-span.js';
import type { Deadlines, Waiting } from './deadlines.js';
import { guard } from './guard.js';

/** What the tool calls of one turn share. */
export interface ToolScope {
  tracer: Tracer;
  deadlines: Deadlines;
  captureContent: boolean;
  attributes: Attributes;
  /** The parent of the loop's spans: the app's span, or else the loop's first `chat` span. */
  loop: SpanContext | undefined;
  chat: SpanContext | undefined;
}

/**
 * The span of one tool call. It ends once both its outcome and its turn's verdict are known, and
 * either can come first: a server tool, or one that runs eagerly, finishes while its turn streams.
 */
export class ToolSpan implements Waiting {
  readonly call: ToolCall;
  readonly scope: ToolScope;
  idleSince: number | undefined;

  readonly #onEnd: () => void;
  #startedAt: number;
  #turn: AskingTurn | undefined;
  /** Present when the tool's run was watched, so that its times are measured. */
  #measured: HeldSpan | undefined;
  /** `tick` is `at` by the finer clock, which a run shorter than a millisecond needs. */
  #ending: { outcome: ToolOutcome; at: number; tick: number } | undefined;
  #result: unknown;
  #awaitsResult = false;
  #ended = false;

  constructor(call: ToolCall, scope: ToolScope, askedAt: number, onEnd: () => void) {
    this.call = call;
    this.scope = scope;
    this.#startedAt = askedAt;
    this.#onEnd = onEnd;
    scope.deadlines.add(this);
  }

  get isMeasured(): boolean {
    return this.#measured !== undefined;
  }

  turnEnded(turn: AskingTurn, at: number): void {
    this.#turn = turn;
    // The app cannot act on a call before it has the response.
    if (!this.call.remote) this.#startedAt = Math.min(at, this.#ending?.at ?? at);
    if (!this.#measured || this.#ending) this.idleSince = at;
    this.#endIfReady();
  }

  /** Starts the span for a run that the caller watches, and reports with `ran`. */
  startRun(parent: Context): Span {
    this.#measured = ownSpan(this.#start(parent));
    this.idleSince = undefined;
    return this.#measured.span;
  }

  ran(outcome: ToolOutcome, result?: unknown): void {
    this.#ending ??= { outcome, at: Date.now(), tick: performance.now() };
    this.#result ??= result;
    this.idleSince = this.#turn && Date.now();
    this.#endIfReady();
  }

  /** Adds to the span that the SDK's tool runner made for this call. */
  adopt(span: Span): void {
    this.idleSince = undefined;
    // The runner does not share the result, which first shows in the next request.
    this.#awaitsResult = this.scope.captureContent;
    this.#measured = borrowSpan(span, (status) => {
      // The runner sets no status on a run that was cancelled.
      this.ran(!status ? 'unanswered' : status.code === SpanStatusCode.ERROR ? 'error' : 'ok');
    });
  }

  answered({ failed, content }: ToolResult): void {
    this.#awaitsResult = false;
    this.ran(failed ? 'error' : 'ok', content);
  }

  abandon(): void {
    this.#awaitsResult = false;
    // Nothing shows that an unwatched call ever ran, so the wait for it is not its duration.
    this.#ending ??= { outcome: 'unanswered', at: this.#startedAt, tick: performance.now() };
    this.#endIfReady();
  }

  #start(parent: Context, startTime?: number): Span {
    const attributes = { ...this.scope.attributes, ...toolCallAttributes(this.call) };
    return this.scope.tracer.startSpan(`execute_tool ${this.call.name}`, { attributes, startTime }, parent);
  }

  #startInferred(): HeldSpan {
    const parent = this.call.remote ? this.scope.chat : this.scope.loop;
    const context = parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
    return ownSpan(this.#start(context, this.#startedAt));
  }

  #endIfReady(): void {
    const turn = this.#turn;
    const ending = this.#ending;
    if (this.#ended || !turn || !ending || this.#awaitsResult) return;
    this.#ended = true;
    this.scope.deadlines.delete(this);
    this.#onEnd();

    guard(() => {
      const held = this.#measured ?? this.#startInferred();
      held.span.setAttributes({
        ...toolMarks(turn, ending.outcome),
        [ATTR.SOURCE]: 'anthropic-sdk',
        [ATTR.TIMING]: this.#measured ? 'measured' : 'inferred',
        // The app's own values can be circular, which should cost the content and not the span.
        ...(this.scope.captureContent && guard(() => toolContent(this.call.input, this.#result))),
      });
      if (ending.outcome === 'error') held.span.setStatus({ code: SpanStatusCode.ERROR });
      held.end(this.#measured ? ending.tick : ending.at);
    });
  }
}

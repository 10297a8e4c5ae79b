import {
  ROOT_CONTEXT,
  SpanStatusCode,
  trace,
  type Context,
  type Span,
  type SpanContext,
} from '@opentelemetry/api';
import {
  ATTR,
  definedAttributes,
  toolCallAttributes,
  toolMarks,
  type Attributes,
  type JudgedCall,
  type Settings,
  type ToolOutcome,
} from '@thinkspan/core';
import { toolContent, type ToolResult } from '@thinkspan/dialects';
import { guard } from '../guard.js';
import type { Deadlines, Waiting } from './deadlines.js';
import { HeldSpan, type Output, type SpanStart } from './held-span.js';
import type { TurnTrail } from './turn-trail.js';

/** What the tool calls of one turn share. */
export interface ToolScope {
  output: Output;
  deadlines: Deadlines;
  settings: Settings;
  /** For a span of Thinkspan's own. */
  attributes?: Attributes;
  /** For any span, also one that another tracer made. */
  marks: Attributes;
  chat?: SpanContext;
  turn: TurnTrail;
}

/**
 * The span of one tool call. It ends once both its outcome and its turn's verdict are known, and
 * either can come first: a server tool, or one that runs eagerly, finishes while its turn streams.
 */
export class ToolSpan implements Waiting {
  readonly call: JudgedCall;
  readonly scope: ToolScope;
  idleSince: number | undefined;

  readonly #onEnd: () => void;
  #startedAt: number;
  /** Present when the tool's run was watched, so that its times are measured. */
  #measured: HeldSpan | undefined;
  /** `tick` is `at` by the finer clock, which a run shorter than a millisecond needs. */
  #ending: { outcome: ToolOutcome; at: number; tick: number } | undefined;
  #result: unknown;
  #awaitsResult = false;
  #ended = false;

  constructor(call: JudgedCall, scope: ToolScope, askedAt: number, onEnd: () => void) {
    this.call = call;
    this.scope = scope;
    this.#startedAt = askedAt;
    this.#onEnd = onEnd;
    scope.deadlines.add(this);
  }

  get isMeasured(): boolean {
    return this.#measured !== undefined;
  }

  get awaitsOutcome(): boolean {
    return this.#ending === undefined || this.#awaitsResult;
  }

  turnEnded(at: number): void {
    // The app cannot act on a call before it has the response.
    if (!this.call.remote) this.#startedAt = Math.min(at, this.#ending?.at ?? at);
    if (!this.#measured || this.#ending) this.idleSince = at;
    this.#endIfReady();
  }

  /** Starts the span for a run that the caller watches, and reports with `ran`. */
  startRun(parent: Context): Span {
    this.#measured = HeldSpan.own(this.#start(parent));
    this.idleSince = undefined;
    return this.#measured.span;
  }

  ran(outcome: ToolOutcome, result?: unknown): void {
    this.#ending ??= { outcome, at: Date.now(), tick: performance.now() };
    if (this.scope.settings.captureContent) this.#result ??= result;
    this.idleSince = this.scope.turn.asking && Date.now();
    this.#endIfReady();
  }

  /** Adds to the span that another tracer made for this call. Tracers differ on what no status means. */
  adopt(span: Span, parent: Context, withNoStatus: ToolOutcome): void {
    if (this.#measured || HeldSpan.holds(span)) return;
    this.idleSince = undefined;
    // The tracer does not share the result, which first shows in the next request.
    this.#awaitsResult = this.scope.settings.captureContent;
    this.#measured = HeldSpan.borrow(span, this.#start(parent), this.scope.deadlines, (status) => {
      this.ran(!status ? withNoStatus : status.code === SpanStatusCode.ERROR ? 'error' : 'ok');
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
    if (this.#ended) this.#measured?.abandon();
  }

  #start(parent: Context, time?: number): SpanStart {
    const attributes = definedAttributes(this.scope.attributes, toolCallAttributes(this.call));
    return { output: this.scope.output, name: `execute_tool ${this.call.name}`, attributes, parent, time };
  }

  #startInferred(): HeldSpan {
    const parent = this.call.remote ? this.scope.chat : this.scope.turn.loop;
    const context = parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
    return HeldSpan.own(this.#start(context, this.#startedAt));
  }

  #endIfReady(): void {
    const turn = this.scope.turn.asking;
    const ending = this.#ending;
    if (this.#ended || !turn || !ending || this.#awaitsResult) return;
    this.#ended = true;
    this.scope.deadlines.delete(this);
    this.#onEnd();

    guard(() => {
      const held = this.#measured ?? this.#startInferred();
      const attributes = definedAttributes(
        toolMarks(this.call, turn, ending.outcome),
        this.scope.marks,
        { [ATTR.TIMING]: this.#measured ? 'measured' : 'inferred' },
        // The app's own values can throw, which should cost the content and not the span.
        this.scope.settings.captureContent
          ? guard(() => toolContent(this.call.input, this.#result))
          : undefined,
      );
      held.finish(attributes, ending.at, this.#measured ? ending.tick : ending.at);
    });
  }
}

import { randomBytes } from 'node:crypto';
import {
  isSpanContextValid,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
  type Context,
  type Span,
  type SpanContext,
  type SpanStatus,
  type TimeInput,
  type Tracer,
} from '@opentelemetry/api';
import { ATTR, definedAttributes, SEMCONV, type Attributes, type SpanRecord } from '@thinkspan/core';
import { guard } from '../guard.js';
import { spanContextOf } from '../otel-globals.js';
import type { Deadlines, Waiting } from './deadlines.js';

/** Where spans go. `ended` is given each span, and a way to get Thinkspan's own record of it. */
export interface Output {
  tracer: Tracer;
  ended?: (span: Span, record: () => SpanRecord) => void;
}

/** What is known of a span when it starts. */
export interface SpanStart {
  output: Output;
  name: string;
  attributes: Attributes;
  parent: Context;
  /** In epoch milliseconds. The default is now. */
  time?: number | undefined;
}

const heldSpans = new WeakSet<Span>();

/** A span that Thinkspan adds its marks to before it ends. It keeps them too, since a provider may drop the span. */
export class HeldSpan implements Waiting {
  readonly span: Span;
  readonly context: SpanContext;
  readonly parent: SpanContext | undefined;
  /** Another tracer made the span, and sets its status. */
  readonly isBorrowed: boolean;
  idleSince: number | undefined;

  readonly #start: SpanStart;
  readonly #startedAt: number;
  readonly #end: (time?: TimeInput) => void;
  readonly #deadlines: Deadlines | undefined;
  #marks: Attributes | undefined;
  #finishedAt: number | undefined;
  #ownerIsDone: boolean;
  #endTime: TimeInput | undefined;
  #ended = false;

  private constructor(span: Span, start: SpanStart, deadlines?: Deadlines) {
    heldSpans.add(span);
    this.span = span;
    this.parent = spanContextOf(start.parent);
    this.context = ownContext(span.spanContext(), this.parent);
    this.isBorrowed = deadlines !== undefined;
    this.#start = start;
    this.#startedAt = start.time ?? Date.now();
    this.#end = span.end.bind(span);
    this.#deadlines = deadlines;
    this.#ownerIsDone = !this.isBorrowed || !span.isRecording();
  }

  static holds(span: Span): boolean {
    return heldSpans.has(span);
  }

  static own(start: SpanStart): HeldSpan {
    const { output, name, attributes, parent, time: startTime } = start;
    const kind = attributes[SEMCONV.OPERATION] === 'chat' ? SpanKind.CLIENT : SpanKind.INTERNAL;
    return new HeldSpan(output.tracer.startSpan(name, { kind, attributes, startTime }, parent), start);
  }

  /**
   * Takes over the ending of another tracer's span, since nothing can be added to one that has ended.
   * It ends once both sides are done. `onOwnerDone` is told of the status that the other side set.
   */
  static borrow(
    span: Span,
    start: SpanStart,
    deadlines: Deadlines,
    onOwnerDone?: (status: SpanStatus | undefined) => void,
  ): HeldSpan {
    const held = new HeldSpan(span, start, deadlines);
    if (held.#ownerIsDone) return held;
    let lastStatus: SpanStatus | undefined;
    if (onOwnerDone) {
      const setStatus = span.setStatus.bind(span);
      span.setStatus = (status) => setStatus((lastStatus = status));
    }
    span.end = (time) => {
      guard(() => {
        held.#ownerIsDone = true;
        held.#endTime = time;
        onOwnerDone?.(lastStatus);
        if (held.#marks) held.#endNow();
      });
    };
    return held;
  }

  /** The marks are set last, so that they replace the other tracer's values. An `error.type` among them is a failure. */
  finish(marks: Attributes, at?: number, exactly: TimeInput | undefined = at): void {
    this.#marks = marks;
    this.#finishedAt = at ?? Date.now();
    this.#endTime ??= exactly;
    if (this.#ownerIsDone) {
      this.#endNow();
    } else {
      this.idleSince = Date.now();
      this.#deadlines?.add(this);
    }
  }

  /** Forgets the marks of an attempt that failed, for the retry that follows it. */
  reopen(): void {
    this.#marks = undefined;
    this.#deadlines?.delete(this);
  }

  /** The other tracer may never end its span. */
  abandon(): void {
    this.#endTime ??= this.idleSince;
    if (this.#marks) this.#marks[ATTR.TIMING] = 'inferred';
    this.#endNow();
  }

  #endNow(): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#deadlines?.delete(this);
    const marks = this.#marks ?? {};
    this.#marks = undefined;
    guard(() => {
      const failed = marks[SEMCONV.ERROR_TYPE] !== undefined;
      if (failed && !this.isBorrowed) this.span.setStatus({ code: SpanStatusCode.ERROR });
      this.span.setAttributes(failed && this.isBorrowed ? withoutError(marks) : marks);
      this.#end(this.#endTime);
    });
    guard(() => this.#start.output.ended?.(this.span, () => this.#toRecord(marks)));
  }

  #toRecord(marks: Attributes): SpanRecord {
    const { traceId, spanId } = this.context;
    return {
      traceId,
      spanId,
      parentSpanId: this.parent?.spanId,
      name: this.#start.name,
      start: this.#startedAt,
      end: Math.max(this.#startedAt, this.#finishedAt ?? 0),
      attributes: definedAttributes(this.#start.attributes, marks),
      failed: marks[SEMCONV.ERROR_TYPE] !== undefined,
    };
  }
}

const withoutError = ({ [SEMCONV.ERROR_TYPE]: error, ...others }: Attributes) => others;

/** Where tracing is suppressed, a provider gives a span no id, or its parent's. The record still needs one. */
function ownContext(given: SpanContext, parent: SpanContext | undefined): SpanContext {
  if (isSpanContextValid(given) && given.spanId !== parent?.spanId) return given;
  const traceId = parent?.traceId ?? randomBytes(16).toString('hex');
  return { traceId, spanId: randomBytes(8).toString('hex'), traceFlags: TraceFlags.NONE };
}

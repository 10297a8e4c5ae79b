import {
  isSpanContextValid,
  TraceFlags,
  type Span,
  type SpanStatus,
  type TimeInput,
} from '@opentelemetry/api';
import { ATTR } from '@thinkspan/core';
import { guard, warnOnce } from '../guard.js';
import type { Deadlines, Waiting } from './deadlines.js';

const heldSpans = new WeakSet<Span>();

/** A span that Thinkspan adds its marks to before it ends. */
export class HeldSpan implements Waiting {
  readonly span: Span;
  /** Another tracer made the span, and sets its status. */
  readonly isBorrowed: boolean;
  idleSince: number | undefined;

  readonly #end: (time?: TimeInput) => void;
  readonly #deadlines: Deadlines | undefined;
  #mark: ((span: Span) => void) | undefined;
  #ownerIsDone: boolean;
  #endTime: TimeInput | undefined;
  #ended = false;

  private constructor(span: Span, deadlines?: Deadlines) {
    heldSpans.add(span);
    warnIfSampledOut(span);
    this.span = span;
    this.isBorrowed = deadlines !== undefined;
    this.#end = span.end.bind(span);
    this.#deadlines = deadlines;
    this.#ownerIsDone = !this.isBorrowed || !span.isRecording();
  }

  static holds(span: Span): boolean {
    return heldSpans.has(span);
  }

  static own(span: Span): HeldSpan {
    return new HeldSpan(span);
  }

  /**
   * Takes over the ending of another tracer's span, since nothing can be added to one that has ended.
   * It ends once both sides are done. `onOwnerDone` is told of the status that the other side set.
   */
  static borrow(
    span: Span,
    deadlines: Deadlines,
    onOwnerDone?: (status: SpanStatus | undefined) => void,
  ): HeldSpan {
    const held = new HeldSpan(span, deadlines);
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
        if (held.#mark) held.#endNow();
      });
    };
    return held;
  }

  /** `mark` runs last, so that what it sets replaces the other tracer's value. */
  finish(mark: (span: Span) => void, time?: TimeInput): void {
    this.#mark = mark;
    this.#endTime ??= time;
    if (this.#ownerIsDone) {
      this.#endNow();
    } else {
      this.idleSince = Date.now();
      this.#deadlines?.add(this);
    }
  }

  /** Forgets the marks of an attempt that failed, for the retry that follows it. */
  reopen(): void {
    this.#mark = undefined;
    this.#deadlines?.delete(this);
  }

  /** The other tracer may never end its span. */
  abandon(): void {
    this.#endTime ??= this.idleSince;
    this.#endNow(true);
  }

  #endNow(timeIsInferred = false): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#deadlines?.delete(this);
    guard(() => {
      this.#mark?.(this.span);
      if (timeIsInferred) this.span.setAttribute(ATTR.TIMING, 'inferred');
    });
    this.#mark = undefined;
    guard(() => {
      this.#end(this.#endTime);
    });
  }
}

function warnIfSampledOut(span: Span): void {
  const context = span.spanContext();
  // With tracing suppressed on purpose, there is no valid context.
  if ((context.traceFlags & TraceFlags.SAMPLED) !== 0 || !isSpanContextValid(context)) return;
  warnOnce(
    'sampled',
    "the sampler drops some turns or tool calls, so alerts and audits miss them. To keep them all, wrap your sampler in ThinkspanSampler from 'thinkspan', or unset OTEL_TRACES_SAMPLER.",
  );
}

import {
  SpanKind,
  trace,
  type Attributes,
  type Context,
  type ContextManager,
  type Span,
  type SpanContext,
} from '@opentelemetry/api';
import { SEMCONV } from '@thinkspan/core';
import { asName } from '@thinkspan/helpers';
import { guard } from '../guard.js';
import { activeContextManager } from '../otel-globals.js';
import type { ChatCall } from './chat-call.js';
import { HeldSpan } from './held-span.js';
import type { Recorder } from './recorder.js';

/** What OpenTelemetry's SDK shows of a span that is recording. */
interface SdkSpan extends Span {
  attributes?: Attributes;
  kind?: SpanKind;
  parentSpanContext?: SpanContext;
}

export const parentSpanOf = (span: SdkSpan) => span.parentSpanContext;
const operationOf = (span: SdkSpan | undefined) => span?.attributes?.[SEMCONV.OPERATION];

/** Finds the spans that another tracer makes for a call or a tool, so that Thinkspan adds to them and makes no duplicate. */
export class OtherTracers {
  readonly #recorder: Recorder;
  readonly #watched = new WeakSet<object>();
  /** For a span around an HTTP request, such as Next.js makes, the `chat` span that it was started in. */
  readonly #chatAround = new WeakMap<Span, Span>();
  readonly #claims = new WeakMap<Span, { held: HeldSpan; call: ChatCall }>();

  constructor(recorder: Recorder) {
    this.#recorder = recorder;
  }

  /** A context shows only its innermost span. The rest can be seen only as each becomes active. */
  watchContextManager(): void {
    const manager = activeContextManager();
    if (!manager || this.#watched.has(manager)) return;
    this.#watched.add(manager);
    const enter = manager.with.bind(manager);
    manager.with = ((context, ...rest) => {
      if (this.#recorder.enabled) guard(this.#entering.bind(this, context, manager));
      return enter(context, ...rest);
    }) satisfies ContextManager['with'];
  }

  /** Takes hold of the `chat` span around a call. It stands for one answer, and a retry replaces a failed attempt. */
  borrowChatSpan(context: Context, call: ChatCall): HeldSpan | undefined {
    const span = this.#chatSpanOf(context);
    const claim = span && this.#claims.get(span);
    if (!span || (claim ? !claim.call.failedEarly : HeldSpan.holds(span))) return undefined;
    const held = claim?.held ?? HeldSpan.borrow(span, this.#recorder.deadlines);
    held.reopen();
    this.#claims.set(span, { held, call });
    return held;
  }

  #chatSpanOf(context: Context): Span | undefined {
    const active = trace.getSpan(context);
    const span = active && operationOf(active) !== 'chat' ? this.#chatAround.get(active) : active;
    return span?.isRecording() ? span : undefined;
  }

  #entering(context: Context, manager: ContextManager): void {
    const span: SdkSpan | undefined = trace.getSpan(context);
    const operation = operationOf(span);
    if (span?.kind === SpanKind.CLIENT && operation === undefined) {
      const outer = this.#chatSpanOf(manager.active());
      if (outer) this.#chatAround.set(span, outer);
    } else if (span && operation === 'execute_tool' && !HeldSpan.holds(span)) {
      const { [SEMCONV.TOOL_CALL_ID]: id, [SEMCONV.TOOL_NAME]: name } = span.attributes ?? {};
      const call = { id: asName(id), name: asName(name) ?? '' };
      this.#recorder.tools.find(call, span.spanContext().traceId)?.span?.adopt(span, 'ok');
    }
  }
}

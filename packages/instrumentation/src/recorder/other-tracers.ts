import { ROOT_CONTEXT, SpanKind, trace, type Context, type Span } from '@opentelemetry/api';
import { ATTR, SEMCONV } from '@thinkspan/core';
import { asName } from '@thinkspan/helpers';
import { appProvider, contextManager } from '../otel-globals.js';
import type { Deadlines } from './deadlines.js';
import {
  asModelSpan,
  attributesOf,
  isAnthropicSdks,
  parentSpanOf,
  type ForeignSpan,
} from './foreign-spans.js';
import { HeldSpan, type SpanStart } from './held-span.js';
import type { ToolRegistry } from './tool-registry.js';
import type { TurnTrail } from './turn-trail.js';

interface Attempt {
  /** The request failed with nothing seen, so that a retry can take its place. */
  failedEarly: boolean;
}

/** Finds the spans that another tracer makes for a call or a tool, so that Thinkspan adds to them and makes no duplicate. */
export class OtherTracers {
  readonly #tools: ToolRegistry;
  readonly #deadlines: Deadlines;
  /** For a span around an HTTP request, such as Next.js makes, the `chat` span that it was started in. */
  readonly #chatAround = new WeakMap<Span, Span>();
  readonly #claims = new WeakMap<Span, { held: HeldSpan; attempt: Attempt }>();

  constructor(tools: ToolRegistry, deadlines: Deadlines) {
    this.#tools = tools;
    this.#deadlines = deadlines;
  }

  /** Takes hold of the span around a call. It stands for one answer, and a retry replaces a failed attempt. */
  borrowChatSpan(start: SpanStart, attempt: Attempt, loop: TurnTrail['loop']): HeldSpan | undefined {
    const span = this.#chatSpanOf(start.parent);
    const claim = span && this.#claims.get(span);
    if (!span || (claim ? !claim.attempt.failedEarly : HeldSpan.holds(span))) return undefined;
    const held = claim?.held ?? this.#borrow(span, start, loop);
    held.reopen();
    this.#claims.set(span, { held, attempt });
    return held;
  }

  entering(context: Context): void {
    const span: ForeignSpan | undefined = trace.getSpan(context);
    if (!span || HeldSpan.holds(span)) return;
    const attributes = attributesOf(span);
    const operation = attributes[SEMCONV.OPERATION];
    if (span.kind === SpanKind.CLIENT && operation === undefined) {
      const outer = this.#chatSpanOf(contextManager().active());
      if (outer) this.#chatAround.set(span, outer);
    } else if (operation === 'execute_tool') {
      const { [SEMCONV.TOOL_CALL_ID]: id, [SEMCONV.TOOL_NAME]: name } = attributes;
      const known = this.#tools.find(
        { id: asName(id), name: asName(name) ?? '' },
        span.spanContext().traceId,
      );
      // Anthropic's runner sets no status on a run that was cancelled.
      known?.span?.adopt(span, contextOfParent(span), isAnthropicSdks(span) ? 'unanswered' : 'ok');
    } else if (operation === 'invoke_agent' && isAnthropicSdks(span) && span.isRecording()) {
      span.setAttributes({ [ATTR.SOURCE]: 'anthropic-sdk', [ATTR.TIMING]: 'measured' });
    }
  }

  #chatSpanOf(context: Context): Span | undefined {
    const active = trace.getSpan(context);
    const span = active && (asModelSpan(active) ?? this.#chatAround.get(active));
    return span?.isRecording() ? span : undefined;
  }

  #borrow(span: ForeignSpan, start: SpanStart, loop: TurnTrail['loop']): HeldSpan {
    // It began before its request showed which loop it continues. It has no children yet, so it can join that.
    if (loop && !parentSpanOf(span) && (isAnthropicSdks(span) || !appProvider())) {
      span.spanContext().traceId = loop.traceId;
      span.parentSpanContext = loop;
    }
    const known = attributesOf(span);
    span.setAttributes(
      Object.fromEntries(Object.entries(start.attributes).filter(([name]) => !(name in known))),
    );
    return HeldSpan.borrow(span, { ...start, parent: contextOfParent(span) }, this.#deadlines);
  }
}

function contextOfParent(span: Span): Context {
  const parent = parentSpanOf(span);
  return parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
}

// What can be read of other tracers' spans, which OpenTelemetry's API does not show.

import type { Attributes, Span, SpanContext, SpanKind, TimeInput } from '@opentelemetry/api';
import { SEMCONV } from '@thinkspan/core';

/** A span of OpenTelemetry's SDK, Sentry (`_attributes`), dd-trace's bridge (`_ddSpan`) or OpenInference (`span`). */
export interface ForeignSpan extends Span {
  attributes?: Attributes;
  kind?: SpanKind;
  parentSpanContext?: SpanContext;
  instrumentationScope?: { name: string };
  _attributes?: Attributes;
  _parentSpanId?: string;
  _ddSpan?: DatadogSpan;
  span?: ForeignSpan;
}

interface DatadogSpan {
  context(): {
    _name: string;
    _spanId: unknown;
    _parentId?: unknown;
    _isFinished?: boolean;
    _trace: { started: DatadogSpan[] };
    toTraceId(hex: true): string;
    toSpanId(hex: true): string;
  };
  addTags(tags: Attributes): unknown;
  finish(time?: TimeInput): void;
}

export const attributesOf = (span: ForeignSpan) => span.attributes ?? span._attributes ?? {};

export const isAnthropicSdks = (span: ForeignSpan) =>
  span.instrumentationScope?.name.startsWith('com.anthropic.sdk') ?? false;

export function parentSpanOf(span: ForeignSpan): SpanContext | undefined {
  const { parentSpanContext, _parentSpanId: spanId } = span;
  if (!spanId) return parentSpanContext;
  const { traceId, traceFlags } = span.spanContext();
  return { traceId, spanId, traceFlags };
}

const MODEL_OPERATIONS = new Set<unknown>(['chat', 'generate_content']);

/** The span, if it stands for one call to a model, and so carries that call's tokens. */
export function asModelSpan(span: ForeignSpan): Span | undefined {
  if (span._ddSpan) return datadogModelSpan(span._ddSpan);
  if (span.span) return asModelSpan(span.span);
  const { [SEMCONV.OPERATION]: operation, 'openinference.span.kind': kind } = attributesOf(span);
  return MODEL_OPERATIONS.has(operation) || kind === 'LLM' ? span : undefined;
}

const DATADOG_MODEL_CALL =
  /^((openai|anthropic|google_genai|vertexai)\.request|anthropic\.messages\.create|chat)$/;
const bridged = new WeakMap<DatadogSpan, ForeignSpan>();

function datadogModelSpan(active: DatadogSpan): Span | undefined {
  const { _name: name, _parentId: parentId, _trace: trace } = active.context();
  const span =
    name === 'http.request' ? trace.started.findLast((each) => each.context()._spanId === parentId) : active;
  if (!span || !DATADOG_MODEL_CALL.test(span.context()._name)) return undefined;
  return bridged.get(span) ?? bridge(span);
}

/** dd-trace ends its spans without OpenTelemetry's API. This gives as much of that API as a held span uses. */
function bridge(span: DatadogSpan): Span {
  const context = span.context();
  const parent = context._trace.started.findLast((each) => each.context()._spanId === context._parentId);
  const idsOf = (of: DatadogSpan) => ({
    traceId: of.context().toTraceId(true),
    spanId: of.context().toSpanId(true),
    traceFlags: 1,
  });
  const view = {
    parentSpanContext: parent && idsOf(parent),
    spanContext: () => idsOf(span),
    isRecording: () => !context._isFinished,
    setAttributes: span.addTags.bind(span),
    end: span.finish.bind(span),
  } as ForeignSpan;
  span.finish = (time) => {
    view.end(time);
  };
  bridged.set(span, view);
  return view;
}

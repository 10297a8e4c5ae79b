import { SpanKind, SpanStatusCode, TraceFlags, type HrTime } from '@opentelemetry/api';
import { millisToHrTime } from '@opentelemetry/core';
import type { Resource } from '@opentelemetry/resources';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { definedAttributes, SCOPE, SEMCONV, type Attributes, type SpanRecord } from '@thinkspan/core';

const NONE: never[] = [];

/** A record as the span that the OTLP serializers take. */
export function toSpan(record: SpanRecord, resource: Resource): ReadableSpan {
  const { traceId, spanId, parentSpanId, name, start, end, failed } = record;
  const context = { traceId, spanId, traceFlags: TraceFlags.SAMPLED };
  const attributes = definedAttributes(record.attributes);
  return {
    name,
    kind: attributes[SEMCONV.OPERATION] === 'chat' ? SpanKind.CLIENT : SpanKind.INTERNAL,
    spanContext: () => context,
    parentSpanContext: parentSpanId === undefined ? undefined : { ...context, spanId: parentSpanId },
    startTime: millisToHrTime(start),
    endTime: millisToHrTime(end),
    duration: millisToHrTime(end - start),
    ended: true,
    status: { code: failed ? SpanStatusCode.ERROR : SpanStatusCode.UNSET },
    attributes,
    events: NONE,
    links: NONE,
    resource,
    instrumentationScope: SCOPE,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

/** A span as plain data. Its resource's attributes are kept among its own. */
export function toRecord(span: ReadableSpan): SpanRecord {
  const { traceId, spanId } = span.spanContext();
  return {
    traceId,
    spanId,
    parentSpanId: span.parentSpanContext?.spanId,
    name: span.name,
    start: toMillis(span.startTime),
    end: toMillis(span.endTime),
    attributes: { ...span.resource.attributes, ...span.attributes } as Attributes,
    failed: span.status.code === SpanStatusCode.ERROR,
  };
}

function toMillis([seconds, nanoseconds]: HrTime): number {
  return seconds * 1000 + Math.round(nanoseconds / 1e6);
}

import type { Attributes } from '@opentelemetry/api';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer';

const NEWLINE = Buffer.from('\n');

/** A span of OpenTelemetry's 1.x SDK, which some frameworks still bring. */
interface SpanOfSdk1 extends Omit<ReadableSpan, 'instrumentationScope' | 'parentSpanContext' | 'resource'> {
  instrumentationLibrary: ReadableSpan['instrumentationScope'];
  parentSpanId?: string;
  resource: { attributes: Attributes };
}

export type EndedSpan = ReadableSpan | SpanOfSdk1;

/** One line of an OTLP/JSON file: a whole trace request, and a line feed. */
export function encodeLine(spans: EndedSpan[]): Buffer {
  const request = JsonTraceSerializer.serializeRequest(spans.map(asCurrent));
  return Buffer.concat([request ?? Buffer.alloc(0), NEWLINE]);
}

/** The result inherits from the span, so that its getters still work. Of a resource, only the attributes are read. */
function asCurrent(span: EndedSpan): ReadableSpan {
  if ('instrumentationScope' in span) return span;
  const { instrumentationLibrary, parentSpanId: spanId } = span;
  return Object.assign(Object.create(span) as ReadableSpan, {
    instrumentationScope: instrumentationLibrary,
    parentSpanContext: spanId ? { ...span.spanContext(), spanId } : undefined,
  });
}

import {
  createTraceState,
  SpanKind,
  SpanStatusCode,
  type Attributes,
  type HrTime,
  type SpanContext,
} from '@opentelemetry/api';
import { hrTimeDuration } from '@opentelemetry/core';
import { resourceFromAttributes, type Resource } from '@opentelemetry/resources';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import {
  asArray,
  asCount,
  asObject,
  asString,
  hasText,
  parseJson,
  type JsonObject,
} from '@thinkspan/helpers';

// OpenTelemetry JS can write OTLP but not read it, and its serializers take only spans.

/** By their numbers in OTLP, whose first kind, "unspecified", the API does not have. */
const KINDS = [
  SpanKind.INTERNAL,
  SpanKind.INTERNAL,
  SpanKind.SERVER,
  SpanKind.CLIENT,
  SpanKind.PRODUCER,
  SpanKind.CONSUMER,
];
const STATUSES = [SpanStatusCode.UNSET, SpanStatusCode.OK, SpanStatusCode.ERROR];

const SAMPLED = 0x1;
const IS_REMOTE = 0x200;
const TRACE_ID = /^[0-9a-f]{32}$/i;
const SPAN_ID = /^[0-9a-f]{16}$/i;

/** Reads OTLP/JSON trace requests back into spans. */
export class OtlpDecoder {
  // A serializer groups spans by the identity of their resource and scope, and neighbours mostly share both.
  #last: { json: string; resource: Resource } | undefined;
  #lastScope: ReadableSpan['instrumentationScope'] = { name: '' };

  decode(text: string): ReadableSpan[] | undefined {
    return hasText(text) ? this.read(asObject(parseJson(text))) : [];
  }

  /** Returns `undefined` for what is no trace request, or holds a span without valid ids. */
  read(request: JsonObject): ReadableSpan[] | undefined {
    // Jaeger's API wraps its answer in a result.
    const { resourceSpans } = asObject(request.result ?? request);
    if (!Array.isArray(resourceSpans)) return undefined;
    const spans = objects(resourceSpans).flatMap((group) => {
      const resource = this.#resource(group);
      return objects(group.scopeSpans).flatMap((members) => {
        const scope = this.#scope(members);
        return objects(members.spans).map((span) => decodeSpan(span, resource, scope));
      });
    });
    return spans.every(hasValidIds) ? spans : undefined;
  }

  #scope({ scope, schemaUrl: url }: JsonObject): ReadableSpan['instrumentationScope'] {
    const fields = asObject(scope);
    const [name = '', version, schemaUrl] = [fields.name, fields.version, url].map(asString);
    const last = this.#lastScope;
    if (last.name !== name || last.version !== version || last.schemaUrl !== schemaUrl)
      this.#lastScope = { name, version, schemaUrl };
    return this.#lastScope;
  }

  #resource({ resource, schemaUrl }: JsonObject): Resource {
    const json = JSON.stringify([resource, schemaUrl]);
    if (this.#last?.json !== json) {
      const attributes = decodeAttributes(asObject(resource).attributes);
      this.#last = { json, resource: resourceFromAttributes(attributes, { schemaUrl: asString(schemaUrl) }) };
    }
    return this.#last.resource;
  }
}

function hasValidIds(span: ReadableSpan): boolean {
  const { traceId, spanId } = span.spanContext();
  return TRACE_ID.test(traceId) && SPAN_ID.test(spanId);
}

function decodeSpan(
  span: JsonObject,
  resource: Resource,
  scope: ReadableSpan['instrumentationScope'],
): ReadableSpan {
  const context = decodeContext(span);
  const parentId = asString(span.parentSpanId);
  const startTime = decodeTime(span.startTimeUnixNano);
  const endTime = decodeTime(span.endTimeUnixNano);
  const { code, message } = asObject(span.status);
  return {
    name: asString(span.name) ?? '',
    kind: KINDS[asCount(span.kind) ?? 0] ?? SpanKind.INTERNAL,
    spanContext: () => context,
    parentSpanContext: parentId ? { ...context, spanId: parentId } : undefined,
    startTime,
    endTime,
    duration: hrTimeDuration(startTime, endTime),
    ended: true,
    status: { code: STATUSES[asCount(code) ?? 0] ?? SpanStatusCode.UNSET, message: asString(message) },
    attributes: decodeAttributes(span.attributes),
    events: objects(span.events).map((event) => ({
      name: asString(event.name) ?? '',
      time: decodeTime(event.timeUnixNano),
      ...decodeAttributed(event),
    })),
    links: objects(span.links).map((link) => ({ context: decodeContext(link), ...decodeAttributed(link) })),
    resource,
    instrumentationScope: scope,
    droppedAttributesCount: asCount(span.droppedAttributesCount) ?? 0,
    droppedEventsCount: asCount(span.droppedEventsCount) ?? 0,
    droppedLinksCount: asCount(span.droppedLinksCount) ?? 0,
  };
}

function decodeAttributed({ attributes, droppedAttributesCount }: JsonObject) {
  return {
    attributes: decodeAttributes(attributes),
    droppedAttributesCount: asCount(droppedAttributesCount),
  };
}

function decodeContext({ traceId, spanId, traceState, flags }: JsonObject): SpanContext {
  const bits = asCount(flags) ?? SAMPLED;
  return {
    traceId: asString(traceId) ?? '',
    spanId: asString(spanId) ?? '',
    traceFlags: bits & 0xff,
    isRemote: (bits & IS_REMOTE) !== 0,
    traceState: typeof traceState === 'string' ? createTraceState(traceState) : undefined,
  };
}

function decodeTime(nanoseconds: unknown): HrTime {
  const digits = typeof nanoseconds === 'number' ? nanoseconds.toFixed() : (asString(nanoseconds) ?? '');
  return [Number(digits.slice(0, -9)) || 0, Number(digits.slice(-9)) || 0];
}

function decodeAttributes(pairs: unknown): Attributes {
  const attributes: Record<string, unknown> = {};
  for (const { key, value } of objects(pairs)) {
    if (typeof key === 'string' && key !== '__proto__') attributes[key] = decodeValue(asObject(value));
  }
  return attributes as Attributes;
}

function decodeValue(value: JsonObject): unknown {
  // A 64-bit integer may be written as a string.
  if (value.intValue !== undefined) return Number(value.intValue);
  if (value.arrayValue) return objects(asObject(value.arrayValue).values).map(decodeValue);
  if (value.kvlistValue) return decodeAttributes(asObject(value.kvlistValue).values);
  if (typeof value.bytesValue === 'string') return Buffer.from(value.bytesValue, 'base64');
  return value.stringValue ?? value.boolValue ?? value.doubleValue;
}

function objects(list: unknown): JsonObject[] {
  return asArray(list).map(asObject);
}

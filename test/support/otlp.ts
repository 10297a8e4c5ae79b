import { randomBytes } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
// Later versions of this package only write protobuf. This one has the code that protobufjs generates from OTLP's schema.
import schema from 'otlp-transformer-with-decoder/build/src/generated/root.js';
import { expect } from 'vitest';

export const { ExportTraceServiceRequest, ExportTraceServiceResponse } =
  schema.opentelemetry.proto.collector.trace.v1;

const idsInHex = (key, value) =>
  /^(trace|span|parentSpan)Id$/.test(key) ? Buffer.from(value, 'base64').toString('hex') : value;

/** The body of an OTLP/HTTP request in either protocol, as OTLP/JSON. */
export function decodeRequest(headers, bytes) {
  const body = headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes;
  if (headers['content-type'] === 'application/json') return JSON.parse(body);
  const options = { longs: String, bytes: String, arrays: true };
  const request = ExportTraceServiceRequest.toObject(ExportTraceServiceRequest.decode(body), options);
  return JSON.parse(JSON.stringify(request), idsInHex);
}

export const newTraceId = () => randomBytes(16).toString('hex');

function encodeValue(value) {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(encodeValue) } };
  return { [{ string: 'stringValue', number: 'intValue', boolean: 'boolValue' }[typeof value]]: value };
}

const encodePairs = (attributes) =>
  Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : [{ key, value: encodeValue(value) }],
  );

/** An OTLP/JSON request with one span for each set of attributes. */
export function traceRequest(
  spans,
  {
    service = 'app',
    scope = 'thinkspan',
    traceId = newTraceId(),
    end = Date.now(),
    resource: extra = {},
  } = {},
) {
  const encoded = spans.map((attributes) => ({
    traceId,
    spanId: randomBytes(8).toString('hex'),
    name: 'span',
    startTimeUnixNano: `${end - 1500}000000`,
    endTimeUnixNano: `${end}000000`,
    attributes: encodePairs(attributes),
  }));
  const resource = {
    attributes: encodePairs({ 'service.name': service, 'service.instance.id': newTraceId(), ...extra }),
  };
  return { resourceSpans: [{ resource, scopeSpans: [{ scope: { name: scope }, spans: encoded }] }] };
}

export async function post(endpoint, request) {
  const body = typeof request === 'string' ? request : JSON.stringify(request);
  const response = await fetch(`${endpoint}/v1/traces`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  expect(response.status, await response.text()).toBe(200);
}

export const turn = (visibility, cause, tokens, extra = {}) => ({
  'gen_ai.operation.name': 'chat',
  'gen_ai.response.model': 'claude-opus-5-6',
  'gen_ai.usage.reasoning.output_tokens': tokens,
  'thinkspan.source': 'anthropic-sdk',
  'thinkspan.reasoning.visibility': visibility,
  'thinkspan.reasoning.cause': cause,
  ...extra,
});

/** A tool call with no effect, as version 0.1 sends it. */
export const tool = (name, visibility, cause, outcome = 'ok') =>
  turn(visibility, cause, undefined, {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': name,
    'thinkspan.tool.outcome': outcome,
  });

/** A tool call with an effect. `marks` are further attributes, by their names after `thinkspan.tool.`. */
export const action = (name, effect, visibility, marks = {}) => ({
  ...tool(name, visibility, visibility === 'encrypted' ? 'display_omitted' : undefined),
  ...Object.fromEntries(
    Object.entries({ effect, sensitive: effect !== 'read', ...marks }).map(([key, value]) => [
      `thinkspan.tool.${key}`,
      value,
    ]),
  ),
});

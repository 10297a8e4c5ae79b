import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';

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

export const tool = (name, visibility, cause, outcome = 'ok') =>
  turn(visibility, cause, undefined, {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': name,
    'thinkspan.tool.outcome': outcome,
  });

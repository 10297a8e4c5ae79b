import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { listen, startScriptedApi } from '../../examples/scripted-api.js';
import { decodeRequest } from './otlp.js';

export async function startApi(script) {
  const api = await startScriptedApi(script);
  onTestFinished(() => api.close());
  return api;
}

function valueOf(value) {
  if (value.arrayValue) return value.arrayValue.values.map(valueOf);
  return 'intValue' in value ? Number(value.intValue) : Object.values(value)[0];
}

const attributesOf = (pairs = []) => Object.fromEntries(pairs.map(({ key, value }) => [key, valueOf(value)]));

/** The spans of an OTLP/JSON request, read without any of Thinkspan's code. */
export function spansOf(request) {
  return request.resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans.flatMap(({ scope, spans }) =>
      spans.map((span) => ({
        ...span,
        scope: scope?.name,
        attributes: attributesOf(span.attributes),
        resource: attributesOf(resource?.attributes),
      })),
    ),
  );
}

export const spansOfLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .flatMap(spansOf);

export const ofOperation = (spans, name) =>
  spans.filter((span) => span.attributes['gen_ai.operation.name'] === name);

/** An OTLP/HTTP receiver. While `intercept` is set and returns true, it has answered in its place. */
export async function startReceiver({ port = 0, intercept = undefined } = {}) {
  const receiver = { spans: [], requests: [], intercept, url: '' };
  const handle = async (incoming, response) => {
    const body = await buffer(incoming);
    const spans = spansOf(decodeRequest(incoming.headers, body));
    const request = { path: incoming.url, headers: incoming.headers, body, spans, at: Date.now() };
    receiver.requests.push(request);
    if (await receiver.intercept?.(response, request)) return;
    receiver.spans.push(...spans);
    response.end();
  };
  const server = await listen(
    createServer(
      (incoming, response) => void handle(incoming, response).catch(() => response.writeHead(400).end()),
    ),
    port,
  );
  onTestFinished(() => server.close());
  receiver.url = server.url;
  return receiver;
}

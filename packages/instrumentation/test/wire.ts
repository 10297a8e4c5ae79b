// Replays an exchange through the fetch tap, with no server.

import { expect } from 'vitest';
import { instrumentFetch } from '../src/index.js';
import { runtime } from '../src/runtime.js';
import { chats, marksOf, tools } from './harness.js';

export const sse = (...events) =>
  events.map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`).join('');

/** `body` is bytes, a whole response, or a list of events. `sizes` are those of its chunks, in turn. */
export async function exchange({
  url,
  method = 'POST',
  request,
  body,
  status = 200,
  contentType,
  sizes = [Infinity],
}) {
  const isText = typeof body === 'string' || Buffer.isBuffer(body);
  const bytes = Buffer.from(isText ? body : Array.isArray(body) ? sse(...body) : JSON.stringify(body));
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length)
    chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
  const headers = {
    'content-type': contentType ?? (Array.isArray(body) ? 'text/event-stream' : 'application/json'),
  };
  const fetch = instrumentFetch(async () => new Response(ReadableStream.from(chunks), { status, headers }));
  const response = await fetch(new URL(url, 'http://model.invalid'), {
    method,
    body: request ? JSON.stringify(request) : undefined,
  });
  expect(Buffer.from(await response.arrayBuffer()).equals(bytes)).toBe(true);
}

/** Ends what waits, and describes the one turn that was recorded. */
export function theTurn() {
  runtime().recorder.abandonAll();
  expect(chats()).toHaveLength(1);
  const [{ attributes }] = chats();
  return {
    ...marksOf(chats()[0]),
    id: attributes['gen_ai.response.id'],
    error: attributes['error.type'],
    toolCalls: tools().filter((span) => span.attributes['gen_ai.tool.type'] === 'function').length,
    inputTokens: attributes['gen_ai.usage.input_tokens'],
    outputTokens: attributes['gen_ai.usage.output_tokens'],
    reasoningTokens: attributes['gen_ai.usage.reasoning.output_tokens'] ?? null,
  };
}

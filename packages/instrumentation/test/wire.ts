// Replays an exchange through the fetch tap, with no server.

import { expect } from 'vitest';
import { describeTurn } from '../../../test/support/marks.js';
import { instrumentFetch } from '../src/index.js';
import { runtime } from '../src/runtime.js';
import { chats, tools } from './harness.js';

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
  return describeTurn(chats()[0], tools());
}

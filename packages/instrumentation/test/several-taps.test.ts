// Calls at the same time and with the same prompt, in a format whose responses have no id.

import { describe, expect, test, vi } from 'vitest';
import { instrumentFetch } from '../src/index.js';
import { chats } from './harness.js';

const messages = [{ role: 'user', content: 'Go.' }];
let answers = 0;

async function ollama(_url, { body }) {
  const message = { role: 'assistant', content: `Answer ${answers++}` };
  return Response.json({ model: JSON.parse(body).model, message, done: true });
}

const rebuilding = (inner) => async (url, init) => new Response(await (await inner(url, init)).text());

async function ask(send, model, stream = false) {
  const body = JSON.stringify({ model, stream, messages });
  await (await send('http://127.0.0.1:1/api/chat', { method: 'POST', body })).text();
}

describe.each([
  ['a tap of its own', (server) => instrumentFetch(server.bind())],
  ['two taps', (server) => instrumentFetch(rebuilding(instrumentFetch(server.bind())))],
])('each behind %s', (_name, tapped) => {
  test.each([false, true])('four tries of one prompt are four turns (streamed: %s)', async (stream) => {
    await Promise.all([1, 2, 3, 4].map(() => ask(tapped(ollama), 'llama3', stream)));
    expect(chats()).toHaveLength(4);
  });

  test('failed calls to two models are two spans', async () => {
    const down = () => Promise.reject(new TypeError('fetch failed'));
    await Promise.allSettled(['llama3', 'qwen3'].map((model) => ask(tapped(down), model)));
    expect(chats().map(({ name }) => name)).toEqual(['chat llama3', 'chat qwen3']);
  });
});

test('a request in bytes that is too large to read gets a warning, as one in text does', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => undefined);
  const body = Buffer.from(`{"messages":[${'{},'.repeat(600_000)}{}]}`);
  await instrumentFetch(async () => Response.json({}))('http://127.0.0.1:1/api/chat', {
    method: 'POST',
    body,
  });
  expect(warn.mock.calls).toEqual([[expect.stringContaining('too large')]]);
  warn.mockRestore();
});

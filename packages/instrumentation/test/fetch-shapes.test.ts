// Each way to use fetch, with and without the tap, against a real server.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { context, ROOT_CONTEXT, trace } from '@opentelemetry/api';
import { ATTR } from '@thinkspan/core';
import OpenAI from 'openai';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../../../examples/scripted-api.js';
import { toResponse, toResponseEvents } from '../../../examples/scripted-openai.js';
import { startApi } from '../../../test/support/servers.js';
import { lookupLoop } from '../../../test/support/vendors.js';
import { instrument, instrumentFetch, shutdown } from '../src/index.js';
import { captureContent, chats, marksOf, PARAMS, recorder, VARIANTS } from './harness.js';
import { sse } from './wire.js';

const REPLY = { model: 'gpt-5.6', reasoning: 'A summary.', text: 'Hi' };
const [WHOLE, EVENTS] = [JSON.stringify(toResponse(REPLY)), toResponseEvents(REPLY)];
const THROUGH_REASONING = sse(...EVENTS.slice(0, 4));
const BODY = JSON.stringify({ model: 'gpt-5.6', input: 'Go.', reasoning: { summary: 'auto' } });
const POST = { method: 'POST', body: BODY, headers: { authorization: 'Bearer SECRET' } };

const head = (response, type, status = 200, more = {}) =>
  response.writeHead(status, 'Fine', { 'content-type': type, 'set-cookie': ['a=1', 'b=2'], ...more });
const whole = (response) => head(response, 'application/json').end(WHOLE);
const streams = (response) => head(response, 'text/event-stream').end(sse(...EVENTS));
const stalls = (response) => head(response, 'text/event-stream').write(THROUGH_REASONING);

const facts = (response) => {
  const { status, statusText, ok, type, redirected, url, headers, bodyUsed } = response;
  return [
    response.constructor,
    status,
    statusText,
    ok,
    type,
    redirected,
    url.replace(/:\d+/, ''),
    bodyUsed,
    [...headers],
    Object.keys(response),
  ];
};
const readAll = async (response) => [facts(response), await response.text(), response.bodyUsed];
const attempt = (step) =>
  (async () => step())().catch((error) => [
    error.constructor.name,
    error.name,
    error.message,
    error.cause?.code,
  ]);
const firstChunk = async (response) => {
  const reader = response.body.getReader();
  return [reader, String(Buffer.from((await reader.read()).value))];
};

const SUMMARIZED = { visibility: 'summarized', display: 'summarized' };
const CUT = { ...SUMMARIZED, 'turn.incomplete': true };
const unknown = (cause, more) => ({ visibility: 'unknown', cause, ...more });

const SHAPES = {
  'a whole body': {},
  'a stream': { reply: streams },
  'a compressed body': {
    reply: (response) =>
      head(response, 'application/json', 200, { 'content-encoding': 'gzip' }).end(gzipSync(WHOLE)),
  },
  'a redirect': {
    reply: (response, { url }) =>
      url.includes('moved') ? whole(response) : response.writeHead(307, { location: '/moved' }).end(),
  },
  'a blob, and a second read': {
    use: async (response) => [
      (await response.blob()).type,
      await attempt(() => response.json()),
      await attempt(() => response.clone()),
    ],
  },
  'a change of headers': {
    use: async (response) => [await attempt(() => response.headers.set('a', 'b')), await response.json()],
  },
  'a clone': { use: (response) => Promise.all([response.clone(), response].map(readAll)) },
  'a reader with its own buffer': {
    async use(response) {
      const reader = response.body.getReader({ mode: 'byob' });
      let length = 0;
      for (let next; !(next = await reader.read(new Uint8Array(100))).done;) length += next.value.length;
      return length;
    },
  },
  'an early break': {
    reply: stalls,
    async use(response) {
      for await (const chunk of response.body) return String(Buffer.from(chunk));
    },
    marks: CUT,
    hangsUp: true,
  },
  'cancel() during a read': {
    reply: stalls,
    async use(response) {
      const [reader, seen] = await firstChunk(response);
      return Promise.all([seen, reader.read(), reader.cancel()]);
    },
    marks: CUT,
    hangsUp: true,
  },
  'cancel() of an unread body': {
    reply: stalls,
    use: (response) => response.body.cancel(),
    marks: unknown('interrupted', { 'turn.incomplete': true }),
    hangsUp: true,
  },
  'an abort mid-stream': {
    reply: stalls,
    async use(response, controller) {
      const [reader, seen] = await firstChunk(response);
      controller.abort();
      return [seen, await attempt(() => reader.read())];
    },
    marks: CUT,
    hangsUp: true,
  },
  'an abort before the body is read': {
    reply: stalls,
    use: (response, controller) => (controller.abort(), response.text()),
    marks: unknown('interrupted', { 'turn.incomplete': true }),
    hangsUp: true,
  },
  'an abort before the request': {
    send: (fetch, url) => fetch(url, { ...POST, signal: AbortSignal.abort() }),
    marks: unknown('interrupted', { 'turn.incomplete': true }),
  },
  'a cut connection': {
    reply: stalls,
    async use(response, _controller, served) {
      const [reader, seen] = await firstChunk(response);
      served().socket.destroy();
      return [seen, await attempt(() => reader.read())];
    },
    marks: CUT,
  },
  'a cut while the app is not reading': {
    reply: stalls,
    async use(response, _controller, served) {
      const [reader] = await firstChunk(response);
      served().socket.destroy();
      return reader.closed;
    },
    marks: CUT,
  },
  'a dropped request': { reply: (response) => response.socket.destroy(), marks: unknown('request_failed') },
  'HTTP 429': {
    reply: (response) => head(response, 'application/json', 429).end('{}'),
    marks: unknown('request_failed'),
  },
  'an unread body': { use: facts, marks: unknown('not_observed'), endsAtShutdown: true },
  'a URL and bytes': {
    send: (fetch, url) => fetch(new URL(url), { ...POST, method: 'post', body: Buffer.from(BODY) }),
  },
  'a Blob': { send: (fetch, url) => fetch(url, { ...POST, body: new Blob([BODY]) }) },
  'a Request': { send: (fetch, url) => fetch(new Request(url, POST)) },
  'a streamed request body': {
    send: (fetch, url) =>
      fetch(url, {
        ...POST,
        duplex: 'half',
        body: ReadableStream.from([...BODY].map((letter) => Buffer.from(letter))),
      }),
  },
  'a request body that is an iterator': {
    send: (fetch, url) =>
      fetch(url, {
        ...POST,
        duplex: 'half',
        body: (async function* () {
          yield Buffer.from(BODY);
        })(),
      }),
    marks: { visibility: 'summarized' },
  },
  'a request on another path': { send: (fetch, url) => fetch(new URL('/orders', url), POST), marks: null },
  "a request on a model's path, of another shape": {
    send: (fetch, url) => fetch(url, { ...POST, body: '{"rating":5}' }),
    marks: null,
  },
  "a response on a model's path, of another shape": {
    send: (fetch, url) => fetch(url, { method: 'POST' }),
    reply: (response) => response.end('{}'),
    marks: null,
  },
  'a URL that is none': { send: (fetch) => fetch('/v1/responses', POST), marks: null },
};

/** Runs a shape against a server of its own, and returns all that the app and the server saw. */
async function observe(fetch, { reply = whole, send, use = readAll, hangsUp }) {
  const requests = [];
  let served, closed;
  const server = await listen(
    createServer(async (incoming, response) => {
      [served, closed] = [response, once(response, 'close')];
      response.sendDate = false;
      requests.push([incoming.url, { ...incoming.headers, host: '' }, String(await buffer(incoming))]);
      reply(response, incoming);
    }),
  );
  onTestFinished(() => server.close());
  const [url, controller] = [`${server.url}/v1/responses?key=SECRET`, new AbortController()];
  const outcome = await attempt(async () =>
    use(
      await (send?.(fetch, url) ?? fetch(url, { ...POST, signal: controller.signal })),
      controller,
      () => served,
    ),
  );
  // The download must stop with the app's reading.
  if (hangsUp) await closed;
  return { requests, outcome };
}

test.each(Object.entries(SHAPES))('%s: the app sees no difference', async (_name, shape) => {
  expect(await observe(instrumentFetch(fetch), shape)).toEqual(await observe(fetch, shape));
  const count = shape.marks === null ? 0 : 1;
  if (!shape.endsAtShutdown) await vi.waitFor(() => expect(chats()).toHaveLength(count), 10_000);
  await shutdown();
  expect([recorder.started, chats().length]).toEqual([count, count]);
  for (const span of chats()) {
    const expected = shape.marks ?? SUMMARIZED;
    expect(marksOf(span)).toMatchObject(expected);
    expect(marksOf(span)['turn.incomplete']).toBe(expected['turn.incomplete']);
    expect(JSON.stringify(span.attributes)).not.toContain('SECRET');
  }
});

test('it reads no further than the app does', async () => {
  let pulls = 0;
  const source = new ReadableStream(
    { pull: (controller) => controller.enqueue(Buffer.from(`: ${pulls++}\n\n`)) },
    { highWaterMark: 0 },
  );
  const tapped = instrumentFetch(
    async () => new Response(source, { headers: { 'content-type': 'text/event-stream' } }),
  );
  const response = await tapped('http://model.invalid/v1/responses', POST);
  await sleep(20);
  expect(pulls).toBe(0);
  await firstChunk(response);
  await sleep(20);
  expect(pulls).toBe(1);
});

test('a stream may begin with a byte order mark, and be cut inside any character', async () => {
  const chunk = { choices: [{ delta: { reasoning_content: 'né 思' }, finish_reason: 'stop' }] };
  const bytes = Buffer.from(`\uFEFFdata: ${JSON.stringify(chunk)}\n\n`);
  const body = ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte)));
  const tapped = instrumentFetch(
    async () => new Response(body, { headers: { 'content-type': 'text/event-stream' } }),
  );
  await (await tapped('http://model.invalid/v1/chat/completions', POST)).text();
  expect(chats()[0].attributes[ATTR.READABLE_CHARS]).toBe(4);
});

test('past a bound on unread responses the oldest end, with one warning', async () => {
  captureContent(true);
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => undefined);
  const tapped = instrumentFetch(async () => new Response(WHOLE));
  for (let count = 0; count < 1500; count++) await tapped('http://model.invalid/v1/responses', POST);
  expect(chats().length).toBeGreaterThan(300);
  expect(warn.mock.calls).toEqual([[expect.stringContaining('unread')]]);
  warn.mockRestore();
});

test.each([
  ['in one context', (send) => send()],
  ['with a change to the root context between them', (send) => context.with(ROOT_CONTEXT, send)],
])('a call that passes through several taps is one span, %s', async (_name, enter) => {
  const { url } = await startApi(lookupLoop);
  const inner = instrumentFetch(fetch);
  const options = { baseURL: url, fetch: async (...args) => (await sleep(1), enter(() => inner(...args))) };
  await instrument(instrument(new OpenAI(options))).responses.create({ model: 'gpt-5.6', input: 'Go.' });
  for (const variant of VARIANTS) await variant.client(url, options).messages.create(PARAMS);
  expect(chats().map((span) => marksOf(span).source)).toEqual([
    'fetch',
    ...VARIANTS.map(() => 'anthropic-sdk'),
  ]);
});

test("another tracer's chat span gets the marks of its last attempt, also from behind an HTTP span", async () => {
  let attempts = 0;
  const { url } = await startApi((...args) =>
    attempts++ === 0 ? void args[1].writeHead(500, { 'retry-after-ms': 1 }).end() : lookupLoop(...args),
  );
  const [tracer, tapped] = [trace.getTracer('other'), instrumentFetch(fetch)];
  const inSpan = (name, options, run) =>
    tracer.startActiveSpan(name, options, (span) => run().finally(() => span.end()));
  const client = new OpenAI({
    baseURL: url,
    fetch: (...args) => inSpan('POST', { kind: 2 }, () => tapped(...args)),
  });
  await inSpan('theirs', { attributes: { 'gen_ai.operation.name': 'chat' } }, () =>
    client.responses.create({ model: 'gpt-5.6', input: 'RESULT' }),
  );
  expect(chats().map((span) => [span.name, marksOf(span).visibility, marksOf(span).cause])).toEqual([
    ['theirs', 'summarized', undefined],
  ]);
});

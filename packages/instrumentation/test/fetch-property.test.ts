// Random ways to call fetch and to use its response, with and without the tap, against a real server.

import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../../../examples/scripted-api.js';
import { toResponse } from '../../../examples/scripted-openai.js';
import { instrumentFetch } from '../src/index.js';
import { chats, marksOf, reset } from './harness.js';

const ANSWER = JSON.stringify(toResponse({ model: 'gpt-5.6', reasoning: 'A summary.', text: 'Hi' }));
const BODY = JSON.stringify({ model: 'gpt-5.6', input: 'Gö.', reasoning: { summary: 'auto' } });
const bytes = () => new TextEncoder().encode(BODY);
const streamOf = (...chunks) => ReadableStream.from(chunks);

const BODIES = {
  string: () => BODY,
  buffer: () => Buffer.from(BODY),
  arrayBuffer: () => bytes().buffer,
  view: () => new DataView(new TextEncoder().encode(`--${BODY}`).buffer, 2),
  blob: () => new Blob([BODY], { type: 'application/json' }),
  stream: () => streamOf(bytes().subarray(0, 9), bytes().subarray(9)),
  byteStream: () => new Blob([BODY]).stream(),
  streamOfText: () => streamOf(BODY),
  nodeStream: () => Readable.from([Buffer.from(BODY)]),
  printable: () => ({ toString: () => BODY }),
};
const ODD_BODIES = {
  none: () => undefined,
  null: () => null,
  empty: () => '',
  zero: () => 0,
  symbol: () => Symbol('body'),
  form: () => new URLSearchParams({ a: 'b' }),
  multipart: () => new FormData(),
  streamOfNumbers: () => streamOf(5),
  streamOfBuffers: () => streamOf(bytes().buffer),
  streamOfWords: () => streamOf(Uint16Array.of(0x4142, 0x4344)),
  failingStream: () => new ReadableStream({ pull: (controller) => controller.error(new RangeError('No.')) }),
  lockedStream: () => Object.assign(streamOf(bytes()), { lock: true }),
  usedStream: () => Object.assign(streamOf(bytes(), bytes()), { use: true }),
  detached() {
    const { buffer: detached } = bytes();
    structuredClone(detached, { transfer: [detached] });
    return detached;
  },
};
const HEADERS = {
  none: () => undefined,
  record: () => ({ 'X-Key': 'a' }),
  pairs: () => [
    ['x-key', 'a'],
    ['x-key', 'b'],
  ],
  headers: () => new Headers({ 'x-key': 'a', 'content-type': 'text/x-own' }),
  iterator: () => new Map([['x-key', 'a']]).entries(),
};

class Options {
  #fields;
  constructor(fields) {
    this.#fields = fields;
  }
  static {
    for (const name of ['method', 'body', 'headers', 'signal', 'duplex'])
      Object.defineProperty(this.prototype, name, {
        get() {
          return this.#fields[name];
        },
      });
  }
}

const INITS = {
  plain: (fields) => fields,
  frozen: (fields) => Object.freeze(fields),
  inherited: (fields) => Object.create(fields),
  frozenInherited: (fields) => Object.create(Object.freeze(fields)),
  getters: (fields) => new Options(fields),
  hidden: (fields) =>
    Object.create(null, Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, { value }]))),
  request: (fields, url) => new Request(url, fields),
};
const CALLS = {
  string: (url, init) => [url, init],
  url: (url, init) => [new URL(url), init],
  printable: (url, init) => [{ toString: () => url }, init],
  request: (url, init) => [new Request(url, init)],
  requestAndNull: (url, init) => [new Request(url, init), null],
  requestAndHeaders: (url, init) => [new Request(url, init), { headers: { 'x-late': '1' } }],
  overridden: (url, init) => [new Request(url, { method: 'POST', body: '{"old":1}' }), init],
};
const FAULTS = {
  noDuplex: { duplex: undefined },
  get: { method: 'GET' },
  badMethod: { method: 'PO ST' },
  badHeaders: { headers: { 'a b': 'c' } },
  badSignal: { signal: {} },
  nullSignal: { signal: null },
  aborted: { signal: AbortSignal.abort() },
  keepalive: { keepalive: true },
};

const textOf = (chunk) => Buffer.from(chunk ?? []).toString();
/** Gives "pending" for a promise that nothing in memory is about to settle. */
const soon = (promise) =>
  Promise.race([
    promise,
    nextTurn()
      .then(nextTurn)
      .then(() => 'pending'),
  ]);
const readToEnd = async (stream) => textOf(await buffer(stream));

/** Each takes the app's state: its response, reader and controller. */
const STEPS = {
  text: ({ response }) => response.text(),
  json: ({ response }) => response.json(),
  bytes: async ({ response }) => textOf(await response.bytes()),
  arrayBuffer: async ({ response }) => textOf(await response.arrayBuffer()),
  blob: async ({ response }) => (await response.blob()).type,
  formData: ({ response }) => response.formData(),
  iterate: ({ response }) => readToEnd(response.body),
  pipe: ({ response }) => readToEnd(response.body.pipeThrough(new TransformStream())),
  forward: ({ response }) => new Response(response.body, response).text(),
  cancel: ({ response }) => response.body.cancel(),
  readClone: ({ response }) => response.clone().text(),
  getReader: (app) => void (app.reader = app.response.body.getReader()),
  getOwnBufferReader: (app) => void (app.reader = app.response.body.getReader({ mode: 'byob' })),
  read: async ({ reader }) => reader && textOf((await reader.read(new Uint8Array(9999))).value),
  release: ({ reader }) => reader?.releaseLock(),
  abort: ({ controller }) => controller.abort(),
  abortWithReason: ({ controller }) => controller.abort(new RangeError('Enough.')),
};

const describeError = (error) => [error?.name, error?.message, error?.cause?.name];
const attempt = (step) => (async () => step())().catch(describeError);

async function startServer() {
  const server = { requests: [] };
  const listening = await listen(
    createServer(async (incoming, response) => {
      const body = await buffer(incoming).catch(() => undefined);
      if (!body) return;
      const seen = JSON.stringify([incoming.method, incoming.url, incoming.headers, body.toString('latin1')]);
      server.requests.push(seen.replace(/formdata-undici-\d+/g, ''));
      response.writeHead(200, { 'content-type': 'application/json' });
      // A response that has all arrived is past aborting.
      if (incoming.url.endsWith('?open')) response.write(ANSWER);
      else response.end(ANSWER);
    }),
  );
  onTestFinished(() => listening.close());
  return Object.assign(server, { url: `${listening.url}/v1/responses` });
}

async function call(fetch, server, { body, headers, init, form, fault }) {
  server.requests = [];
  const made = { ...BODIES, ...ODD_BODIES }[body]();
  if (made?.lock) made.getReader();
  if (made?.use) for await (const chunk of made.values({ preventCancel: true })) if (chunk) break;
  const fields = {
    method: 'POST',
    body: made,
    headers: HEADERS[headers](),
    duplex: 'half',
    ...FAULTS[fault],
  };
  let args = [];
  const outcome = await attempt(async () => {
    args = CALLS[form](server.url, INITS[init](fields, server.url));
    return (await fetch(...args)).text();
  });
  const used = args.map((each) => each instanceof Request && each.bodyUsed);
  return { outcome, used, requests: server.requests };
}

async function use(fetch, server, steps, query = '') {
  const app = { controller: new AbortController() };
  app.response = await fetch(server.url + query, {
    method: 'POST',
    body: BODY,
    signal: app.controller.signal,
  });
  const seen = [];
  for (const step of steps) {
    const result = await attempt(() => STEPS[step](app));
    const closed = step.startsWith('abort') && (await attempt(() => soon(app.reader?.closed)));
    await nextTurn();
    seen.push([step, result, closed, app.response.bodyUsed, app.response.body.locked]);
  }
  app.controller.abort();
  return seen;
}

const keyOf = (...tables) => fc.constantFrom(...tables.flatMap(Object.keys));
const ways = { headers: keyOf(HEADERS), init: keyOf(INITS), form: keyOf(CALLS) };
const check = (arbitrary, holds, examples = []) =>
  fc.assert(fc.asyncProperty(arbitrary, holds), { seed: 21, numRuns: 200, examples });
const tapped = instrumentFetch(fetch);

test('a sound call reaches the server as it would without the tap, and is one turn', async () => {
  const server = await startServer();
  const forwarded = { body: 'string', headers: 'record', init: 'request', form: 'string' };
  await check(
    fc.record({ ...ways, body: keyOf(BODIES) }),
    async (way) => {
      reset();
      const plain = await call(fetch, server, way);
      expect(plain.outcome).toBe(ANSWER);
      expect(await call(tapped, server, way)).toEqual(plain);
      expect(chats().map((span) => marksOf(span).visibility)).toEqual(['summarized']);
    },
    [[forwarded]],
  );
});

test('an odd or faulty call ends as it would without the tap, with no warning', async () => {
  const server = await startServer();
  const warn = vi.spyOn(console, 'warn');
  const fault = fc.option(keyOf(FAULTS), { freq: 2 });
  await check(fc.record({ ...ways, body: keyOf(BODIES, ODD_BODIES), fault }), async (way) => {
    expect(await call(tapped, server, way)).toEqual(await call(fetch, server, way));
  });
  expect(warn).not.toHaveBeenCalled();
});

test('a response can be read, cloned, cancelled and aborted in any order, as without the tap', async () => {
  const server = await startServer();
  // Two known differences. Node.js discards a body on an abort after its clone was read, and repeats an abort's error after a cancel.
  const isCompared = (steps) => !/readClone.*abort|abort.*cancel,/.test(steps.join());
  await check(fc.array(keyOf(STEPS), { minLength: 1, maxLength: 4 }).filter(isCompared), async (steps) => {
    expect(await use(tapped, server, steps)).toEqual(await use(fetch, server, steps));
  });
});

test("an abort before the first read rejects the reader's closed promise", async () => {
  const [, [, , closed]] = await use(tapped, await startServer(), ['getReader', 'abortWithReason'], '?open');
  expect(closed).toEqual(['RangeError', 'Enough.', undefined]);
});

import { once } from 'node:events';
import { SpanStatusCode } from '@opentelemetry/api';
import { describe, expect, test, vi } from 'vitest';
import { message, text, thinking, toEvents, toSse } from '../../../examples/scripted-api.js';
import { startApi } from '../../../test/support/servers.js';
import { shutdown } from '../src/index.js';
import { chats, collect, marksOf, PARAMS, recorder, reset, STREAMED, TRACING, VARIANTS } from './harness.js';

const REPLY = message([thinking('A summary.'), text('{"answer":4}')]);
const EVENTS = toEvents(REPLY);
const THROUGH_THINKING = EVENTS.slice(0, 5);
const OVERLOADED = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };

const whole = () => REPLY;
const raw = (status, type, body) => (_request, response) =>
  void response.writeHead(status, { 'content-type': type, 'retry-after-ms': '1' }).end(body);
const failure = (status) => raw(status, 'application/json', JSON.stringify(OVERLOADED));
const streams = (events) => raw(200, 'text/event-stream', toSse(events));
const stalls = (events) => (_request, response) =>
  void response.writeHead(200, { 'content-type': 'text/event-stream' }).write(toSse(events));
const dropsBody = (_request, response) =>
  void response
    .writeHead(200, { 'content-type': 'application/json', 'content-length': 999 })
    .write('{"id":', () => response.socket.end());

async function readUntilBlockStops(stream, seen) {
  for await (const event of stream) {
    seen.push(event);
    if (event.type === 'content_block_stop') break;
  }
}

const create = (client) => client.messages.create(PARAMS);
const createStream = async (client, seen) => collect(await client.messages.create(STREAMED), seen);

const SUMMARIZED = { visibility: 'summarized', readable_chars: 10 };
const CUT = { ...SUMMARIZED, 'turn.incomplete': true, 'turn.partial_output_tokens': 1 };
const unknown = (cause) => ({ visibility: 'unknown', cause });

const SHAPES = {
  create: { call: create },
  'create, streamed': { call: createStream },
  '.stream()': { call: (client) => client.messages.stream(PARAMS).finalMessage() },
  '.stream(), iterated': { call: (client, seen) => collect(client.messages.stream(PARAMS), seen) },
  '.parse()': { current: true, call: (client) => client.messages.parse(PARAMS) },
  'beta create': { call: (client) => client.beta.messages.create(PARAMS) },
  'beta create, streamed': { call: async (client) => collect(await client.beta.messages.create(STREAMED)) },
  'beta .stream()': { call: (client) => client.beta.messages.stream(PARAMS).finalMessage() },
  'beta .parse()': { current: true, call: (client) => client.beta.messages.parse(PARAMS) },
  toolRunner: { current: true, call: (client) => client.beta.messages.toolRunner({ ...PARAMS, tools: [] }) },
  'toolRunner, streamed': {
    current: true,
    call: (client) => client.beta.messages.toolRunner({ ...STREAMED, tools: [] }),
  },
  '.withResponse()': {
    async call(client) {
      const { data, response } = await create(client).withResponse();
      return [data, response.status];
    },
  },
  '.withResponse(), streamed': {
    call: async (client) => collect((await client.messages.create(STREAMED).withResponse()).data),
  },
  '.asResponse()': {
    call: async (client) => (await create(client).asResponse()).json(),
  },
  'tee()': {
    call: async (client) =>
      Promise.all((await client.messages.create(STREAMED)).tee().map((half) => collect(half))),
  },
  'toReadableStream()': {
    call: async (client) => new Response((await client.messages.create(STREAMED)).toReadableStream()).text(),
  },
  'a stream read twice': {
    async call(client, seen) {
      const stream = await client.messages.create(STREAMED);
      await collect(stream, seen);
      await collect(stream, seen);
    },
  },
  'a break at message_stop': {
    async call(client) {
      for await (const event of await client.messages.create(STREAMED))
        if (event.type === 'message_stop') break;
    },
  },
  'an early break': {
    replies: [stalls(THROUGH_THINKING)],
    call: async (client, seen) => readUntilBlockStops(await client.messages.create(STREAMED), seen),
    marks: CUT,
    hangsUp: true,
  },
  'an abort mid-stream': {
    replies: [stalls(THROUGH_THINKING)],
    call(client) {
      const stream = client.messages.stream(PARAMS);
      return stream.on('contentBlock', () => stream.abort()).done();
    },
    marks: CUT,
    hangsUp: true,
  },
  'an abort after both halves of tee() stop': {
    replies: [stalls(THROUGH_THINKING)],
    async call(client, seen) {
      const stream = await client.messages.create(STREAMED);
      for (const half of stream.tee()) await readUntilBlockStops(half, seen);
      stream.controller.abort();
    },
    marks: CUT,
    endsAtShutdown: true,
    hangsUp: true,
  },
  'an abort of an unread stream': {
    replies: [stalls(THROUGH_THINKING)],
    call: async (client) => (await client.messages.create(STREAMED)).controller.abort(),
    marks: { ...unknown('interrupted'), 'turn.incomplete': true },
  },
  'a stream never read': {
    call: async (client) => void (await client.messages.create(STREAMED)),
    marks: unknown('not_observed'),
    endsAtShutdown: true,
  },
  'an error mid-stream': {
    replies: [streams([...THROUGH_THINKING, OVERLOADED])],
    call: createStream,
    marks: CUT,
    fails: true,
  },
  'a stream cut short': { replies: [streams(THROUGH_THINKING)], call: createStream, marks: CUT, fails: true },
  'a stream cut in an empty block': {
    replies: [streams(EVENTS.slice(0, 2))],
    call: (client) => client.messages.stream(PARAMS).finalMessage(),
    marks: { ...unknown('request_failed'), 'turn.incomplete': true },
    fails: true,
  },
  'HTTP 400': { replies: [failure(400)], call: create, marks: unknown('request_failed'), fails: true },
  retries: { replies: [failure(529), failure(529), whole], options: { maxRetries: 2 }, call: create },
  'a retry of a dropped body': {
    current: true,
    replies: [dropsBody, whole],
    options: { maxRetries: 1 },
    call: create,
  },
  'a failed retry of a dropped body': {
    current: true,
    replies: [dropsBody, failure(400)],
    options: { maxRetries: 1 },
    call: create,
    marks: unknown('request_failed'),
    fails: true,
  },
  'a model fallback': {
    replies: [
      () => ({
        ...REPLY,
        content: [
          { type: 'fallback', from: { model: 'claude-3-7-sonnet-latest' }, to: { model: REPLY.model } },
          ...REPLY.content,
        ],
      }),
    ],
    call: async (client) => collect(await client.beta.messages.create(STREAMED)),
  },
  'a body that is not JSON': {
    replies: [raw(200, 'application/json', '{"id":')],
    call: create,
    marks: unknown('unreadable'),
    failsInSdk: true,
  },
  'a body that is not a message': {
    replies: [raw(200, 'application/json', 'null')],
    call: create,
    marks: unknown('unreadable'),
  },
  'malformed blocks and events': {
    replies: [
      streams([
        { type: 'message_start', message: { content: [null, 7], usage: 'none' } },
        { type: 'content_block_delta', index: 9, delta: null },
        {
          type: 'content_block_start',
          index: 0,
          content_block: { type: 'thinking', thinking: 5, signature: 's' },
        },
        { type: 'message_stop' },
      ]),
    ],
    call: createStream,
    marks: { visibility: 'encrypted' },
  },
};

/** Runs a shape against a server of its own, and returns all that the app and the server saw. */
async function observe(makeClient, { call, replies = [whole], options, hangsUp }) {
  const bodies = [];
  let closed;
  const api = await startApi((request, response) => {
    closed = once(response, 'close');
    return replies[bodies.push(request) - 1](request, response);
  });
  const seen = [];
  const outcome = await (async () => ({ value: await call(makeClient(api.url, options), seen) }))().catch(
    (error) => ({
      error: [error.constructor.name, error.message, error.status],
    }),
  );
  // The download must stop with the app's reading.
  if (hangsUp) await closed;
  return { bodies, seen, outcome };
}

describe.each(VARIANTS)('$name', (variant) => {
  const shapes = Object.entries(SHAPES).filter(([, shape]) => variant.current || !shape.current);

  test.each(shapes)('%s: the app sees no difference, and the turn has one span', async (_name, shape) => {
    const without = await observe(variant.bareClient, shape);
    expect(chats().flatMap((span) => Object.keys(marksOf(span)))).toEqual([]);
    reset();

    expect(await observe(variant.client, shape)).toEqual(without);
    // The SDK's span stands for all the attempts. Without it, each request has its own.
    const count = variant === TRACING ? 1 : (shape.replies?.length ?? 1);
    if (!shape.endsAtShutdown) await vi.waitFor(() => expect(chats()).toHaveLength(count), 10_000);
    await shutdown();
    expect(chats()).toHaveLength(count);
    expect(recorder.spans).toHaveLength(recorder.started);

    const span = chats().at(-1);
    const expected = shape.marks ?? SUMMARIZED;
    expect(marksOf(span)).toMatchObject({ ...expected, source: 'anthropic-sdk' });
    expect(marksOf(span)['turn.incomplete']).toBe(expected['turn.incomplete']);
    expect(span.status.code === SpanStatusCode.ERROR).toBe(
      shape.fails ?? (variant === TRACING && 'failsInSdk' in shape),
    );
    expect(span.attributes['gen_ai.usage.output_tokens']).toBe(shape.marks ? undefined : 60);
  });

  test('a processor that throws does not reach the app', async () => {
    const api = await startApi(whole);
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => undefined);
    recorder.failure = new Error('the exporter is broken');
    expect(await create(variant.client(api.url))).toEqual(REPLY);
    expect(await createStream(variant.client(api.url))).toHaveLength(EVENTS.length);
    expect(chats()).toHaveLength(2);
    warn.mockRestore();
  });
});

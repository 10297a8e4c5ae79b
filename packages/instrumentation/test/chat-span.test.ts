import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import { SpanKind, SpanStatusCode } from '@opentelemetry/api';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { message, text, thinking, toEvents, toolUse, toSse } from '../../../examples/scripted-api.js';
import { hasSamples, NO_SAMPLES, SAMPLES } from '../../../test/support/files.js';
import { startApi } from '../../../test/support/servers.js';
import { instrument, shutdown } from '../src/index.js';
import {
  chats,
  collect,
  marksOf,
  NOT_TRACING,
  PARAMS,
  reset,
  STREAMED,
  TRACING,
  VARIANTS,
} from './harness.js';

describe.each(VARIANTS)('$name', (variant) => {
  test('the span has the marks, the usage and the digest of each signature', async () => {
    const reply = message([thinking('Why.', 'first'), thinking(' \n', 'second'), text('Hi')], {
      input_transformations: [{ type: 'thinking_dropped' }, { type: 'thinking_mismatch_allowed' }],
    });
    const api = await startApi(() => reply);
    await variant
      .client(api.url)
      .messages.create({ ...PARAMS, thinking: { type: 'adaptive', display: 'summarized' } });

    expect(marksOf(chats()[0])).toEqual({
      visibility: 'encrypted',
      missing: true,
      cause: 'partial',
      display: 'summarized',
      'blocks.readable': 1,
      'blocks.encrypted': 1,
      'blocks.redacted': 0,
      'blocks.notes': 0,
      'blocks.dropped': 1,
      readable_chars: 4,
      'signature.lengths': [5, 6],
      'signature.digests': ['first', 'second'].map((value) =>
        createHash('sha256').update(value).digest('hex'),
      ),
      source: 'anthropic-sdk',
      api: 'anthropic-messages',
      timing: 'measured',
    });
    expect(chats()[0].attributes).toMatchObject({
      'gen_ai.provider.name': 'anthropic',
      'gen_ai.request.model': PARAMS.model,
      'gen_ai.response.id': reply.id,
      'gen_ai.response.finish_reasons': ['end_turn'],
      'gen_ai.usage.input_tokens': 123,
      'gen_ai.usage.cache_write.input_tokens': 3,
      'gen_ai.usage.reasoning.output_tokens': 40,
      'server.address': '127.0.0.1',
    });
  });

  test('the recorded responses get their expected visibility and cause', async ({ skip }) => {
    skip(!hasSamples, NO_SAMPLES);
    const names = readdirSync(join(SAMPLES, 'api')).filter((name) => name.endsWith('.json'));
    expect(names.length).toBeGreaterThanOrEqual(25);
    for (const name of names) {
      const { request, status, contentType, body, expected } = JSON.parse(
        readFileSync(join(SAMPLES, 'api', name)),
      );
      const api = await startApi(
        (_, response) => void response.writeHead(status, { 'content-type': contentType }).end(body),
      );
      const call = variant
        .client(api.url, { timeout: 60_000 })
        .beta.messages.create({ ...request, model: 'replayed' });
      await call
        .then((result) => request.stream && collect(result))
        .catch((error) => expect(error.status).toBe(status));
      const marks = chats().map((span) => ({
        visibility: marksOf(span).visibility,
        cause: marksOf(span).cause,
      }));
      expect(marks, name).toEqual([expected]);
      reset();
    }
  });
});

test("it adds to the SDK's span, and otherwise makes one by the conventions", async () => {
  const api = await startApi(() => message([text('Hi')]));
  await TRACING.client(api.url).messages.create(PARAMS);
  await NOT_TRACING.client(api.url).messages.create(PARAMS);
  expect(chats().map(({ name, kind, status }) => [name, kind, status.code])).toEqual([
    ['anthropic.messages.create', SpanKind.CLIENT, SpanStatusCode.OK],
    ['chat claude-opus-5-6', SpanKind.CLIENT, SpanStatusCode.UNSET],
  ]);
});

test('a failed request has its error type and no response id', async () => {
  const api = await startApi((_, response) => {
    response.writeHead(400, { 'content-type': 'application/json' });
    response.end('{"type":"error","error":{"type":"invalid_request_error","message":"No."}}');
  });
  for (const variant of VARIANTS)
    await expect(variant.client(api.url).messages.create(PARAMS)).rejects.toThrow('No.');
  expect(
    chats().map(({ attributes }) => [attributes['error.type'], attributes['gen_ai.response.id']]),
  ).toEqual(VARIANTS.map((variant) => [variant === TRACING ? 'invalid_request_error' : '400', undefined]));
});

test.each([
  ['aws.bedrock', (options) => new AnthropicBedrock({ ...options, awsRegion: 'us-east-1', skipAuth: true })],
  [
    'gcp.vertex_ai',
    (options) =>
      new AnthropicVertex({
        ...options,
        region: 'us-east5',
        projectId: 'demo',
        authClient: { getRequestHeaders: async () => new Headers({ authorization: 'Bearer dummy' }) },
      }),
  ],
])('the %s client gets one marked span a call, and sends the same body', async (provider, makeClient) => {
  const bodies = [];
  const reply = message([thinking(), text('Hi')]);
  const api = await startApi((request) => bodies.push(request) && reply);
  for (const openTelemetry of [undefined, false]) {
    expect(await instrument(makeClient({ baseURL: api.url, openTelemetry })).messages.create(PARAMS)).toEqual(
      reply,
    );
  }
  expect(chats().map((span) => [span.attributes['gen_ai.provider.name'], marksOf(span).cause])).toEqual([
    [provider, 'model_default'],
    [provider, 'model_default'],
  ]);
  const sent = { max_tokens: 100, messages: PARAMS.messages, anthropic_version: expect.any(String) };
  expect(bodies).toEqual([sent, sent]);
});

test('a response gets the same marks streamed, however it is chunked, as not streamed', async () => {
  const words = fc.string({ unit: fc.constantFrom('a', ' ', '\n', 'é', '😀'), maxLength: 8 });
  const block = fc.oneof(
    fc
      .tuple(words, fc.constantFrom('', 'sig', 'other'))
      .map(([summary, signature]) => thinking(summary, signature)),
    words.map(text),
    words.map((value) => toolUse('tool', { value })),
    fc.constant({ type: 'redacted_thinking', data: 'opaque' }),
    fc.constant({
      type: 'fallback',
      from: { model: 'claude-3-7-sonnet-latest' },
      to: { model: PARAMS.model },
    }),
  );
  const display = fc.constantFrom(undefined, 'summarized', 'omitted', 'updates', 'titles', 'new');
  let script;
  const api = await startApi((...args) => script(...args));

  await fc.assert(
    fc.asyncProperty(
      fc.array(block, { maxLength: 5 }),
      display,
      fc.integer({ min: 1, max: 5 }),
      fc.integer({ min: 40, max: 900 }),
      fc.constantFrom(...VARIANTS),
      async (content, display, deltaChars, packetBytes, variant) => {
        const reply = message(content);
        script = async (request, response) => {
          if (!request.stream) return reply;
          const split = (whole) => whole.match(new RegExp(`[^]{1,${deltaChars}}`, 'g')) ?? [];
          const bytes = Buffer.from(toSse(toEvents(reply, split)));
          response.writeHead(200, { 'content-type': 'text/event-stream' });
          for (let at = 0; at < bytes.length; at += packetBytes) {
            await new Promise((resolve) => response.write(bytes.subarray(at, at + packetBytes), resolve));
          }
          return void response.end();
        };
        const { messages } = variant.client(api.url).beta;
        await messages.create({ ...PARAMS, thinking: { type: 'adaptive', display } });
        await collect(await messages.create({ ...STREAMED, thinking: { type: 'adaptive', display } }));
        await shutdown();
        const [plain, streamed] = chats().map(marksOf);
        reset();
        expect(plain.visibility).toBeDefined();
        expect(streamed).toEqual(plain);
      },
    ),
    { seed: 2, numRuns: 150 },
  );
});

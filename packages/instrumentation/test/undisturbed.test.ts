// What an app has set up for itself keeps working beside Thinkspan.

import { describe, expect, test } from 'vitest';
import { message, text, thinking, toEvents, toolUse, toSse } from '../../../examples/scripted-api.js';
import { runApp } from '../../../test/support/apps.js';
import { createApp } from '../../../test/support/processes.js';

const PRELUDE = `
  import 'thinkspan/register';
  import Anthropic from '@anthropic-ai/sdk';
  import { context, propagation, trace } from '@opentelemetry/api';
  import * as thinkspan from 'thinkspan';
  const params = { model: 'claude-opus-5-6', max_tokens: 9, messages: [{ role: 'user', content: 'CANARY' }] };
  const call = (more) => new Anthropic().messages.create({ ...params, ...more });
  const tracer = trace.getTracer('app');
  const ended = [];
  async function startOwn(options) {
    const { NodeSDK } = await import('@opentelemetry/sdk-node');
    const processor = { onStart() {}, onEnd: (span) => ended.push(span), async forceFlush() {}, async shutdown() {} };
    new NodeSDK({ autoDetectResources: false, metricReaders: [], logRecordProcessors: [], spanProcessors: [processor], ...options }).start();
  }`;
const runCode = (code, options, flags = []) =>
  runApp(createApp({ 'app.mjs': PRELUDE + code }), [...flags, 'app.mjs'], options);
const names = (spans) => spans.map(({ name }) => name);
const TAKEOVER = /^thinkspan: the app has registered a tracer provider.*\n/;
const onlyTakeover = expect.stringMatching(`${TAKEOVER.source}$`);

test("the app's provider and propagator win, also after Thinkspan's pipeline has started", async () => {
  const result = await runCode(`
    const headers = () => { const carrier = {}; propagation.inject(context.active(), carrier); return Object.keys(carrier); };
    tracer.startActiveSpan('early', (span) => { console.log(headers()); span.end(); });
    await startOwn({ textMapPropagator: { inject: (_, carrier) => (carrier.own = '1'), extract: (from) => from, fields: () => [] } });
    await tracer.startActiveSpan('late', async (span) => { await call(); console.log(headers()); span.end(); });
    const [chat, late] = ended;
    console.log(chat.attributes['thinkspan.reasoning.visibility'], late.name, chat.parentSpanContext.spanId === late.spanContext().spanId);`);
  expect(result).toMatchObject({
    code: 0,
    stderr: onlyTakeover,
    stdout: "[ 'traceparent' ]\n[ 'own' ]\nencrypted late true\n",
  });
  expect(names(result.spans)).toEqual(['early']);
});

describe('a sampler that keeps 10%', () => {
  const sampled = (sampler) =>
    runCode(`
      const { TraceIdRatioBasedSampler } = await import('@opentelemetry/sdk-trace');
      const tenth = new TraceIdRatioBasedSampler(0.1);
      await startOwn({ sampler: ${sampler} });
      for (let count = 0; count < 40; count++) { await call(); tracer.startSpan('other').end(); }
      console.log(ended.filter(({ name }) => name !== 'other').length, ended.length < 80);`);

  test('gives one warning, which names ThinkspanSampler', async () => {
    expect((await sampled('tenth')).stderr.replace(TAKEOVER, '')).toMatch(
      /^thinkspan: .*ThinkspanSampler.*\n$/,
    );
  });

  test('keeps every turn once it is wrapped, and still samples the rest', async () => {
    expect(await sampled('new thinkspan.ThinkspanSampler(tenth)')).toMatchObject({
      stdout: '40 true\n',
      stderr: onlyTakeover,
    });
  });
});

describe("another library's content, in Thinkspan's pipeline", () => {
  const code = `
    const attributes = { 'ai.prompt': 'CANARY', 'gen_ai.input.messages': 'CANARY', 'ai.response.providerMetadata': '{"a":{"signature":"OPAQUE"}}', 'ai.model.id': 'KEPT' };
    const span = trace.getTracer('ai').startSpan('ai.generateText', { attributes });
    span.recordException(new Error('CANARY'));
    span.end();`;
  const sent = async (env, more = '') =>
    (await runCode(code + more, { env })).requests.map(({ body }) => String(body)).join();

  test('is removed with capture off', async () => {
    expect((await sent({}, 'await call();')).match(/CANARY|OPAQUE|KEPT/g)).toEqual(['KEPT']);
  });

  test('stays with capture on, without its signatures', async () => {
    const body = await sent({ OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' });
    expect(new Set(body.match(/CANARY|OPAQUE/g))).toEqual(new Set(['CANARY']));
  });

  test("stays where Anthropic's SDK was told to record it", async () => {
    expect(
      await sent({ ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE: 'content' }, 'await call();'),
    ).toContain('CANARY');
  });
});

test.each([
  ["Anthropic's SDK", 'call(body)'],
  [
    'fetch',
    `fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', body: JSON.stringify({ ...params, ...body }) })`,
  ],
])('500 unread streams through %s hold none of their prompts', async (_tap, send) => {
  const code = `
    const heapAfter = async (count) => {
      for (let index = 0; index < count; index++) {
        const body = { stream: true, messages: [{ role: 'user', content: Buffer.alloc(100_000, String(index)).toString() }] };
        await ${send};
      }
      for (let round = 0; round < 4; round++) { gc(); await new Promise((resolve) => setTimeout(resolve, 50)); }
      return process.memoryUsage().heapUsed;
    };
    const before = await heapAfter(20);
    console.log((await heapAfter(500)) - before);`;
  const { stdout, spans } = await runCode(code, {}, ['--expose-gc']);
  expect(Number.parseInt(stdout)).toBeLessThan(10e6);
  expect(spans).toHaveLength(520);
});

test.each([
  ["Anthropic's SDK", 'for await (const event of await call({ stream: true })) void event;'],
  [
    'fetch',
    `await (await fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', body: JSON.stringify(params) })).text();`,
  ],
])('a stream that is awaited through %s may be silent for longer than the wait limit', async (_tap, code) => {
  const events = toEvents(message([thinking('Hm.'), text('Done.')]));
  const script = (_request, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(toSse(events.slice(0, 1)));
    setTimeout(() => response.end(toSse(events.slice(1))), 1500);
  };
  const { spans } = await runCode(code, { script, env: { THINKSPAN_MAX_WAIT_SECONDS: '0.5' } });
  expect(spans.map(({ attributes }) => attributes['thinkspan.reasoning.visibility'])).toEqual(['summarized']);
});

test('setConfig({}) turns capture off again, and disable() stops the marks', async () => {
  const { stdout } = await runCode(`
    await startOwn();
    const instrumentation = new thinkspan.ThinkspanInstrumentation({ captureContent: true });
    for (const change of [() => {}, () => instrumentation.setConfig({}), () => instrumentation.disable(), () => instrumentation.enable()]) {
      change();
      await call();
      const { attributes } = ended.at(-1);
      console.log('gen_ai.input.messages' in attributes, 'thinkspan.source' in attributes);
    }`);
  expect(stdout).toBe('true true\nfalse true\nfalse false\nfalse true\n');
});

test('with capture on, a tool input that is 3,000 levels deep is cut and marked', async () => {
  const body = JSON.stringify(message([thinking(), toolUse('bash', { kept: 1, deep: 'DEEP' })])).replace(
    '"DEEP"',
    '['.repeat(3000) + ']'.repeat(3000),
  );
  const script = (_request, response) =>
    void response.writeHead(200, { 'content-type': 'application/json' }).end(body);
  const { spans, stderr } = await runCode('await call();', {
    script,
    env: { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' },
  });
  expect([stderr, ...spans.map(({ attributes }) => attributes['thinkspan.content.truncated'])]).toEqual([
    '',
    true,
    true,
  ]);
  expect(spans[1].attributes['gen_ai.tool.call.arguments']).toMatch(/^{"kept":1,"deep":\[+"…\[cut\]"/);
});

// The one import in an app that has other tracers, queues, threads and clients.

import { createServer } from 'node:http2';
import { describe, expect, onTestFinished, test } from 'vitest';
import { message, thinking, toolUse } from '../../../examples/scripted-api.js';
import { auditJournal, encryptedAnswer, runApp } from '../../../test/support/apps.js';
import { createApp } from '../../../test/support/processes.js';
import { ofOperation } from '../../../test/support/servers.js';

const PRELUDE = `import 'thinkspan/register';
  import Anthropic from '@anthropic-ai/sdk';
  import { context, trace } from '@opentelemetry/api';
  const base = process.env.ANTHROPIC_BASE_URL;
  const params = { model: 'claude-opus-5-6', max_tokens: 9, messages: [{ role: 'user', content: 'Go.' }] };
  const plain = () => fetch(base + '/v1/messages', { method: 'POST', body: JSON.stringify(params) }).then((response) => response.json());`;

const runCode = (code, options, files = {}, packages = undefined) =>
  runApp(createApp({ 'app.mjs': PRELUDE + code, ...files }, packages), ['app.mjs'], options);
const turns = ({ spans }) => ofOperation(spans, 'chat');
const lines = ({ stderr }) => stderr.split('\n').filter(Boolean);
const asksForTool = () => message([thinking(), toolUse('bash')]);

describe('the journal has every turn and tool call', () => {
  const provider = (options = '') => `
    import { AlwaysOffSampler, TracerProvider } from '@opentelemetry/sdk-trace';
    import { JournalSpanProcessor } from 'thinkspan';
    await plain();
    trace.setGlobalTracerProvider(new TracerProvider({ ${options} }));
    await plain();
    await new Anthropic().messages.create(params);`;

  test.each([
    ['a provider takes over', provider(), {}, 1, [/spans now go there/]],
    [
      'that provider samples nothing',
      provider('sampler: new AlwaysOffSampler()'),
      {},
      1,
      [/go there/, /sampler/],
    ],
    [
      'THINKSPAN_DELIVER=always',
      provider('sampler: new AlwaysOffSampler()'),
      { THINKSPAN_DELIVER: 'always' },
      3,
      [],
    ],
    ['that provider has the journal', provider('spanProcessors: [new JournalSpanProcessor()]'), {}, 3, []],
    [
      "Thinkspan's own pipeline samples nothing",
      'await plain(); await plain(); await new Anthropic().messages.create(params);',
      { OTEL_TRACES_SAMPLER: 'always_off' },
      3,
      [],
    ],
    [
      'another exporter is named',
      'await plain(); await plain(); await plain();',
      { OTEL_TRACES_EXPORTER: 'console' },
      0,
      [],
    ],
  ])('when %s', async (_when, code, env, delivered, warnings) => {
    const result = await runCode(code, { env, script: asksForTool });
    expect(lines(result)).toEqual(warnings.map((warning) => expect.stringMatching(warning)));
    expect(turns(result)).toHaveLength(delivered);
    expect(await auditJournal(result)).toMatchObject({ turns: 3, toolCalls: 3 });
  });
});

describe("a client's own fetch", () => {
  const QUEUE = `
    // As in a task queue, each task starts in the async context of the one before.
    const tasks = [];
    const next = () => tasks[0]?.().finally(() => { tasks.shift(); next(); });
    const queue = (task) => new Promise((resolve) => { if (tasks.push(() => task().then(resolve)) === 1) next(); });`;

  test.each([0, 2])(
    'in one queue with five plain calls, %i of them first, gives six turns',
    async (first) => {
      const result = await runCode(`${QUEUE}
      const add = (count) => Array.from({ length: count }, () => queue(plain));
      const before = add(${first});
      const own = new Anthropic({ fetch: (...args) => queue(() => fetch(...args)) }).messages.create(params).then();
      await new Promise(setImmediate);
      await Promise.all([...before, own, ...add(5 - ${first})]);`);
      expect(result.stderr).toBe('');
      expect(
        turns(result)
          .map(({ attributes }) => attributes['thinkspan.source'])
          .sort(),
      ).toEqual(['anthropic-sdk', ...Array(5).fill('fetch')]);
    },
  );

  test.each([
    ['never calls the global one', 'native'],
    ['calls the global one later', 'async (...args) => { await null; return fetch(...args); }'],
    ['makes a Request', '(...args) => fetch(new Request(...args))'],
    [
      'reads and rebuilds the response',
      'async (...args) => { const response = await fetch(...args); return new Response(await response.text(), response); }',
    ],
    ['changes the prompt', `(url, init) => fetch(url, { ...init, body: init.body.replace('Go.', 'Stop.') })`],
  ])('that %s gives one turn a call, also beside an equal call', async (_how, own) => {
    const code = `const native = fetch; await import('thinkspan/register');
      ${PRELUDE.replace("import 'thinkspan/register';", '')}
      for (const openTelemetry of [undefined, false]) {
        const { messages } = new Anthropic({ fetch: ${own}, openTelemetry });
        await Promise.all([messages.create(params), plain(), messages.stream(params).done()]);
      }`;
    const result = await runApp(createApp({ 'app.mjs': code }), ['app.mjs']);
    expect(result).toMatchObject({ code: 0, stderr: '' });
    expect(turns(result).map(({ attributes }) => attributes['thinkspan.reasoning.visibility'])).toEqual(
      Array(6).fill('encrypted'),
    );
  });
});

test.each(['otlp', 'console'])(
  "no span has a URL's path or query, with the %s exporter",
  async (exporter) => {
    const code = `await new Anthropic({ baseURL: base + '/SECRET' }).messages.create(params);
    const attributes = { 'url.full': 'http://me:SECRET@db:9200/docs/SECRET?q=SECRET', 'db.elasticsearch.path_parts.id': 'SECRET', 'http.target': '/docs/SECRET?q=1' };
    trace.getTracer('search').startActiveSpan('GET /docs/SECRET', { attributes }, (span) => {
      span.recordException(new Error('No answer from http://db:9200/docs/SECRET'));
      span.end();
    });
    const start = (name, attributes, links) => trace.getTracer('search').startSpan(name, { attributes, links });
    const named = start('GET /docs/SECRET', { 'url.full': 'http://db:9200/docs/SECRET' });
    named.addEvent('Moved to http://db:9200/SECRET').setStatus({ code: 2, message: 'No /docs/SECRET' }).end();
    start('relative', { 'http.url': 'docs?q=SECRET', mirrors: ['http://db/SECRET'] }).end();
    start('spaced', { 'url.full': 'http://db/my SECRET' }, [{ context: named.spanContext(), attributes: { from: 'http://db/SECRET' } }]).end();`;
    const { spans, stdout } = await runCode(code, { env: { OTEL_TRACES_EXPORTER: exporter } });
    const exported = JSON.stringify(spans) + stdout;
    expect(exported).toMatch(/http:\/\/db:9200['"]/);
    expect(exported).toContain('model_default');
    expect(exported).not.toContain('SECRET');
  },
);

describe('what is not recorded gets one line', () => {
  const inWorker = (first) => ({
    'worker.mjs': PRELUDE.replace("import 'thinkspan/register';", first) + 'await plain();',
  });
  const START_WORKERS = `import { Worker } from 'node:worker_threads'; new Worker('./worker.mjs'); new Worker('./worker.mjs');`;

  test('a worker thread without the import', async () => {
    expect(lines(await runCode(START_WORKERS, {}, inWorker('')))).toEqual([
      expect.stringMatching(/worker thread/),
    ]);
  });

  test('but one with the import is recorded', async () => {
    const result = await runCode(START_WORKERS, {}, inWorker("import 'thinkspan/register';"));
    expect([result.stderr, turns(result).length]).toEqual(['', 2]);
  });

  test('and a call after shutdown() is recorded', async () => {
    const result = await runCode(
      `await plain(); await (await import('thinkspan')).shutdown(); await new Anthropic().messages.create(params);`,
    );
    expect([result.stderr, turns(result).length]).toEqual(['', 2]);
  });

  test.each([
    [
      'a WebSocket',
      `await new Promise((done) => get(base + '/v1/responses', { headers: { connection: 'upgrade', upgrade: 'websocket' } }).on('close', done).on('error', done).on('socket', () => setTimeout(process.exit, 500)));`,
      /WebSocket/,
    ],
    [
      'hosted agents',
      `await fetch(base + '/v1/agents/sessions', { method: 'POST', body: '{}' });`,
      /hosted agents/,
    ],
  ])('%s', async (_name, call, line) => {
    const script = (_request, response) => void response.end('{}');
    expect(lines(await runCode(`import { get } from 'node:http'; ${call} ${call}`, { script }))).toEqual([
      expect.stringMatching(line),
    ]);
  });

  test.each([
    ['', [expect.stringMatching(/BedrockRuntimeClient.*instrument\(\)/)]],
    ['instrument', []],
  ])('an AWS client, unless it is given to instrument (%s)', async (wrap, expected) => {
    const server = createServer((_request, response) => response.end('{"stopReason":"end_turn"}')).listen(
      0,
      '127.0.0.1',
    );
    onTestFinished(() => void server.close());
    await new Promise((resolve) => server.on('listening', resolve));
    const code = `import { instrument } from 'thinkspan';
      import { BedrockRuntimeClient, ConverseCommand } from '@aws-sdk/client-bedrock-runtime';
      const client = ${wrap}(new BedrockRuntimeClient({ region: 'us-east-1', endpoint: 'http://127.0.0.1:${server.address().port}', credentials: { accessKeyId: 'dummy', secretAccessKey: 'dummy' } }));
      await client.send(new ConverseCommand({ modelId: 'claude-opus-5-6', messages: [] }));`;
    const packages = { '@anthropic-ai/sdk': '@anthropic-ai/sdk', '@aws-sdk': '@aws-sdk' };
    const result = await runCode(code, { script: encryptedAnswer }, {}, packages);
    expect(lines(result).filter((line) => line.startsWith('thinkspan'))).toEqual(expected);
  });
});

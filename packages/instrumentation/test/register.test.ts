// The one import, in every way that an app can load it, each in a process of its own.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { message, text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { send, toCompletion } from '../../../examples/scripted-openai.js';
import { runApp } from '../../../test/support/apps.js';
import { createApp } from '../../../test/support/processes.js';
import { ofOperation } from '../../../test/support/servers.js';

const CALL = `client.messages.create({ model: 'claude-opus-5-6', max_tokens: 9, messages: [] }).then(() => {})`;
const SDK = `import Anthropic from '@anthropic-ai/sdk';`;
const REGISTER = `import 'thinkspan/register';`;
const USE = `const client = new Anthropic(); ${CALL};`;
const REQUIRE_SDK = `const Anthropic = require('@anthropic-ai/sdk');`;
const REQUIRE_REGISTER = `require('thinkspan/register');`;

const TSX = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;

const marks = (spans) => spans.map(({ attributes }) => attributes['thinkspan.reasoning.visibility']);

describe('one marked span arrives, with nothing on standard error', () => {
  test.each([
    ['ESM, before the SDK', 'app.mjs', REGISTER + SDK + USE],
    ['ESM, after the SDK', 'app.mjs', SDK + REGISTER + USE],
    [
      'ESM, after the client',
      'app.mjs',
      `${SDK} const client = new Anthropic(); await import('thinkspan/register'); ${CALL};`,
    ],
    ['CommonJS, before the SDK', 'app.cjs', REQUIRE_REGISTER + REQUIRE_SDK + USE],
    [
      'CommonJS, after the client',
      'app.cjs',
      `${REQUIRE_SDK} const client = new Anthropic(); ${REQUIRE_REGISTER} ${CALL};`,
    ],
    ['--import, for an ESM app', 'app.mjs', SDK + USE, ['--import', 'thinkspan/register']],
    ['--import, for a CommonJS app', 'app.cjs', REQUIRE_SDK + USE, ['--import', 'thinkspan/register']],
    ['--require, for an ESM app', 'app.mjs', SDK + USE, ['--require', 'thinkspan/register']],
    ['run by tsx, as ESM', 'app.mts', REGISTER + SDK + USE, ['--import', TSX]],
    ['run by tsx, as CommonJS', 'app.cts', REGISTER + SDK + USE, ['--import', TSX]],
    ['loaded twice', 'app.mjs', REGISTER + SDK + USE, ['--require', 'thinkspan/register']],
    [
      "the SDK's tracing off",
      'app.mjs',
      `${REGISTER} ${SDK} const client = new Anthropic({ openTelemetry: false }); ${CALL};`,
    ],
  ])('%s', async (_name, file, code, flags = []) => {
    const result = await runApp(createApp({ [file]: code }), [...flags, file]);
    expect(result).toMatchObject({ code: 0, stderr: '' });
    expect(marks(result.spans)).toEqual(['encrypted']);
  });

  test('the oldest SDK', async () => {
    const app = createApp(
      { 'app.mjs': REGISTER + SDK + USE },
      { '@anthropic-ai/sdk': 'anthropic-sdk-oldest' },
    );
    const result = await runApp(app, ['app.mjs']);
    expect(result).toMatchObject({ code: 0, stderr: '' });
    expect(marks(result.spans)).toEqual(['encrypted']);
  });

  test.each([
    ['esm', 'app.mjs', `${REGISTER + SDK + USE} if ('require' in globalThis) process.exit(1);`],
    ['esm', 'app.mjs', `import { flush } from 'thinkspan'; ${REGISTER + SDK + USE} await flush();`],
    ['cjs', 'app.mjs', SDK + REGISTER + USE],
    ['cjs', 'app.cjs', REQUIRE_REGISTER + REQUIRE_SDK + USE],
  ])('bundled by esbuild to %s from %s, and run far from node_modules', async (format, file, code) => {
    const source = createApp({ [file]: code });
    const outfile = join(process.env.HOME, `bundle-${file}.${format === 'esm' ? 'mjs' : 'cjs'}`);
    const { warnings } = await build({
      entryPoints: [join(source, file)],
      bundle: true,
      platform: 'node',
      format,
      outfile,
    });
    const result = await runApp(process.env.HOME, [outfile]);
    expect(warnings).toEqual([]);
    expect(result).toMatchObject({ code: 0, stderr: '' });
    expect(marks(result.spans)).toEqual(['encrypted']);
  });
});

describe("an app's own provider", () => {
  const PROVIDER = `
    import { trace } from '@opentelemetry/api';
    import { TracerProvider } from '@opentelemetry/sdk-trace';
    const onEnd = (span) => console.log(span.attributes['thinkspan.reasoning.visibility']);
    const processor = { onStart() {}, onEnd, async forceFlush() {}, async shutdown() {} };
    trace.setGlobalTracerProvider(new TracerProvider({ spanProcessors: [processor] }));`;
  const REPORT = `
    import { createRequire } from 'node:module';
    process.on('exit', () => console.log(Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes('sdk-node'))));`;

  test.each([
    ['before', `import './provider.mjs'; ${REGISTER}`, ''],
    [
      'after',
      `${REGISTER} import './provider.mjs';`,
      expect.stringMatching(/^thinkspan: .*spans now go there.*\n$/),
    ],
  ])(
    'registered %s the import gets the span, and sdk-node is not loaded',
    async (_order, imports, stderr) => {
      const app = createApp({ 'provider.mjs': PROVIDER, 'app.mjs': imports + SDK + REPORT + USE });
      expect(await runApp(app, ['app.mjs'])).toMatchObject({
        code: 0,
        stdout: 'encrypted\nfalse\n',
        stderr,
        spans: [],
      });
    },
  );

  test('takes ThinkspanInstrumentation and JournalSpanProcessor in a NodeSDK', async () => {
    const code = `${SDK}
      import { NodeSDK } from '@opentelemetry/sdk-node';
      import { JournalSpanProcessor, ThinkspanInstrumentation } from 'thinkspan';
      new NodeSDK({
        instrumentations: [new ThinkspanInstrumentation()], spanProcessors: [new JournalSpanProcessor()],
        metricReaders: [], logRecordProcessors: [],
      }).start(); ${USE}`;
    const result = await runApp(createApp({ 'app.mjs': code }), ['app.mjs']);
    expect(result).toMatchObject({ code: 0, stderr: '' });
    expect(marks(result.spans)).toEqual(['encrypted']);
  });
});

describe('the pipeline that the import starts', () => {
  const app = (code = USE) => createApp({ 'app.mjs': REGISTER + SDK + code });

  test('follows the standard variables, and sends traces only', async () => {
    const env = { OTEL_SERVICE_NAME: 'billing', OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Bearer%20abc' };
    const { spans, requests } = await runApp(app(), ['app.mjs', 'a-secret-argument'], { env });
    expect(spans[0].resource['service.name']).toBe('billing');
    expect(requests.map(({ path, headers }) => [path, headers.authorization])).toEqual([
      ['/v1/traces', 'Bearer abc'],
    ]);
    expect(String(requests[0].body)).not.toContain('a-secret-argument');
  });

  test.each([
    ['', 'application/x-protobuf'],
    ['http/json', 'application/json'],
  ])('with the protocol "%s", sends %s', async (protocol, type) => {
    const { requests } = await runApp(app(), ['app.mjs'], { env: { OTEL_EXPORTER_OTLP_PROTOCOL: protocol } });
    expect(requests[0].headers['content-type']).toBe(type);
    expect(String(requests[0].body)).toContain('model_default');
  });

  test('does nothing under OTEL_SDK_DISABLED', async () => {
    const result = await runApp(app(), ['app.mjs'], { env: { OTEL_SDK_DISABLED: 'true' } });
    expect(result).toMatchObject({ code: 0, stderr: '', requests: [] });
  });

  test("nests a call under the app's span, when that span comes first", async () => {
    const code = `import { trace } from '@opentelemetry/api'; const client = new Anthropic();
      await trace.getTracer('app').startActiveSpan('job', async (span) => { await ${CALL}; span.end(); });`;
    const [chat, job] = (await runApp(app(code), ['app.mjs'])).spans;
    expect([job.name, chat.parentSpanId]).toEqual(['job', job.spanId]);
  });

  test.each([
    ['ends by itself', ''],
    ['calls shutdown()', `await (await import('thinkspan')).shutdown(); process.exit();`],
  ])('gives an unanswered tool call its span when the app %s', async (_how, ending) => {
    const script = () => message([thinking(), toolUse('bash')]);
    const { spans } = await runApp(
      app(`const client = new Anthropic(); await ${CALL}; ${ending}`),
      ['app.mjs'],
      { script },
    );
    expect(ofOperation(spans, 'execute_tool')).toMatchObject([
      { attributes: { 'thinkspan.tool.outcome': 'unanswered' } },
    ]);
  });

  test("leaves an app's unhandled rejection as it is", async () => {
    const script = (_request, response) => void response.writeHead(400).end('{}');
    const result = await runApp(app(), ['app.mjs'], { script });
    expect(result.code).toBe(1);
    expect(result.stderr).toContain('BadRequestError');
  });

  test('exports no content and no signature by default', async () => {
    const script = () =>
      message([thinking('CANARY', 'CANARY'), text('CANARY'), toolUse('bash', { command: 'CANARY' })]);
    const code = `await new Anthropic().messages.create({ model: 'claude-opus-5-6', max_tokens: 9, system: 'CANARY', messages: [{ role: 'user', content: 'CANARY' }] });`;
    const { spans, requests } = await runApp(app(code), ['app.mjs'], { script });
    expect(spans).toHaveLength(2);
    expect(requests.map(({ body }) => String(body)).join()).not.toContain('CANARY');
  });
});

describe('when it cannot attach', () => {
  const OPENAI_CALL = `await client.chat.completions.create({ model: 'gpt-5', messages: [] });`;
  const script = (_request, response) => send(response, toCompletion({ model: 'gpt-5', reasoning: '' }));
  const runOpenAi = (code, env) =>
    runApp(
      createApp({ 'app.mjs': `import OpenAI from 'openai'; ${code}` }, { openai: 'openai' }),
      ['app.mjs'],
      { script, env },
    );
  const MADE_EARLY = `const client = new OpenAI(); await import('thinkspan/register');`;

  test("an app without Anthropic's SDK is traced, and is not told to install that", async () => {
    const result = await runOpenAi(`${REGISTER} const client = new OpenAI(); ${OPENAI_CALL}`);
    expect(result).toMatchObject({ code: 0, stderr: '' });
    expect(marks(result.spans)).toEqual(['withheld']);
  });

  test('a client that was made before the import gives one warning', async () => {
    const result = await runOpenAi(MADE_EARLY + OPENAI_CALL + OPENAI_CALL);
    expect(result).toMatchObject({ code: 0, spans: [] });
    expect(result.stderr).toMatch(/^thinkspan: .*Chat Completions was not recorded.*instrument\(\).*\n$/);
  });

  test('instrument(client) reaches that client', async () => {
    const result = await runOpenAi(
      `${MADE_EARLY} (await import('thinkspan')).instrument(client); ${OPENAI_CALL}`,
    );
    expect([result.stderr, marks(result.spans)]).toEqual(['', ['withheld']]);
  });

  test('a call in a format that is not read gives one warning', async () => {
    const call = `await fetch(process.env.ANTHROPIC_BASE_URL + '/v4/ai/language-model', { method: 'POST', body: '{}' });`;
    expect((await runOpenAi(REGISTER + call + call)).stderr).toMatch(
      /^thinkspan: .*AI Gateway.* not recorded\.\n$/,
    );
  });

  test('THINKSPAN_FETCH=off leaves fetch alone', async () => {
    const code = `const before = fetch; await import('thinkspan/register'); console.log(fetch === before);`;
    expect(await runOpenAi(code, { THINKSPAN_FETCH: 'off' })).toMatchObject({ stdout: 'true\n', stderr: '' });
  });

  test('instrument(client) reaches a copy under another name', async () => {
    const code = `${REGISTER} import Anthropic from 'vendored'; import { instrument } from 'thinkspan';
      const client = instrument(new Anthropic()); ${CALL};`;
    const app = createApp(
      { 'app.mjs': code },
      { '@anthropic-ai/sdk': '@anthropic-ai/sdk', vendored: 'anthropic-sdk-oldest' },
    );
    expect(marks((await runApp(app, ['app.mjs'])).spans)).toEqual(['encrypted']);
  });
});

test("importing 'thinkspan' alone has no effect", async () => {
  const result = await runApp(createApp({ 'app.mjs': `import 'thinkspan'; ${SDK} ${USE}` }), ['app.mjs']);
  expect(result).toMatchObject({ code: 0, stderr: '', requests: [] });
});

test('it loads nothing that only the command needs', async () => {
  const report = `process.on('exit', () => {
    const core = Object.values(require.cache).find(({ id }) => id.endsWith('register.cjs'));
    console.log(JSON.stringify([core.id, ...core.children.map(({ id }) => id)]));
  });`;
  const app = createApp({ 'app.cjs': REQUIRE_REGISTER + REQUIRE_SDK + report + USE });
  const { stdout, spans } = await runApp(app, ['app.cjs']);
  expect(marks(spans)).toEqual(['encrypted']);

  const [bundle, ...required] = JSON.parse(stdout);
  const needed =
    /node_modules.(@opentelemetry|@anthropic-ai|env-paths|eventsource-parser|https-proxy-agent|proxy-from-env)\b/;
  expect(required.filter((file) => !needed.test(file))).toEqual([]);
  // The bundler heads the code of each source file with its path.
  const bundled = readFileSync(bundle, 'utf8').match(
    /(?<=^\/\/ )(packages|node_modules)\/(?!unbash|jsonc-parser)[^/]+/gm,
  );
  expect([...new Set(bundled)].sort()).toEqual(
    ['core', 'dialects', 'effects', 'exporter', 'helpers', 'instrumentation'].map(
      (name) => `packages/${name}`,
    ),
  );
});

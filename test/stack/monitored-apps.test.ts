// The one import beside the real monitoring packages, each of which reports to a server on loopback.

import { createServer } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { auditJournal, runApp } from '../support/apps.js';
import { writeFiles } from '../support/files.js';
import { createPeerApp, onNode24 } from '../support/peers.js';
import { ofOperation } from '../support/servers.js';
import { lookupLoop } from '../support/vendors.js';

const app = createPeerApp();

const CALLS = `
  const messages = [{ role: 'user', content: 'Go.' }];
  await new Anthropic().messages.create({ model: 'claude-opus-5-6', max_tokens: 99, messages });
  await new OpenAI().chat.completions.create({ model: 'gpt-5.6', messages });`;
const IMPORT_CLIENTS = `const { Anthropic } = await import('@anthropic-ai/sdk'); const { OpenAI } = await import('openai');`;
const REQUIRE_CLIENTS = `const { Anthropic } = require('@anthropic-ai/sdk'); const { OpenAI } = require('openai');`;
const PLAIN_CALL = `await (await fetch(process.env.OPENAI_BASE_URL + '/messages', { method: 'POST', body: JSON.stringify({ model: 'claude-opus-5-6', max_tokens: 9, messages: [] }) })).json();`;

const asCommonJs = (code) => ({ 'app.cjs': `require('thinkspan/register'); (async () => { ${code} })();` });
const asModule = (code) => ({ 'app.mjs': `import 'thinkspan/register'; ${code}` });

/** Runs an app whose monitoring reports to MONITOR_URL. `reports` has the bodies that arrived there. */
async function runMonitored(files, env = {}) {
  const reports = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    reports.push(String(request.headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body));
    response.setHeader('content-type', 'application/json').end('{}');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  writeFiles(app, files);
  const url = `http://127.0.0.1:${server.address().port}`;
  const result = await runApp(app, Object.keys(files), {
    script: lookupLoop,
    runtime: onNode24,
    env: { MONITOR_URL: url, DD_TRACE_AGENT_URL: url, ...env },
  });
  expect(result.code, result.stderr).toBe(0);
  return { ...result, reports };
}

const marked = (all) =>
  all.filter(
    (attributes) => 'thinkspan.reasoning.visibility' in attributes && !('gen_ai.tool.name' in attributes),
  );
const withTokens = (all) =>
  all.filter(
    (attributes) => 'gen_ai.usage.output_tokens' in attributes || 'llm.token_count.completion' in attributes,
  );
const printed = ({ stdout }) =>
  stdout
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line));

test.each([
  ['CommonJS', false],
  ['ESM', false],
  ['CommonJS', true],
  ['ESM', true],
])('Sentry keeps its spans in %s (its provider: %s), and tokens count once', async (format, isProvider) => {
  const start = `Sentry.init({ dsn: process.env.MONITOR_URL.replace('//', '//key@') + '/1', tracesSampleRate: 1, enableOpenTelemetrySetup: ${isProvider} });`;
  const work = `await Sentry.startSpan({ name: 'job' }, async () => { ${CALLS} }); await Sentry.close();`;
  const result = await runMonitored(
    format === 'ESM'
      ? asModule(`import * as Sentry from '@sentry/node'; ${start} ${IMPORT_CLIENTS} ${work}`)
      : asCommonJs(`const Sentry = require('@sentry/node'); ${start} ${REQUIRE_CLIENTS} ${work}`),
  );
  const inSentry = result.reports
    .flatMap((envelope) => envelope.split('\n').filter(Boolean))
    .flatMap((line) => JSON.parse(line).items ?? [])
    .map(({ attributes }) => attributes);
  expect(
    withTokens(inSentry)
      .map((attributes) => attributes['sentry.origin'].value)
      .sort(),
  ).toEqual(['auto.ai.anthropic', 'auto.ai.openai']);
  expect(marked(inSentry)).toHaveLength(isProvider ? 2 : 0);
  expect(ofOperation(result.spans, 'chat')).toHaveLength(isProvider ? 0 : 2);
  expect(await auditJournal(result)).toMatchObject({ turns: 2, toolCalls: 2 });
});

test.each([false, true])(
  'dd-trace (its provider: %s) has no more spans with tokens than without the import',
  async (isProvider) => {
    const code = `const tracer = require('dd-trace').init({ flushInterval: 0 });
    if (${isProvider}) new tracer.TracerProvider().register();
    require('node:diagnostics_channel').subscribe('dd-trace:span:finish', (span) => console.log(JSON.stringify(span.context().getTags())));
    ${REQUIRE_CLIENTS} await tracer.trace('job', async () => { ${CALLS} });`;
    const env = {
      DD_DOGSTATSD_HOST: '127.0.0.1',
      DD_DOGSTATSD_PORT: '1',
      DD_INSTRUMENTATION_TELEMETRY_ENABLED: 'false',
      DD_REMOTE_CONFIGURATION_ENABLED: 'false',
      DD_CRASHTRACKING_ENABLED: 'false',
    };
    const without = await runMonitored({ 'app.cjs': `(async () => { ${code} })();` }, env);
    const result = await runMonitored(asCommonJs(code), env);
    expect(withTokens(printed(without)).length).toBeGreaterThanOrEqual(2);
    expect(withTokens(printed(result))).toHaveLength(withTokens(printed(without)).length);
    expect(marked(printed(result))).toHaveLength(isProvider ? 2 : 0);
    expect(result.reports.join().includes('thinkspan.reasoning.visibility')).toBe(isProvider);
    expect(ofOperation(result.spans, 'chat')).toHaveLength(isProvider ? 0 : 2);
    expect(await auditJournal(result)).toMatchObject({ turns: 2, toolCalls: 2 });
  },
);

const startSdk = (processor) => `const { NodeSDK } = require('@opentelemetry/sdk-node');
  const sdk = new NodeSDK({ autoDetectResources: false, metricReaders: [], logRecordProcessors: [], spanProcessors: [${processor}] });
  sdk.start();`;

test("OpenInference's span gets the marks, and tokens count once", async () => {
  const print = `{ onStart() {}, onEnd: (span) => console.log(JSON.stringify(span.attributes)), async forceFlush() {}, async shutdown() {} }`;
  const result = await runMonitored(
    asCommonJs(`${startSdk(print)}
      const { OpenAIInstrumentation } = require('@arizeai/openinference-instrumentation-openai');
      const { OpenAI } = require('openai');
      new OpenAIInstrumentation().manuallyInstrument(OpenAI);
      const request = { model: 'gpt-5.6', messages: [{ role: 'user', content: 'Go.' }] };
      await new OpenAI().chat.completions.create(request);
      for await (const chunk of await new OpenAI().chat.completions.create({ ...request, stream: true })) void chunk;`),
  );
  const spans = withTokens(printed(result));
  expect(marked(spans).map((attributes) => attributes['openinference.span.kind'])).toEqual(['LLM', 'LLM']);
  expect(spans).toHaveLength(2);
  expect(await auditJournal(result)).toMatchObject({ turns: 2 });
});

test('Langfuse gets each turn once, marked', async () => {
  const processor = `new (require('@langfuse/otel').LangfuseSpanProcessor)({ publicKey: 'dummy', secretKey: 'dummy', baseUrl: process.env.MONITOR_URL })`;
  const result = await runMonitored(
    asCommonJs(`${startSdk(processor)} ${REQUIRE_CLIENTS} ${CALLS} await sdk.shutdown();`),
  );
  expect(result.reports.join().match(/thinkspan\.reasoning\.readable_chars/g)).toHaveLength(2);
  expect(await auditJournal(result)).toMatchObject({ turns: 2 });
});

test.each([
  ['', 1, 1],
  ['always', 3, 0],
])(
  'a fetch, a Genkit call and a fetch are three turns (THINKSPAN_DELIVER=%s)',
  async (deliver, delivered, notices) => {
    const result = await runMonitored(
      asModule(`import { genkit } from 'genkit'; import { googleAI } from '@genkit-ai/google-genai';
      ${PLAIN_CALL}
      const plugins = [googleAI({ apiKey: 'dummy', baseUrl: process.env.ANTHROPIC_BASE_URL })];
      await genkit({ plugins }).generate({ model: googleAI.model('gemini-3-pro'), prompt: 'Go.', returnToolRequests: true });
      ${PLAIN_CALL}`),
      { THINKSPAN_DELIVER: deliver },
    );
    expect(await auditJournal(result)).toMatchObject({ turns: 3 });
    expect(ofOperation(result.spans, 'chat')).toHaveLength(delivered);
    expect(result.stderr.match(/^thinkspan: .*/gm) ?? []).toHaveLength(notices);
  },
);

test("one p-queue for a client's fetch and five plain calls gives six turns", async () => {
  const result = await runMonitored(
    asModule(`import Anthropic from '@anthropic-ai/sdk'; import PQueue from 'p-queue';
      const queue = new PQueue({ concurrency: 1 });
      const client = new Anthropic({ fetch: (...args) => {
        const response = queue.add(() => fetch(...args));
        for (let count = 0; count < 5; count++) queue.add(async () => { ${PLAIN_CALL} });
        return response;
      } });
      await client.messages.create({ model: 'claude-opus-5-6', max_tokens: 9, messages: [] });`),
  );
  expect([result.stderr, ofOperation(result.spans, 'chat').length]).toEqual(['', 6]);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { message, text, thinking, toolUse } from '../../examples/scripted-api.js';
import { startCollector, url } from '../../scripts/stack/servers.js';
import { runApp } from '../support/apps.js';
import { claude, claudeEnvironment, sessionScript } from '../support/claude-code.js';
import { hasSamples, NO_SAMPLES, SAMPLES, scratch, writeFiles } from '../support/files.js';
import { post, traceRequest, turn } from '../support/otlp.js';
import { createApp, eventually } from '../support/processes.js';
import { ofOperation, startReceiver } from '../support/servers.js';
import { describeSpan, forThisTest, freePorts } from '../support/stack.js';

/** The plugin in front of a receiver that shows what left the Collector. */
async function startPlugin(...firstFiles) {
  const [ports, data, receiver] = [await freePorts(), scratch(), await startReceiver()];
  writeFiles(data, {
    'json.yaml': 'exporters: { otlp_http/thinkspan_http: { encoding: json, compression: none } }',
  });
  const files = [
    ...firstFiles,
    'base.yaml',
    'thinkspan.yaml',
    'backends/otlp-http.yaml',
    join(data, 'json.yaml'),
  ];
  await forThisTest(startCollector(ports, data, files, { THINKSPAN_HTTP_ENDPOINT: receiver.url }));
  const turns = () =>
    ofOperation(receiver.spans, 'chat').sort((left, right) =>
      Number(left.startTimeUnixNano - right.startTimeUnixNano),
    );
  return { endpoint: url(ports.otlpHttp), receiver, turns, marks: () => turns().map(describeSpan) };
}

const billed = {
  usage: { input_tokens: 1, output_tokens: 9, output_tokens_details: { thinking_tokens: 5 } },
};
const UNKNOWN = 'chat unknown not_instrumented';

/** Each answer, with its marks when the SDK records content and when it does not. */
const ANSWERS = [
  [message([thinking('CANARY "quoted":\n'), text('CANARY')]), 'chat summarized', UNKNOWN],
  [message([thinking(''), text('CANARY')]), 'chat encrypted unrecorded', UNKNOWN],
  [
    message([thinking(' \n'), toolUse('note', { type: 'reasoning', content: 'CANARY' })]),
    'chat encrypted unrecorded',
    UNKNOWN,
  ],
  [message([thinking('CANARY'), thinking('')]), 'chat encrypted partial', UNKNOWN],
  [message([{ type: 'redacted_thinking', data: 'x' }]), 'chat encrypted redacted', UNKNOWN],
  [message([text('{"type":"reasoning","content":"CANARY"}')], billed), 'chat withheld no_block', UNKNOWN],
  [message([text('CANARY')]), 'chat none', 'chat'],
  [message([thinking('CANARY')], { model: 'claude-3-7-sonnet-20250219' }), 'chat full', UNKNOWN],
  [message([thinking('CANARY')], { model: 'qwen' }), 'chat unknown unlisted_model', UNKNOWN],
  [message([thinking('CANARY')], { model: 'deepseek-v4' }), 'chat full', UNKNOWN],
  [message([thinking('CANARY')], { model: 'qwen3.8-max' }), 'chat unknown unlisted_model', UNKNOWN],
  [
    message([thinking('This part of the response was interrupted before it finished.')]),
    'chat encrypted unrecorded',
    UNKNOWN,
  ],
];

/** An app with the SDK's own tracing and no Thinkspan. All its spans travel in one request. */
async function runPlainApp(endpoint, contentMode) {
  const code = `
    import Anthropic from '@anthropic-ai/sdk';
    import { NodeSDK } from '@opentelemetry/sdk-node';
    const sdk = new NodeSDK({ autoDetectResources: false, metricReaders: [], logRecordProcessors: [] });
    sdk.start();
    const client = new Anthropic({ openTelemetry: { traces: { contentMode: '${contentMode}' } } });
    for (let index = 0; index < ${ANSWERS.length}; index++) {
      await client.messages.create({ model: 'claude-opus-5-6', max_tokens: index, system: 'CANARY', messages: [{ role: 'user', content: 'CANARY' }] });
    }
    await sdk.shutdown();`;
  const options = {
    script: (request) => ANSWERS[request.max_tokens][0],
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint },
  };
  expect(await runApp(createApp({ 'app.mjs': code }), ['app.mjs'], options)).toMatchObject({
    code: 0,
    stderr: '',
  });
}

test.each([
  ['content', 1],
  ['metadata_only', 2],
])("the SDK's own spans are marked, in its %s mode", async (mode, column) => {
  const plugin = await startPlugin();
  await runPlainApp(plugin.endpoint, mode);
  await eventually(plugin.marks).toHaveLength(ANSWERS.length);
  expect(plugin.marks()).toEqual(ANSWERS.map((answer) => answer[column]));
  expect(plugin.turns()[1].attributes).toMatchObject({
    'thinkspan.source': 'collector',
    'thinkspan.reasoning.missing': mode === 'content',
  });
});

test('strip-content.yaml removes content after marking, even when it is the first file', async () => {
  const plugin = await startPlugin('strip-content.yaml');
  await runPlainApp(plugin.endpoint, 'content');
  await eventually(plugin.marks).toEqual(ANSWERS.map((answer) => answer[1]));
  expect(JSON.stringify(plugin.receiver.spans)).not.toContain('CANARY');
});

test("strip-content.yaml removes the AI SDK's content, and keeps its counts", async () => {
  const plugin = await startPlugin('strip-content.yaml');
  const content = [
    'prompt',
    'prompt.messages',
    'response.text',
    'response.reasoning',
    'response.providerMetadata',
    'toolCall.args',
    'toolCall.result',
  ];
  const kept = { 'ai.usage.inputTokens': 5, 'ai.toolCall.name': 'lookup' };
  await post(
    plugin.endpoint,
    traceRequest([{ ...Object.fromEntries(content.map((name) => [`ai.${name}`, 'CANARY'])), ...kept }], {
      scope: 'ai',
    }),
  );
  await eventually(() => plugin.receiver.spans.map(({ attributes }) => attributes)).toEqual([kept]);
});

test("Thinkspan's own marks, and spans that are not Claude's, are left as they are", async () => {
  const plugin = await startPlugin();
  const ours = turn('encrypted', 'titles_only', 5, {
    'gen_ai.output.messages': '[{"parts":[{"type":"reasoning","content":"Title"}]}]',
  });
  const other = { 'gen_ai.operation.name': 'chat', 'gen_ai.usage.reasoning.output_tokens': 5 };
  await post(plugin.endpoint, traceRequest([ours], { scope: 'com.anthropic.sdk.typescript', end: 1e12 }));
  await post(plugin.endpoint, traceRequest([other], { scope: 'openai' }));
  await eventually(() => plugin.turns().map(({ attributes }) => attributes)).toEqual([ours, other]);
});

test('content that is cut or is not JSON is no evidence', async () => {
  const plugin = await startPlugin();
  const span = (extra) => ({
    'gen_ai.operation.name': 'chat',
    'gen_ai.usage.reasoning.output_tokens': 5,
    ...extra,
  });
  const spans = [
    span({ 'gen_ai.output.messages': '[{"parts":[{"type":"reas' }),
    span({ 'gen_ai.output.messages': '[{"parts":[]}]', 'anthropic.content.truncated': true }),
  ];
  await post(plugin.endpoint, traceRequest(spans, { scope: 'com.anthropic.sdk.python' }));
  await eventually(plugin.marks).toEqual([UNKNOWN, UNKNOWN]);
});

test.each([
  [[], true],
  [['strip-content.yaml'], false],
])("the real Claude Code's spans are marked, with the files %j", async (files, holdsContent) => {
  const plugin = await startPlugin(...files);
  const env = {
    ...(await claudeEnvironment(sessionScript('CANARY'))),
    CLAUDE_CODE_ENABLE_TELEMETRY: '1',
    CLAUDE_CODE_ENHANCED_TELEMETRY_BETA: '1',
    OTEL_TRACES_EXPORTER: 'otlp',
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_EXPORTER_OTLP_ENDPOINT: plugin.endpoint,
    OTEL_LOG_USER_PROMPTS: '1',
    OTEL_LOG_TOOL_DETAILS: '1',
    OTEL_LOG_TOOL_CONTENT: '1',
  };
  expect(await claude(env, 'Say CANARY')).toMatchObject({ code: 0 });
  await eventually(() => plugin.marks().filter((mark) => mark !== 'chat')).toEqual([UNKNOWN, UNKNOWN]);
  await eventually(() => ofOperation(plugin.receiver.spans, 'invoke_agent').length).toBeGreaterThan(0);
  const withContent = plugin.receiver.spans.filter((span) => JSON.stringify(span).includes('CANARY'));
  expect(withContent.length > 0, JSON.stringify(withContent)).toBe(holdsContent);
});

test("Claude Code's recorded spans are marked where reasoning was billed", async ({ skip }) => {
  skip(!hasSamples, NO_SAMPLES);
  const plugin = await startPlugin();
  const lines = readFileSync(join(SAMPLES, 'native-spans/claude-code.jsonl'), 'utf8').trim().split('\n');
  for (const line of lines) await post(plugin.endpoint, line);
  await eventually(() => plugin.marks().sort()).toEqual(['chat', UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN]);
});

import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startJaeger, url } from '../../scripts/stack/servers.js';
import { claude, claudeEnvironment, sessionScript } from '../support/claude-code.js';
import { scratch, writeFiles } from '../support/files.js';
import { createApp, eventually, node, thinkspan } from '../support/processes.js';
import { ofOperation, spansOfLines } from '../support/servers.js';
import { describeSpan, forThisTest, freePorts, jaegerSpans } from '../support/stack.js';

async function setUp() {
  const ports = await freePorts();
  await forThisTest(startJaeger(ports, scratch()));
  return { ports, endpoint: url(ports.jaegerOtlpHttp), env: await claudeEnvironment(sessionScript()) };
}

/** Waits until Jaeger has each span of the transcripts once, and checks the shape of the session. */
async function expectWholeSession(ports, env, marks) {
  const exported = async () => spansOfLines((await thinkspan(['export', '--out', '-'], { env })).stdout);
  // An agent's span is the last of its work to be exported.
  await eventually(async () => ofOperation(await exported(), 'invoke_agent')).toHaveLength(2);
  const whole = await exported();
  const inJaeger = () => jaegerSpans(ports, whole[0].traceId);
  await eventually(async () => (await inJaeger()).map(({ spanID }) => spanID).sort()).toEqual(
    whole.map(({ spanId }) => spanId).sort(),
  );

  const spans = await inJaeger();
  const pathOf = (span) =>
    span
      ? `${pathOf(spans.find(({ spanID }) => spanID === span.references[0]?.spanID))}/${describeSpan(span)}`
      : '';
  const subagent = `/invoke_agent/Agent ${marks}/invoke_agent`;
  expect([...new Set(spans.map(pathOf))].sort()).toEqual(
    [
      '/invoke_agent',
      `/invoke_agent/Agent ${marks}`,
      ...['/invoke_agent', subagent].flatMap((agent) => [
        `${agent}/chat ${marks}`,
        `${agent}/Bash ${marks}`,
        `${agent}/chat none`,
      ]),
      subagent,
    ].sort(),
  );
}

test.each([
  [[], 'encrypted display_omitted'],
  [['--thinking-display', 'summarized'], 'summarized'],
])('the real Claude Code, with the hook and the flags %j, shows whole in Jaeger', async (flags, marks) => {
  const { ports, endpoint, env } = await setUp();
  expect(await thinkspan(['hook', 'install', '--endpoint', endpoint], { env })).toMatchObject({ code: 0 });
  expect(await claude(env, 'Begin.', ...flags)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Done with hello.'),
  });
  await expectWholeSession(ports, env, marks);
  await eventually(() =>
    readdirSync(env.THINKSPAN_HOME, { recursive: true }).filter((name) => /pending.+/.test(name)),
  ).toEqual([]);
});

const STREAM_JSON = ['--output-format', 'stream-json', '--verbose'];

// These are the manual's rows for getting summaries, which a new Claude Code may change.
test.each([
  [true, [], 'display_omitted'],
  [false, STREAM_JSON, 'updates_only'],
  [true, STREAM_JSON, undefined],
])('with showThinkingSummaries %s and the flags %j, the cause is %s', async (setting, flags, cause) => {
  const env = await claudeEnvironment(sessionScript());
  writeFiles(env.CLAUDE_CONFIG_DIR, { 'settings.json': JSON.stringify({ showThinkingSummaries: setting }) });
  expect(await claude(env, 'Begin.', ...flags)).toMatchObject({ code: 0 });
  const { causes, readable } = JSON.parse((await thinkspan(['audit', '--format', 'json'], { env })).stdout);
  expect([causes[0]?.cause, readable]).toEqual([cause, cause ? 0 : 2]);
});

test('an Agent SDK app with exportHooks() shows whole in Jaeger', async () => {
  const { ports, endpoint, env } = await setUp();
  const code = `
    import { query } from '@anthropic-ai/claude-agent-sdk';
    import { exportHooks } from 'thinkspan/claude-code';
    const options = { hooks: exportHooks(), thinking: { type: 'adaptive', display: 'summarized' }, allowedTools: ['Bash', 'Agent'] };
    for await (const message of query({ prompt: 'Begin.', options })) if (message.type === 'result') console.log(message.subtype);`;
  const cwd = createApp(
    { 'app.mjs': code },
    { '@anthropic-ai/claude-agent-sdk': '../test/peers/node_modules/@anthropic-ai/claude-agent-sdk' },
  );
  const result = await node(['app.mjs'], { cwd, env: { ...env, OTEL_EXPORTER_OTLP_ENDPOINT: endpoint } });
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('success') });
  await expectWholeSession(ports, env, 'summarized');
});

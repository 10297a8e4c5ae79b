// Installs the package outside the checkout, from the registry's real dependencies, as users do.

import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { message, text, thinking, toolUse } from '../../examples/scripted-api.js';
import manifest from '../../package.json';
import { runApp } from '../support/apps.js';
import { PEERS } from '../support/claude-code.js';
import { signer } from '../support/evidence.js';
import { ROOT, scratch, writeFiles } from '../support/files.js';
import { eventually, run, start } from '../support/processes.js';
import { startReceiver } from '../support/servers.js';
import { describeSpan } from '../support/stack.js';
import { Transcript } from '../support/transcripts.js';

const NODES = { 'this Node.js': process.execPath, 'Node.js 24': join(PEERS, 'node/bin/node') };
const sync = (command, args, cwd) =>
  execFileSync(command, args, {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
    env: { ...process.env, NODE_EXTRA_CA_CERTS: process.env.CERTIFICATES_FOR_NPM },
  });

const newApp = () => writeFiles(scratch(), { 'package.json': '{"private":true}' });

function install(app, ...packages) {
  sync('npm', ['install', '--no-audit', '--no-fund', '--prefer-offline', ...packages], app);
  return app;
}

/** One app serves most tests, which change its other packages as they need. */
let shared;
const tarball = inject('tarball');
beforeAll(() => {
  shared = install(newApp(), tarball, '@anthropic-ai/sdk', '@types/node@20');
});

const script = ({ messages }) =>
  message(messages.length === 1 ? [thinking(), toolUse('lookup')] : [thinking('Hm.'), text('Done.')]);
const LOOP = `
  async function main() {
    const client = new Anthropic();
    const params = { model: 'claude-opus-5-6', max_tokens: 99, messages: [{ role: 'user', content: 'Go.' }] };
    const { content } = await client.messages.stream(params).finalMessage();
    params.messages.push({ role: 'assistant', content }, { role: 'user', content: [{ type: 'tool_result', tool_use_id: content[1].id }] });
    await client.messages.create(params);
  }`;
const ESM_APP = `import 'thinkspan/register'; import Anthropic from '@anthropic-ai/sdk'; ${LOOP}`;
const CJS_APP = `require('thinkspan/register'); const Anthropic = require('@anthropic-ai/sdk'); ${LOOP}`;

async function expectLoop(app, file, node = process.execPath) {
  const result = await runApp(app, [file], { script, runtime: (args, options) => run(node, args, options) });
  expect(result).toMatchObject({ code: 0, stderr: '' });
  expect(result.spans.map(describeSpan).sort()).toEqual([
    'chat encrypted model_default',
    'chat summarized',
    'lookup encrypted model_default',
  ]);
  expect(new Set(result.spans.map(({ traceId }) => traceId)).size).toBe(1);
  return result.spans;
}

async function expectWorking(app) {
  writeFiles(app, {
    'app.mjs': `${ESM_APP} await main();`,
    'app.cjs': `${CJS_APP} main();`,
  });
  for (const node of Object.values(NODES)) {
    await expectLoop(app, 'app.mjs', node);
    await expectLoop(app, 'app.cjs', node);
  }
}

async function expectEveryCommand(app) {
  const [cli, receiver, { key, signers }] = [
    join(app, 'node_modules/.bin/thinkspan'),
    await startReceiver(),
    signer(),
  ];
  const cwd = writeFiles(scratch(), {
    'projects/shop/session.jsonl': new Transcript().exchange({ summary: 'Hm.' }).text,
  });
  const env = {
    CLAUDE_CONFIG_DIR: cwd,
    THINKSPAN_HOME: scratch(),
    OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
  };
  const commands = [
    [['audit', '--format', 'html'], 'coverage is 100%'],
    [['export'], 'Exported 4 spans'],
    [['seal', '--out', 'bag', '--key', key], 'Sealed 2 turns'],
    [['verify', 'bag', '--signers', signers, '--logs', 'projects'], 'Verified.'],
    [['stack', 'stack'], 'docker compose'],
    [['hook', 'plugin', 'plugin'], 'plugin'],
    [['hook', 'install'], receiver.url],
    [['doctor', '--fix'], 'ok'],
    [['hook', 'uninstall'], 'Removed'],
    [['flush'], 'span'],
    [['run', '--', process.execPath, '-e', '0'], 'no model call'],
  ];
  for (const [args, expected] of commands) {
    const { code, stdout, stderr } = await run(cli, args, { cwd, env });
    expect([code, stdout + stderr]).toEqual([0, expect.stringContaining(expected)]);
  }
  const proxy = start(cli, ['proxy', '--upstream', receiver.url, '--port', '0'], { cwd, env });
  await eventually(() => proxy.output.stderr).toContain('http://127.0.0.1:');
  proxy.child.kill('SIGTERM');
  expect(await proxy.done).toMatchObject({ code: 0 });

  const listed = (await run(cli, ['--help'])).stdout
    .split('Commands:')[1]
    .split('Examples:')[0]
    .match(/(?<=^ {2})\w+/gm);
  expect(new Set([...commands.map(([[name]]) => name), 'proxy', 'help'])).toEqual(new Set(listed));
}

// The oldest, the last without tracing of its own, the first with it, and the newest.
test.each(['0.50.1', '0.133', '0.134', 'latest'])(
  'from npm pack, it works with SDK %s on each Node.js',
  async (version) => {
    await expectWorking(install(shared, `@anthropic-ai/sdk@${version}`));
  },
);

test('from a git URL, it builds itself and runs every command', async () => {
  const repository = scratch();
  for (const file of sync(
    'git',
    ['ls-files', '-z', '--cached', '--others', '--exclude-standard'],
    ROOT,
  ).split('\0')) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
  }
  for (const args of [
    ['init'],
    ['add', '.'],
    ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'Test'],
  ])
    sync('git', args, repository);
  const app = install(newApp(), `git+${pathToFileURL(repository)}`, '@anthropic-ai/sdk');
  await expectWorking(app);
  await expectEveryCommand(app);
  expect(existsSync(join(app, 'node_modules/thinkspan/dist/index.d.cts'))).toBe(true);
});

test('from npm pack, it runs every command', () => expectEveryCommand(shared));

test.each([
  ['2.x', '0.223.3', 'this Node.js', /^2\./],
  ['3.x', '0.302', 'Node.js 24', /^3\./],
])("it joins an app's provider from OpenTelemetry %s", async (_line, version, node, reported) => {
  const app = install(
    version === manifest.dependencies['@opentelemetry/sdk-node'] ? shared : newApp(),
    tarball,
    '@anthropic-ai/sdk',
    `@opentelemetry/sdk-node@${version}`,
  );
  const own = (options) => `
    import { NodeSDK } from '@opentelemetry/sdk-node';
    new NodeSDK({ serviceName: 'own', metricReaders: [], logRecordProcessors: [], spanProcessors: [new JournalSpanProcessor()], ${options} }).start();
    await main();`;
  const library = `import { JournalSpanProcessor, ThinkspanInstrumentation } from 'thinkspan';`;
  writeFiles(app, {
    'register.mjs': ESM_APP + library + own(''),
    'explicit.mjs':
      ESM_APP.replace(`import 'thinkspan/register';`, library) +
      own('instrumentations: [new ThinkspanInstrumentation()]'),
    'late.mjs':
      ESM_APP +
      library +
      own('').replace(
        'new NodeSDK',
        `process.env.OTEL_TRACES_EXPORTER = 'none'; await main(); delete process.env.OTEL_TRACES_EXPORTER; new NodeSDK`,
      ),
  });
  for (const file of ['register.mjs', 'explicit.mjs', 'late.mjs']) {
    const [{ resource }] = await expectLoop(app, file, NODES[node]);
    expect(resource).toMatchObject({
      'service.name': 'own',
      'telemetry.sdk.version': expect.stringMatching(reported),
    });
  }
});

test("LangChain's Anthropic client is traced, tools included", async () => {
  const app = install(newApp(), tarball, '@langchain/anthropic', '@langchain/core');
  const loop = `
    async function main() {
      const model = new ChatAnthropic({ model: 'claude-opus-5-6', maxTokens: 99, thinking: { type: 'adaptive' } });
      const question = { role: 'user', content: 'Go.' };
      const answer = await model.invoke([question]);
      const result = { role: 'tool', content: 'Fine.', tool_call_id: answer.tool_calls[0].id };
      for await (const chunk of await model.stream([question, answer, result])) void chunk;
    }
    main();`;
  writeFiles(app, {
    'app.mjs': `import 'thinkspan/register'; import { ChatAnthropic } from '@langchain/anthropic'; ${loop}`,
    'app.cjs': `require('thinkspan/register'); const { ChatAnthropic } = require('@langchain/anthropic'); ${loop}`,
  });
  await expectLoop(app, 'app.mjs');
  await expectLoop(app, 'app.cjs');
});

describe('the package', () => {
  let app;
  beforeAll(() => {
    app = shared;
  });

  test.each([
    ['publint', ['run', '--strict']],
    ['attw', ['--profile', 'node16']],
  ])('passes %s', async (tool, flags) => {
    const result = await run(join(ROOT, 'node_modules/.bin', tool), [...flags, tarball]);
    expect(result.code, result.stdout + result.stderr).toBe(0);
  });

  test('has types that fit OpenTelemetry, in ESM and CommonJS', async () => {
    const code = `
      import 'thinkspan/register';
      import { NodeSDK } from '@opentelemetry/sdk-node';
      import { classify, JournalSpanProcessor, ThinkspanInstrumentation, traceTool } from 'thinkspan';
      import { exportHooks } from 'thinkspan/claude-code';
      new NodeSDK({ instrumentations: [new ThinkspanInstrumentation()], spanProcessors: [new JournalSpanProcessor()] });
      export const used: [boolean, number, object] = [classify({ blocks: [] }).missing, traceTool({ id: '', name: '' }, () => 1), exportHooks()];
      // @ts-expect-error A turn has blocks.
      classify({});`;
    writeFiles(app, { 'typed.mts': code, 'typed.cts': code });
    const args = ['--noEmit', '--strict', '--module', 'node16', '--types', 'node', 'typed.mts', 'typed.cts'];
    expect(await run(join(ROOT, 'node_modules/.bin/tsc'), args, { cwd: app })).toMatchObject({
      code: 0,
      stdout: '',
    });
  });

  test("loads none of the command line's dependencies as a library", async () => {
    const code = `${CJS_APP} require('thinkspan'); require('thinkspan/claude-code');
      main().then(() => console.log(Object.keys(require.cache).join()));`;
    const { stdout } = await runApp(writeFiles(app, { 'loaded.cjs': code }), ['loaded.cjs'], { script });
    const loaded = Object.keys(manifest.dependencies).filter((name) =>
      stdout.includes(`/node_modules/${name}/`),
    );
    expect(loaded.filter((name) => !name.startsWith('@opentelemetry/'))).toEqual([
      'env-paths',
      'eventsource-parser',
      'https-proxy-agent',
      'proxy-from-env',
      // OpenTelemetry's sdk-node loads this itself.
      'yaml',
    ]);
  });

  test('holds the Compose file, and all of the files that it mounts', () => {
    const tracked = sync('git', ['ls-files', 'docker-compose.yml', 'collector-config'], ROOT)
      .trim()
      .split('\n');
    expect(tracked.length).toBeGreaterThan(10);
    expect(tracked.filter((file) => !existsSync(join(app, 'node_modules/thinkspan', file)))).toEqual([]);
  });
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { message, text, thinking } from '../../../examples/scripted-api.js';
import { ROOT, scratch, writeFiles } from '../../../test/support/files.js';
import { CLI, createApp, eventually, start, thinkspan } from '../../../test/support/processes.js';
import { startUpstream } from '../../../test/support/proxy.js';
import { startApi, startReceiver } from '../../../test/support/servers.js';

const NO_CALL = /^thinkspan: saw no model call\. [^\n]*\n$/;
const CALL = `await fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST',
  body: JSON.stringify({ model: 'claude-opus-5-6', max_tokens: 9, messages: [{ role: 'user', content: 'Hi.' }] }) }).then((r) => r.text());`;

function startRun(code, env = {}, cwd = scratch()) {
  const command = [process.execPath, '--input-type=module', '-e', code];
  return start(process.execPath, [CLI, 'run', '--', ...command], {
    env: { OTEL_TRACES_EXPORTER: 'none', THINKSPAN_HOME: scratch(), ...env },
    cwd,
    input: 'typed',
  });
}
const run = (...args) => startRun(...args).done;
const environmentUnder = async (env, cwd = undefined) => {
  const { stdout, stderr } = await run('console.log(JSON.stringify(process.env))', env, cwd);
  return { ...JSON.parse(stdout), stderr };
};

test("the input, output and status are the program's, and seeing no call is one line", async () => {
  expect(await run('process.stdin.pipe(process.stdout); process.exitCode = 7')).toMatchObject({
    code: 7,
    stdout: 'typed',
    stderr: expect.stringMatching(/^thinkspan: saw no model call\. .* fails only under run.*\n$/),
  });
});

test('flags after the command are its own, and a missing program gives 127', async () => {
  expect((await thinkspan(['run', process.execPath, '--version'])).stdout).toBe(`${process.version}\n`);
  expect(await thinkspan(['run', '--', join(scratch(), 'gone')])).toMatchObject({
    code: 127,
    stderr: expect.stringMatching(/^thinkspan: cannot start .*gone: no such program\.\n$/),
  });
});

test.each([
  ['SIGINT', '', { signal: 'SIGINT' }],
  ['SIGTERM', "process.on('SIGTERM', () => process.exit(3));", { code: 3 }],
  ['SIGUSR2', '', { code: 140 }],
])('%s reaches the program, which decides how the command ends', async (signal, handler, ending) => {
  const running = startRun(`${handler} console.log('ready'); setTimeout(() => {}, 60_000)`);
  await eventually(() => running.output.stdout).toBe('ready\n');
  running.child.kill(signal);
  expect(await running.done).toMatchObject({ ...ending, stderr: expect.stringMatching(NO_CALL) });
});

test('warnings wait for the end, and the spans are delivered before the coverage is given', async () => {
  let calls = 0;
  const api = await startApi(() => message([thinking(calls++ % 2 ? 'Hm.' : ''), text('Hi.')]));
  const receiver = await startReceiver();
  const { stderr } = await run(
    `${CALL} ${CALL} await fetch(process.env.OPENAI_BASE_URL + '/odd', { method: 'POST' }); console.error('last words')`,
    { ANTHROPIC_BASE_URL: api.url, OTEL_TRACES_EXPORTER: 'otlp', OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url },
  );
  expect(stderr.trimEnd().split('\n')).toEqual([
    'last words',
    expect.stringContaining('a POST to /odd'),
    expect.stringContaining('no valid response from http://127.0.0.1:1'),
    expect.stringMatching(/recorded 2 model calls\. Of 2 that reasoned, 1 left .* coverage is 50%/),
  ]);
  expect(receiver.spans).toHaveLength(2);
});

test('each variable leads to what it named, and Anthropic is reached with or without /v1', async () => {
  const upstream = await startUpstream((response, { url }) => response.end(url));
  const cases = [
    ['ANTHROPIC_BASE_URL', '/a', '/v1/messages', '/a/v1/messages'],
    ['ANTHROPIC_BASE_URL', '/a', '/messages?beta=true', '/a/v1/messages?beta=true'],
    ['ANTHROPIC_API_BASE', '/b/v1/', '/v1/messages', '/b/v1/messages'],
    ['ANTHROPIC_API_BASE', '/b/v1/', '/messages', '/b/v1/messages'],
    ...[
      'OPENAI_BASE_URL',
      'OPENAI_API_BASE',
      'GOOGLE_GEMINI_BASE_URL',
      'GOOGLE_VERTEX_BASE_URL',
      'GEMINI_API_BASE',
      'OLLAMA_HOST',
      'OLLAMA_API_BASE',
    ].map((name) => [name, `/${name}/v1`, '/models', `/${name}/v1/models`]),
  ];
  const { stdout, stderr } = await run(
    `for (const [name, , path] of ${JSON.stringify(cases)}) console.log(await (await fetch(process.env[name] + path)).text())`,
    Object.fromEntries(cases.map(([name, base]) => [name, upstream.url + base])),
  );
  expect(stdout.trimEnd().split('\n')).toEqual(cases.map((each) => each[3]));
  expect(stderr).toContain('saw 11 requests, but no model call');
});

test('a variable that a .env file sets is left for the program to load', async () => {
  const folder = writeFiles(scratch(), { '.env': '\uFEFFOLLAMA_HOST="127.0.0.1:1"\r\n', 'app/main.py': '' });
  const env = await environmentUnder({}, join(folder, 'app'));
  expect(env.OLLAMA_HOST).toBeUndefined();
  expect(env.stderr).toMatch(/OLLAMA_HOST were not recorded, since .*\.env sets it/);
});

test('so is one that another .env file, --env-file or a profile sets, but not one in an example', async () => {
  const cwd = writeFiles(scratch(), {
    '.env.production': 'OLLAMA_HOST=127.0.0.1:1',
    '.env.example': 'OLLAMA_API_BASE=http://127.0.0.1:1',
    'config/one': 'GEMINI_API_BASE=http://127.0.0.1:1',
    'config/two': 'AZURE_OPENAI_ENDPOINT=http://127.0.0.1:1',
    'config/anthropic/configs/home.json': '{"base_url":"https://api.anthropic.com"}',
    'config/anthropic/configs/work.json': '{"base_url":"http://127.0.0.1:1"}',
  });
  const flags = ['--env-file=config/one', '--env-file', 'config/two', '-p', 'process.env.GEMINI_API_BASE'];
  const env = { ANTHROPIC_BASE_URL: '', OPENAI_BASE_URL: '', XDG_CONFIG_HOME: join(cwd, 'config') };
  const { stdout, stderr } = await thinkspan(['run', process.execPath, ...flags], { env, cwd });
  expect(stdout).toBe('http://127.0.0.1:1\n');
  expect(stderr.trimEnd().split('\n')).toEqual(
    [
      /ANTHROPIC_BASE_URL .*work\.json sets it/,
      /OPENAI_BASE_URL .* only AZURE_OPENAI_ENDPOINT/,
      /GEMINI_API_BASE .* config.one sets it/,
      /OLLAMA_HOST .*\.env\.production sets it/,
      /saw no model call/,
    ].map((line) => expect.stringMatching(line)),
  );
});

test("Azure's client reaches its endpoint, and its key never goes to OpenAI", async () => {
  const azure = await startUpstream((response) => response.end('From Azure.'));
  const app = createApp({}, { openai: 'openai' });
  const code = `import { AzureOpenAI } from 'openai';
    process.env.AZURE_OPENAI_ENDPOINT = ${JSON.stringify(azure.url)};
    const client = new AzureOpenAI({ apiKey: 'dummy', apiVersion: 'preview', maxRetries: 0 });
    console.log(await client.get('/models').catch(({ message }) => message));`;
  // What would go to the vendor ends at this closed port.
  const env = { OPENAI_BASE_URL: undefined, HTTPS_PROXY: 'http://127.0.0.1:1', https_proxy: undefined };
  expect((await run(code, { ...env, AZURE_OPENAI_ENDPOINT: azure.url }, app)).stdout).toBe('From Azure.\n');
  expect((await run(code, env, app)).stdout).toMatch(/^400 .* meant for Azure\. Export/);
  const advised = await run(code, { ...env, OPENAI_BASE_URL: `${azure.url}/openai` }, app);
  expect(advised.stdout).toBe('From Azure.\n');
});

test('a program whose own spans go by gRPC runs, and its calls are in the journal', async () => {
  const env = {
    ANTHROPIC_BASE_URL: (await startApi(() => message([text('Hi.')]))).url,
    OTEL_TRACES_EXPORTER: 'otlp',
    OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
    THINKSPAN_HOME: scratch(),
  };
  expect(await run(`${CALL} console.log(process.env.OTEL_EXPORTER_OTLP_PROTOCOL)`, env)).toMatchObject({
    code: 0,
    stdout: 'grpc\n',
    stderr: expect.stringMatching(/^thinkspan: the spans are only in the journal.*\n.*recorded 1 .*\n$/),
  });
  const { stdout } = await thinkspan(['audit', '--journal', '--format', 'json'], { env });
  expect(JSON.parse(stdout).turns).toBe(1);
});

test("the program's requests to the listeners are kept from a company's proxy", async () => {
  expect(
    await environmentUnder({ HTTP_PROXY: 'http://127.0.0.1:1', NO_PROXY: '.corp.test', no_proxy: undefined }),
  ).toMatchObject({ NO_PROXY: '.corp.test,127.0.0.1', no_proxy: '.corp.test,127.0.0.1' });
});

test('a program that imports Thinkspan, or runs the hook, is said to be recorded twice', async () => {
  const env = { ANTHROPIC_BASE_URL: (await startApi(() => message([text('Hi.')]))).url };
  const withSdk = `import 'thinkspan/register'; import Anthropic from '@anthropic-ai/sdk';
    await new Anthropic().messages.create({ model: 'claude-opus-5-6', max_tokens: 9, messages: [] });`;
  const app = createApp({});
  for (const code of [withSdk, `import 'thinkspan/register'; ${CALL}`])
    expect((await run(code, env, app)).stderr).toMatch(/also records its calls .* twice/);
  const hook = JSON.stringify([join(ROOT, 'dist/thinkspan-hook.cjs')]);
  const withHook = `${CALL} (await import('node:child_process')).spawnSync(process.execPath, ${hook}, { input: '{}' })`;
  expect((await run(withHook, env)).stderr).toMatch(/hook also exports .* twice/);
});

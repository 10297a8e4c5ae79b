import {
  appendFileSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { thinking, toolUse } from '../examples/scripted-api.js';
import { scratch, writeFiles } from './support/files.js';
import { eventually, run, thinkspan } from './support/processes.js';
import { startReceiver } from './support/servers.js';
import { toLines, Transcript } from './support/transcripts.js';

const THEIRS = `{
\t"model": "opus",
\t"permissions": { "allow": ["Bash(ls:*)"] },
\t"hooks": {
\t\t"Stop": [
\t\t\t{
\t\t\t\t"hooks": []
\t\t\t}
\t\t]
\t}
}
`;

function setUp(settings = undefined) {
  const env = { CLAUDE_CONFIG_DIR: scratch(), THINKSPAN_HOME: join(scratch(), "it's $HOME") };
  const path = join(env.CLAUDE_CONFIG_DIR, 'settings.json');
  if (settings !== undefined) writeFiles(env.CLAUDE_CONFIG_DIR, { 'settings.json': settings });
  const read = () => readFileSync(path, 'utf8');
  const hook = (args, more) => thinkspan(['hook', ...args], { env: { ...env, ...more } });
  /** Runs the installed command as Claude Code does: in a shell, with no OTEL_* variables. */
  const fire = (event, transcript) =>
    run('sh', ['-c', JSON.parse(read()).hooks[event].at(-1).hooks[0].command], {
      env: { OTEL_EXPORTER_OTLP_ENDPOINT: undefined },
      input: transcript && JSON.stringify({ hook_event_name: event, transcript_path: transcript }),
    });
  const pending = () =>
    readdirSync(env.THINKSPAN_HOME, { recursive: true })
      .filter((name) => /pending.*json$/.test(name))
      .map((name) => JSON.parse(readFileSync(join(env.THINKSPAN_HOME, name), 'utf8')));
  return { env, path, read, hook, fire, pending };
}

const write = (text) => join(writeFiles(scratch(), { 'session.jsonl': text }), 'session.jsonl');

test('install is idempotent, keeps credentials private, and uninstall undoes it', async () => {
  const { env, read, hook } = setUp(THEIRS);
  await hook(['install'], { OTEL_EXPORTER_OTLP_HEADERS: 'authorization=SECRET' });
  const installed = read();
  const stored = join(env.THINKSPAN_HOME, 'hook/v1/settings.json');
  expect(installed).toContain(THEIRS.split('\n').slice(0, 7).join('\n'));
  expect(installed).not.toContain('SECRET');
  expect(readFileSync(stored, 'utf8')).toContain('SECRET');
  expect(statSync(stored).mode & 0o077).toBe(0);

  await hook(['install']);
  expect(read()).toBe(installed);
  await hook(['uninstall']);
  expect([read(), existsSync(stored)]).toEqual([THEIRS, false]);
});

test('install follows a link to the settings, and uninstall leaves nothing of its own', async () => {
  const { path, read, hook } = setUp();
  symlinkSync(join(writeFiles(scratch(), { 'real.json': '\ufeff{}' }), 'real.json'), path);
  await hook(['install']);
  expect([lstatSync(path).isSymbolicLink(), Object.keys(JSON.parse(read()).hooks)]).toEqual([
    true,
    ['Stop', 'SessionEnd'],
  ]);
  await hook(['uninstall']);
  expect(JSON.parse(read())).toEqual({});
});

test.each([
  ['{\n"model": }', 'is not valid JSON: ValueExpected on line 2'],
  ['{"hooks": {"Stop": {}}}', 'is not an object of lists'],
])('settings of %j are refused and left alone', async (settings, message) => {
  const { read, hook } = setUp(settings);
  expect(await hook(['install'])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(read()).toBe(settings);
});

test('the hook is silent on bad input', async () => {
  const { hook, fire } = setUp();
  await hook(['install']);
  expect(await fire('Stop', undefined)).toMatchObject({ code: 0, stdout: '', stderr: '' });
});

test('Stop delivers a last message that reaches the disk after it, and SessionEnd what was left open', async () => {
  const [{ hook, fire, pending }, receiver] = [setUp(), await startReceiver()];
  await hook(['install', '--endpoint', receiver.url], {
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=a',
    OTEL_SERVICE_NAME: 'laptop',
  });
  const session = new Transcript({ start: Date.now() - 60_000 })
    .exchange()
    .prompt()
    .turn([thinking(), toolUse('Bash')]);
  const transcript = write(toLines(session.records.slice(0, 4)));

  expect(await Promise.all([fire('Stop', transcript), fire('Stop', transcript)])).toMatchObject([
    { code: 0, stdout: '' },
    { code: 0 },
  ]);
  await eventually(pending).toHaveLength(1);
  appendFileSync(transcript, toLines(session.records.slice(4, 5)));
  await eventually(() => receiver.spans).toHaveLength(4);

  appendFileSync(transcript, toLines(session.records.slice(5)));
  await fire('SessionEnd', transcript);
  await eventually(pending).toEqual([]);
  expect(receiver.spans.map(({ resource }) => resource['service.name'])).toEqual(Array(7).fill('laptop'));
  expect(receiver.requests[0].headers['x-team']).toBe('a');
});

test("a session that found the backend down is delivered by another session's hook", async () => {
  const [{ hook, fire, pending }, receiver] = [
    setUp(),
    await startReceiver({ intercept: (response) => response.destroy() }),
  ];
  await hook(['install', '--endpoint', receiver.url]);
  await fire('SessionEnd', write(new Transcript().exchange().text));
  await eventually(pending).toMatchObject([{ failure: expect.stringContaining('cannot send') }]);

  receiver.intercept = undefined;
  await fire('SessionEnd', write(new Transcript().exchange().text));
  await eventually(pending).toEqual([]);
  expect(receiver.spans).toHaveLength(8);
});

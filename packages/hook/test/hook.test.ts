import {
  appendFileSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { exportStateFolder, readDestination } from '@thinkspan/exporter';
import { processId } from '@thinkspan/helpers/files';
import { PendingSessions } from '@thinkspan/hook';
import { expect, test } from 'vitest';
import { thinking, toolUse } from '../../../examples/scripted-api.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { eventually, runHook, start, thinkspan } from '../../../test/support/processes.js';
import { startReceiver } from '../../../test/support/servers.js';
import { toLines, Transcript } from '../../../test/support/transcripts.js';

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
  const read = () => readFileSync(path, 'utf8').replace('\ufeff', '');
  const hook = (args, more) => thinkspan(['hook', ...args], { env: { ...env, ...more } });
  /** Runs the installed command as Claude Code does: with no OTEL_* variables. */
  const fire = (event, transcript, more) =>
    runHook(JSON.parse(read()).hooks[event].at(-1).hooks[0], {
      env: { OTEL_EXPORTER_OTLP_ENDPOINT: undefined, ...more },
      input: transcript && JSON.stringify({ hook_event_name: event, transcript_path: transcript }),
    });
  const pending = () =>
    readdirSync(env.THINKSPAN_HOME, { recursive: true })
      .filter((name) => /pending.*json$/.test(name))
      .map((name) => JSON.parse(readFileSync(join(env.THINKSPAN_HOME, name), 'utf8')));
  const doctor = async () => (await thinkspan(['doctor'], { env })).stdout.replace(/\s+/g, ' ');
  return { env, path, read, hook, fire, pending, doctor };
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
    ['SessionStart', 'UserPromptSubmit', 'Stop', 'StopFailure', 'Interrupt', 'SessionEnd'],
  ]);
  expect(read()).toBe(JSON.stringify(JSON.parse(read()), null, 2));
  await hook(['uninstall']);
  expect(JSON.parse(read())).toEqual({});
});

test.each([
  ['{\n"model": }', 'is not valid JSON: ValueExpected on line 2'],
  ['{\n// mine\n}', 'has a comment on line 2, so the agent ignores the whole file'],
  ['{"model": "opus",}', 'has a trailing comma'],
  ['{"hooks": {"Stop": {}}}', 'is not an object of lists'],
])('settings of %j are refused and left alone', async (settings, message) => {
  const { read, hook } = setUp(settings);
  expect(await hook(['install'])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(read()).toBe(settings);
});

test('the hook is silent on bad input', async () => {
  const { read, hook, fire } = setUp();
  await hook(['install']);
  // With arguments there is no shell, so the status is the program's own.
  expect(JSON.parse(read()).hooks.Stop[0].hooks[0].args).toBeDefined();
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
  await eventually(() => receiver.spans.map(({ resource }) => resource['service.name'])).toEqual(
    Array(7).fill('laptop'),
  );
  expect(receiver.requests[0].headers['x-team']).toBe('a');
});

test("a call's span goes out while its prompt runs, and a killed session's open call after that", async () => {
  const [{ hook, fire, pending }, receiver] = [setUp(), await startReceiver()];
  await hook(['install', '--endpoint', receiver.url]);
  const [quick, slow] = [toolUse('Bash'), toolUse('Monitor')];
  // A tool that has run for two hours does not end a session whose agent is alive.
  const session = new Transcript({ start: Date.now() - 7_200_000 })
    .prompt()
    .turn([thinking(), quick, slow])
    .result(quick);
  const agent = start('sleep', ['600']);
  await fire('UserPromptSubmit', write(session.text), { CLAUDE_PID: String(agent.child.pid) });
  const names = () =>
    receiver.spans
      .map(({ name }) => name.replace('execute_tool ', ''))
      .slice(1)
      .sort();
  await eventually(names).toEqual(['Bash']);

  agent.child.kill('SIGKILL');
  await eventually(names).toEqual(['Bash', 'Monitor', 'invoke_agent claude-code']);
  await eventually(pending).toEqual([]);
});

test("a session that was killed with its worker shows in doctor, and goes out at the next one's start", async () => {
  const [{ env, hook, fire, pending }, receiver] = [setUp(), await startReceiver()];
  await hook(['install', '--endpoint', receiver.url]);
  const session = new Transcript({ start: Date.now() - 60_000 }).prompt().turn([thinking(), toolUse('Bash')]);
  const agent = start('true', []);
  await agent.done;
  const notes = new PendingSessions(exportStateFolder(env.THINKSPAN_HOME, readDestination({}, receiver.url)));
  notes.put({
    path: write(session.text),
    agent: 'claude-code',
    at: Date.now(),
    owner: processId(agent.child.pid),
  });
  expect(await thinkspan(['doctor'], { env })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/agent\s+was\s+killed/),
  });

  await fire('SessionStart', '/absent.jsonl');
  await eventually(pending).toEqual([]);
  await eventually(() => receiver.spans).toHaveLength(3);
});

test('a hook in the shell form still runs, and is replaced in its place or removed', async () => {
  const [{ env, path, read, hook, fire }, receiver] = [setUp(), await startReceiver()];
  await hook(['install', '--endpoint', receiver.url]);
  const { command, args } = JSON.parse(read()).hooks.Stop[0].hooks[0];
  const quoted = [command, ...args].map((word) => `'${word.replaceAll("'", String.raw`'\''`)}'`).join(' ');
  const old = [{ hooks: [{ type: 'command', command: `${quoted} || true`, timeout: 9 }] }];
  const restore = () => writeFileSync(path, JSON.stringify({ hooks: { Stop: old, SessionEnd: old } }));

  restore();
  await fire('SessionEnd', write(new Transcript().exchange().text));
  await eventually(() => receiver.spans).toHaveLength(4);
  expect((await thinkspan(['doctor'], { env })).stdout).toMatch(
    /note +The hook for Claude Code does not run at/,
  );
  await hook(['install']);
  expect(JSON.parse(read()).hooks.Stop).toEqual([
    { hooks: [{ type: 'command', command, args, timeout: 9 }] },
  ]);
  restore();
  await hook(['uninstall']);
  expect(JSON.parse(read())).toEqual({});
});

test('left-over sessions go out with their own team, past a refused one, and when their pid says nothing', async () => {
  const [{ env, hook, fire, pending, doctor }, receiver] = [
    setUp(),
    await startReceiver({
      intercept: (response, { spans }) =>
        spans[0]?.resource.team === 'refused' && response.writeHead(400).end(),
    }),
  ];
  await hook(['install', '--endpoint', receiver.url], { OTEL_RESOURCE_ATTRIBUTES: 'team=next' });
  const notes = new PendingSessions(exportStateFolder(env.THINKSPAN_HOME, readDestination({}, receiver.url)));
  const leave = (team, note) =>
    notes.put({
      path: write(new Transcript().exchange().text),
      agent: 'claude-code',
      at: 1,
      resource: `team=${team}`,
      ...note,
    });
  leave('ended', { endedAt: 1, owner: 'elsewhere-1' });
  expect(await doctor()).toContain('1 session undelivered: its export was cut short');
  leave('renamed', { owner: 'elsewhere-1' });
  for (const failure of ['one', 'two']) leave('refused', { failure });

  await fire('SessionStart', '/absent.jsonl');
  await eventually(doctor).toContain('8 spans set aside');
  await eventually(() => receiver.spans).toHaveLength(8);
  expect(pending()).toEqual([]);
  expect(new Set(receiver.spans.map(({ resource }) => resource.team))).toEqual(new Set(['ended', 'renamed']));
});

test('doctor names a session that waits for an old token, until it is exported', async () => {
  const [{ env, hook, doctor }, { url }] = [setUp(), await startReceiver()];
  const path = write(new Transcript().exchange().text);
  const old = readDestination({ OTEL_EXPORTER_OTLP_HEADERS: 'authorization=old' }, url);
  new PendingSessions(exportStateFolder(env.THINKSPAN_HOME, old)).put({
    path,
    agent: 'claude-code',
    at: 1,
    failure: 'HTTP 401',
  });
  await hook(['install', '--endpoint', url]);
  expect(await doctor()).toMatch(/FAIL Claude Code has 1 session undelivered to another .*session\.jsonl/);
  await thinkspan(['export', path, '--endpoint', url], { env });
  expect(await doctor()).not.toContain('undelivered');
});

test('doctor names a session that answered and saved no transcript, but not one with no prompt', async () => {
  const [{ hook, fire, doctor }, { url }] = [setUp(), await startReceiver()];
  await hook(['install', '--endpoint', url]);
  await fire('SessionEnd', join(scratch(), 'empty.jsonl'));
  await fire('Stop', join(scratch(), 'unsaved.jsonl'));
  await eventually(doctor).toMatch(/could not export 1 recent session .*unsaved\.jsonl/);
});

test('doctor still names a session that 1cea01e noted as lost', async () => {
  const [{ env, hook, doctor }, { url }] = [setUp(), await startReceiver()];
  await hook(['install', '--endpoint', url]);
  const note = { path: '/gone.jsonl', agent: 'claude-code', at: Date.now() };
  writeFiles(exportStateFolder(env.THINKSPAN_HOME, readDestination({}, url)), {
    'lost/a.json': JSON.stringify(note),
  });
  expect(await doctor()).toMatch(/could not export 1 recent session .*gone\.jsonl/);
});

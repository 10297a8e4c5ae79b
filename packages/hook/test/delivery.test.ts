// What must arrive, whatever becomes of the backend, the log and Node.js.

import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toolUse } from '../../../examples/scripted-api.js';
import { ROOT, scratch, writeFiles } from '../../../test/support/files.js';
import { DOWN, printedCommand } from '../../../test/support/journal.js';
import { eventually, node, runHook, thinkspan } from '../../../test/support/processes.js';
import { startReceiver } from '../../../test/support/servers.js';
import { Transcript } from '../../../test/support/transcripts.js';

const TOKEN = { OTEL_EXPORTER_OTLP_HEADERS: 'authorization=SECRET' };

async function setUp(options = {}) {
  const [root, receiver] = [scratch(), await startReceiver(options)];
  const env = {
    CLAUDE_CONFIG_DIR: join(root, 'agent'),
    CODEX_HOME: join(root, 'codex'),
    THINKSPAN_HOME: join(root, 'home'),
    OTEL_EXPORTER_OTLP_ENDPOINT: undefined,
  };
  // So that no command falls back on the default port.
  const elsewhere = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1' };
  const command = (args, more) => thinkspan(args, { env: { ...env, ...more } });
  const entry = (event) =>
    JSON.parse(readFileSync(join(root, 'agent/settings.json'), 'utf8')).hooks[event][0].hooks[0];
  const input = (event, path) => JSON.stringify({ hook_event_name: event, transcript_path: path });
  return {
    root,
    env,
    receiver,
    command,
    entry,
    input,
    install: (more, url = receiver.url) => command(['hook', 'install', '--endpoint', url], more),
    doctor: async () => (await command(['doctor'], elsewhere)).stdout.replace(/\s+/g, ' '),
    fire: (event, path = join(root, 'absent.jsonl')) =>
      runHook(entry(event), { env, input: input(event, path) }),
    /** A session of four spans, whose lines are a millisecond apart and end now. */
    session(name, log = new Transcript().exchange()) {
      const start = Date.now() - log.records.length;
      for (const [index, record] of log.records.entries())
        record.timestamp = new Date(start + index).toISOString();
      return join(writeFiles(join(root, 'agent/projects/shop'), { [name]: log.text }), name);
    },
    /** Waits until the first worker has looked for missed logs, after which it reads none. */
    journaled: () =>
      eventually(
        () =>
          JSON.parse(readFileSync(join(root, 'home/hook/v1/claude-code.coverage.json'), 'utf8')).checkedAt,
      ).toBeGreaterThan(0),
    /** Waits until a worker has tried to deliver. */
    async failedOnce() {
      await eventually(() => receiver.requests.some(({ spans }) => spans.length > 0)).toBe(true);
    },
  };
}

test.each(['flush', 'the next session'])('a log that is deleted in an outage arrives by %s', async (way) => {
  const { receiver, install, command, doctor, fire, session, failedOnce } = await setUp();
  await install(TOKEN);
  // The worker gives up at once on a wait this long.
  receiver.intercept = (response) => response.writeHead(503, { 'retry-after': '600' }).end();
  const path = session('a.jsonl');
  await fire('SessionEnd', path);
  await failedOnce();
  rmSync(path);
  expect(await doctor()).toContain("FAIL The hooks' journal has 4 undelivered spans");
  // No app has written a span.
  expect((await command(['audit', '--journal'])).code).toBe(2);

  receiver.intercept = undefined;
  if (way === 'flush')
    expect(await command(['flush'])).toMatchObject({ code: 0, stdout: 'Delivered 4 spans.\n' });
  else await fire('SessionStart');
  await eventually(() => receiver.spans).toHaveLength(4);
  expect(receiver.requests.at(-1).headers.authorization).toBe('SECRET');
  await eventually(doctor).not.toContain('undelivered');
});

test('export sends what waits in the journal, which then does not repeat it', async () => {
  const { receiver, install, command, fire, session, failedOnce } = await setUp({ intercept: DOWN });
  await install();
  const path = session('a.jsonl');
  await fire('SessionEnd', path);
  await failedOnce();
  receiver.intercept = undefined;
  await command(['export', path, '--endpoint', receiver.url]);
  expect((await command(['flush'])).code).toBe(0);
  await command(['export', path, '--endpoint', receiver.url]);
  expect(receiver.spans).toHaveLength(4);
});

test('an export that comes before the hook can deliver does not turn its calls into history', async () => {
  const { receiver, install, command, fire, session, failedOnce } = await setUp({
    intercept: (response) => response.writeHead(503, { 'retry-after': '600' }).end(),
  });
  const pushing = (name) => {
    const call = toolUse('Bash', { command: 'git push' });
    return session(name, new Transcript().prompt().turn([call]).result(call).exchange());
  };
  const history = pushing('history.jsonl');
  await install();
  const late = pushing('late.jsonl');
  await fire('SessionEnd', late);
  await failedOnce();
  receiver.intercept = undefined;
  for (const args of [[late], [history], [late, '--resend']])
    await command(['export', ...args, '--endpoint', receiver.url]);
  const pushes = receiver.spans.filter(({ attributes }) => attributes['thinkspan.tool.effect'] === 'publish');
  expect(pushes.map(({ attributes }) => attributes['thinkspan.backfill'])).toEqual([undefined, true, true]);
});

test("the plugin records content where it is asked to, and not of another project's session that was left over", async () => {
  const { root, env, receiver, command, input, session } = await setUp();
  await command(['hook', 'plugin', join(root, 'plugin')]);
  const fire = (event, path, more) =>
    node([join(root, 'plugin/scripts/thinkspan-hook.cjs')], {
      env: { ...env, THINKSPAN_ENDPOINT: receiver.url, ...more },
      input: input(event, path),
    });
  const saying = (words) => new Transcript().prompt(words).turn([{ type: 'text', text: words }]);
  // Its agent is gone, and its log comes only after its own worker has looked.
  const { pid } = spawnSync(process.execPath, ['--version']);
  await fire('Stop', join(root, 'agent/projects/shop/private.jsonl'), { CLAUDE_PID: String(pid) });
  await eventually(() =>
    command(['doctor'], { THINKSPAN_ENDPOINT: receiver.url }).then(({ stdout }) => stdout),
  ).toContain('could not export');
  session('private.jsonl', saying('PRIVATE'));
  await fire('SessionEnd', session('open.jsonl', saying('OPEN')), { THINKSPAN_RECORD: 'content' });
  await eventually(() => receiver.spans).toHaveLength(4);
  expect(JSON.stringify(receiver.spans)).toContain('OPEN');
  expect(JSON.stringify(receiver.spans)).not.toContain('PRIVATE');
});

test("flush sends the plugin's spans with the plugin's headers", async () => {
  const { root, env, receiver, command, input, session, failedOnce } = await setUp({
    intercept: (response) => response.writeHead(503, { 'retry-after': '600' }).end(),
  });
  await command(['hook', 'plugin', join(root, 'plugin')]);
  await node([join(root, 'plugin/scripts/thinkspan-hook.cjs')], {
    env: { ...env, THINKSPAN_ENDPOINT: receiver.url, THINKSPAN_HEADERS: 'authorization=SECRET' },
    input: input('SessionEnd', session('a.jsonl')),
  });
  await failedOnce();
  receiver.intercept = undefined;
  expect((await command(['flush'])).code).toBe(0);
  expect([receiver.spans.length, receiver.requests.at(-1).headers.authorization]).toEqual([4, 'SECRET']);
});

test('spans for an old token wait until they are adopted, by the command that flush prints', async () => {
  const { receiver, install, command, fire, session, failedOnce } = await setUp({
    intercept: (response, { headers }) => headers.authorization !== 'NEW' && response.writeHead(401).end(),
  });
  await install(TOKEN);
  await fire('SessionEnd', session('a.jsonl'));
  await failedOnce();
  await install({ OTEL_EXPORTER_OTLP_HEADERS: 'authorization=NEW' });
  const { code, stderr } = await command(['flush']);
  expect([code, receiver.spans]).toEqual([1, []]);
  expect((await command(printedCommand(stderr))).code).toBe(0);
  expect(receiver.spans).toHaveLength(4);
});

test('installing again keeps what is stored, but no token follows a new endpoint', async () => {
  const [{ receiver, install, command }, other] = [await setUp(), await startReceiver()];
  const capture = 'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT';
  await install({ ...TOKEN, OTEL_RESOURCE_ATTRIBUTES: 'team=a', [capture]: 'true' });
  const { stdout } = await command(['hook', 'install']);
  for (const words of [receiver.url, 'authorization=***', 'team=a', `${capture}=true`])
    expect(stdout).toContain(words);
  expect(stdout).not.toContain('SECRET');
  expect(receiver.requests.map(({ headers }) => headers.authorization)).toEqual(['SECRET', 'SECRET']);

  const moved = await install({ [capture]: '' }, other.url);
  expect(moved.stderr).toContain('OTEL_EXPORTER_OTLP_HEADERS was dropped');
  expect(moved.stdout).toContain('team=a');
  expect(moved.stdout).not.toContain(capture);
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test('a session that ran while Node.js was gone is sent by the next, and one from before the hook is not', async () => {
  const { receiver, install, doctor, entry, fire, session } = await setUp();
  const link = join(scratch(), 'node');
  symlinkSync(process.execPath, link);
  session('before.jsonl');
  await install({ PATH: join(link, '..') });
  expect(entry('Stop').command).toBe(link);
  rmSync(link);
  session('unhooked.jsonl');
  await install();
  expect(await doctor()).toMatch(/FAIL Claude Code has 1 recent session that no hook exported/);

  await fire('SessionStart');
  await eventually(() => receiver.spans).toHaveLength(4);
  expect(await doctor()).not.toContain('no hook exported');
  expect(receiver.spans).toHaveLength(4);
});

test('doctor reports a journal that was damaged on the disk, and its advice recovers the spans', async () => {
  const { root, receiver, install, command, doctor, fire, session, failedOnce, journaled } = await setUp();
  await install();
  receiver.intercept = (response) => response.writeHead(503, { 'retry-after': '600' }).end();
  const log = session('damaged.jsonl');
  await fire('SessionEnd', log);
  await failedOnce();
  const journal = join(root, 'home/hook/journal/v1');
  const segments = () => readdirSync(journal, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
  await journaled();
  for (const path of segments().map((name) => join(journal, name)))
    writeFileSync(path, readFileSync(path).fill(0));
  receiver.intercept = undefined;
  await eventually(
    async () => (await command(['flush']), segments().filter((name) => !name.includes('delivered'))),
  ).toEqual([]);
  expect(await doctor()).toMatch(/Damage to the journal.*thinkspan export PATH/);
  await command(['export', log, '--endpoint', receiver.url]);
  expect(receiver.spans).toHaveLength(4);
});

test('doctor notices a session that was resumed without the hook', async () => {
  const { receiver, install, doctor, fire, session, journaled } = await setUp();
  await install();
  const log = new Transcript().exchange();
  await fire('SessionEnd', session('resumed.jsonl', log));
  await eventually(() => receiver.spans).toHaveLength(4);
  await journaled();
  expect(await doctor()).not.toContain('no hook exported');
  session('resumed.jsonl', log.exchange());
  expect(await doctor()).toContain('FAIL Claude Code has 1 recent session that no hook exported in full');
});

test('install says that the endpoint answers 503, and uninstall that another agent is still hooked', async () => {
  const { receiver, command } = await setUp({ intercept: (response) => response.writeHead(503).end() });
  const install = (agent) => command(['hook', 'install', '--agent', agent, '--endpoint', receiver.url]);
  expect((await install('claude-code')).stderr).toContain('does not take spans now: HTTP 503');
  await install('codex');
  expect((await command(['hook', 'uninstall'])).stdout).toContain('thinkspan hook uninstall --agent codex');
});

test('a home that 1cea01e wrote, with an undelivered session and an installed hook, still delivers', async () => {
  const { root, receiver, command, fire } = await setUp({ port: 43181 });
  cpSync(join(ROOT, 'test/fixtures/hooked-0.2'), root, { recursive: true });
  const places = { '@ROOT@': root, '@NODE@': process.execPath, '@PACKAGE@': ROOT };
  const placed = (path) =>
    readFileSync(path, 'utf8').replace(/@[A-Z]+@/g, (name) => JSON.stringify(places[name]).slice(1, -1));
  writeFileSync(join(root, 'agent/settings.json'), placed(join(root, 'agent/settings.json')));
  // A note is named after the path of its log.
  const notes = join(root, 'home/export/v1', readdirSync(join(root, 'home/export/v1'))[0], 'pending');
  const note = placed(join(notes, 'note.json'));
  rmSync(join(notes, 'note.json'));
  writeFileSync(join(notes, `${hash('sha256', JSON.parse(note).path).slice(0, 16)}.json`), note);

  await fire('SessionStart');
  await eventually(() => receiver.spans.map(({ resource }) => resource.team)).toEqual(Array(4).fill('shop'));
  expect(receiver.requests[0].headers.authorization).toBe('dummy');
  expect(readdirSync(notes)).toEqual([]);
  // The span of an app, which waits in the same home.
  const app = {
    OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
    OTEL_EXPORTER_OTLP_HEADERS: 'authorization=dummy',
  };
  expect(await command(['flush'], app)).toMatchObject({ code: 0, stdout: 'Delivered 1 span.\n' });
});

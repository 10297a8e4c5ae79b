import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch, writeFiles } from '../../../test/support/files.js';
import {
  CREDENTIAL,
  hasSqlite,
  openDatabase,
  Session,
  thought,
  WITH_SQLITE,
  words,
} from '../../../test/support/opencode-log.js';
import { CLI, eventually, run, start, thinkspan } from '../../../test/support/processes.js';
import { startReceiver } from '../../../test/support/servers.js';
import { Transcript } from '../../../test/support/transcripts.js';

const DATABASE = '.local/share/opencode/opencode.db';
const exchange = (log = new Session(2)) =>
  log
    .prompt()
    .reply([thought('Why.'), words()])
    .idle();

function setUp(files = {}, more = {}) {
  const home = writeFiles(scratch(), files);
  const path = join(home, DATABASE);
  mkdirSync(dirname(path), { recursive: true });
  const env = {
    HOME: home,
    USERPROFILE: home,
    CLAUDE_CONFIG_DIR: undefined,
    THINKSPAN_HOME: scratch(),
    ...more,
  };
  const options = { env, cwd: home };
  return { home, path, options, command: (...args) => thinkspan(args, options) };
}

const withoutSqlite = () =>
  setUp(
    { [DATABASE]: 'SQLite format 3', '.claude/projects/shop/a.jsonl': new Transcript().exchange().text },
    hasSqlite ? { NODE_OPTIONS: '--no-experimental-sqlite' } : {},
  );

test('a Node.js without SQLite says which version is needed, and reads the other agents', async () => {
  const { command } = withoutSqlite();
  const { stdout, stderr } = await command('audit', '--agent', 'all', '--format', 'json');
  expect(JSON.parse(stdout)).toMatchObject({ turns: 2, skippedFiles: 1 });
  expect(stderr.match(/Node\.js 22\.13 or later/g)).toHaveLength(1);
  const doctor = await command('doctor');
  expect(doctor.stdout).toMatch(/not\s+checked[^]*Node\.js\s+22\.13/);
  expect(doctor.stdout).not.toMatch(/no turns[^.]*\.local/);
});

test.each(['audit', 'export --follow --out -', 'hook install --guard deny'])(
  'a Node.js without SQLite refuses %s for opencode alone',
  async (words) => {
    const { home, command } = withoutSqlite();
    expect(await command(...words.split(' '), '--agent', 'opencode')).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('Node.js 22.13 or later'),
    });
    expect(existsSync(join(home, '.config'))).toBe(false);
  },
);

test("a Node.js without SQLite installs the other agents' hooks, and says which it left", async () => {
  const [{ home, command }, { url }] = [withoutSqlite(), await startReceiver()];
  expect(await command('hook', 'install', '--agent', 'all', '--endpoint', url)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('the hook for opencode was not installed'),
  });
  expect(['.pi', '.config'].filter((name) => existsSync(join(home, name)))).toEqual(['.pi']);
});

describe.skipIf(!hasSqlite)(WITH_SQLITE, () => {
  test('a bag has the spans and never the database, and verify says that no digest covers it', async () => {
    const { home, path, command } = setUp();
    openDatabase(exchange().writes, path);
    await run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(home, 'key')]);
    writeFiles(home, { signers: `me ${readFileSync(join(home, 'key.pub'), 'utf8')}` });

    const sealed = await command(
      'seal',
      '--agent',
      'opencode',
      '--with-logs',
      '--key',
      'key',
      '--out',
      'bag',
    );
    expect(sealed).toMatchObject({ code: 0, stderr: expect.stringMatching(/no bag holds[^]*Sealed 1 turn/) });
    const held = readdirSync(join(home, 'bag'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
    expect(held.join()).not.toMatch(new RegExp(`${CREDENTIAL}|SQLite format`));

    expect(await command('verify', 'bag', '--signers', 'signers')).toMatchObject({ code: 0 });
    const checked = await command('verify', 'bag', '--signers', 'signers', '--logs', path);
    expect(checked.stderr).toContain('no digest covers');
    expect(checked.code).not.toBe(0);
  });

  test('a session can be named, as doctor names it', async () => {
    const [{ path, command }, first] = [setUp(), exchange()];
    openDatabase(exchange(new Session(2, { shared: first.shared })).writes, path);
    const { stdout } = await command('audit', join(path, first.id), '--format', 'json');
    expect(JSON.parse(stdout)).toMatchObject({ sessions: 1, turns: 1 });
  });

  test.each([true, false])(
    '--follow sees each run of the agent, whose write-ahead log comes and goes (there at first: %s)',
    async (isThere) => {
      const { path, options } = setUp({ '.claude/projects/shop/a.jsonl': new Transcript().exchange().text });
      const [receiver, log] = [await startReceiver(), new Session(2)];
      let database = isThere ? openDatabase([], path) : undefined;
      const flags = ['--agent', 'all', '--follow', '--endpoint', receiver.url];
      const { output } = start(process.execPath, [CLI, 'export', ...flags], options);
      await eventually(() => output.stderr).toContain('Following');
      let total = 4;
      for (let runs = 0; runs < 2; runs++) {
        database ??= openDatabase([], path);
        // The first prompts can be found by the second look that the database itself gets.
        for (let prompts = 0; prompts < 3; prompts++) {
          database.apply(exchange(log).writes.splice(0));
          await eventually(() => receiver.spans).toHaveLength((total += 2));
        }
        database.close();
        database = undefined;
      }
    },
  );
});

import { hash } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Rollout } from '../../../test/support/codex-log.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { Chat } from '../../../test/support/gemini-log.js';
import { CLI, eventually, runHook, start, thinkspan } from '../../../test/support/processes.js';
import { ofOperation, spansOfLines, startReceiver } from '../../../test/support/servers.js';
import { LONG_AGO, toLines, Transcript } from '../../../test/support/transcripts.js';

const DAY = 86_400_000;
const NOTICE =
  /There are logs of Codex and Gemini CLI too, which are left out\. To include them, add --agent all\./;

function pathOf(log) {
  if (log instanceof Transcript) return `.claude/projects/shop/${log.id}.jsonl`;
  return join(log instanceof Rollout ? '.codex' : '.gemini', log.path);
}

/** A home with these logs, each in its agent's default folder. */
function setUp(
  logs = [new Transcript().exchange(), new Rollout().exchange(), new Chat().exchange()],
  more = {},
) {
  const home = writeFiles(scratch(), Object.fromEntries(logs.map((log) => [pathOf(log), log.text])));
  const env = {
    HOME: home,
    USERPROFILE: home,
    CLAUDE_CONFIG_DIR: undefined,
    THINKSPAN_HOME: join(home, 'thinkspan'),
    ...more,
  };
  const command = (...args) => thinkspan(args, { env, cwd: home });
  return {
    home,
    command,
    audit: async (...args) => JSON.parse((await command('audit', '--format', 'json', ...args)).stdout),
    doctor: async (agent) => (await command('doctor', '--agent', agent)).stdout.replaceAll(/\s+/g, ' '),
  };
}

/** Does the user's part. The stack tests check this digest against the real Codex. */
function trustAll(home) {
  const path = join(home, '.codex/hooks.json');
  const { command } = JSON.parse(readFileSync(path, 'utf8')).hooks.Stop[0].hooks[0];
  for (const [event, timeout] of Object.entries({ stop: 600, session_end: 1 })) {
    const digest = hash(
      'sha256',
      JSON.stringify({ event_name: event, hooks: [{ async: false, command, timeout, type: 'command' }] }),
    );
    appendFileSync(
      join(home, '.codex/config.toml'),
      `[hooks.state.'${path}:${event}:0:0']\ntrusted_hash = "sha256:${digest}"\n`,
    );
  }
}

const agentsOf = ({ byAgent }) => byAgent.map(({ name }) => name).sort();

describe('--agent', () => {
  test.each([
    [[], ['claude-code']],
    [['--agent', 'codex'], ['codex']],
    [['--agent', 'gemini-cli'], ['gemini-cli']],
    [
      ['--agent', 'all'],
      ['claude-code', 'codex', 'gemini-cli'],
    ],
  ])('audit and export with %j read the logs of %j', async (flags, agents) => {
    const { audit, command } = setUp();
    const findings = await audit(...flags);
    expect([agentsOf(findings), findings.turns]).toEqual([agents, agents.length * 2]);
    const spans = spansOfLines((await command('export', '--out', '-', ...flags)).stdout);
    expect(spans.map(({ resource }) => resource['service.name']).sort()).toEqual(
      agents.flatMap((agent) => Array(4).fill(agent)),
    );
  });

  test('CODEX_HOME and GEMINI_CLI_HOME move the folders', async () => {
    const { home } = setUp();
    const { audit } = setUp([], { CODEX_HOME: join(home, '.codex'), GEMINI_CLI_HOME: home });
    expect(agentsOf(await audit('--agent', 'all'))).toEqual(['codex', 'gemini-cli']);
  });

  test('a path needs none, whatever the names in it', async () => {
    const folder = writeFiles(scratch(), {
      'a.jsonl': new Rollout().exchange().text,
      'b.json': new Chat().exchange().document,
    });
    expect(agentsOf(await setUp([]).audit(folder))).toEqual(['codex', 'gemini-cli']);
  });

  test.each([
    ['codex', /Found no logs of Codex: .*sessions does not exist/],
    ['cursor', /claude-code, codex, .*, all/],
  ])('%s, with no logs, is a usage error', async (agent, words) => {
    expect(await setUp([]).command('audit', '--agent', agent)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(words),
    });
  });

  test.each([[['audit']], [['export', '--out', '-']]])(
    "without it, %j tells of other agents' logs in one line",
    async (args) => {
      const { command } = setUp();
      const { stdout, stderr } = await command(...args);
      expect(stderr.split('\n').filter((line) => NOTICE.test(line))).toHaveLength(1);
      expect(stdout).not.toContain('--agent all');
      expect((await command(...args, '--agent', 'claude-code')).stderr).not.toContain('--agent all');
      expect((await setUp([new Transcript().exchange()]).command(...args)).stderr).not.toContain(
        '--agent all',
      );
    },
  );
});

describe('the report', () => {
  test('compares versions only within one agent', async () => {
    const tenTurns = (log, summary) => Array.from({ length: 10 }, () => log.exchange(summary)).at(-1);
    const claude = new Transcript({ start: LONG_AGO + 2 * DAY }).answers(10, { summary: 'Hm.' });
    const hidden = tenTurns(new Rollout({ version: '0.140.0', start: LONG_AGO + DAY }));
    expect((await setUp([claude, hidden]).audit('--agent', 'all')).changes).toEqual([]);

    const { audit, command } = setUp([claude, hidden, tenTurns(new Rollout({ version: '0.104.0' }), 'Hm.')]);
    expect((await audit('--agent', 'all')).changes).toMatchObject([
      { agent: 'codex', by: 'clientVersion', at: '0.140.0' },
    ]);
    expect((await command('audit', '--agent', 'all')).stdout).toContain(
      'In codex, summaries stop at version 0.140.0',
    );
  });

  test.each([
    ['codex', 'unrecorded', 'model_reasoning_summary = "detailed"'],
    ['gemini-cli', 'not_returned', 'No setting helps.'],
  ])('gives %s its own remedy', async (agent, cause, words) => {
    expect((await setUp().audit('--agent', agent)).causes).toMatchObject([
      { cause, remedy: expect.stringContaining(words) },
    ]);
  });
});

describe.each([
  ['codex', '.codex/hooks.json', 'Stop', Rollout],
  ['gemini-cli', '.gemini/settings.json', 'AfterAgent', Chat],
])('the hook for %s', (agent, settings, answerEvent, Log) => {
  test("is added to that agent's settings alone, and taken out again", async () => {
    const { home, command } = setUp([]);
    const theirs = { hooks: { SessionEnd: [{ hooks: [{ type: 'command', command: 'true' }] }] } };
    writeFiles(home, { [settings]: JSON.stringify(theirs) });
    const read = () => JSON.parse(readFileSync(join(home, settings), 'utf8'));
    expect(await command('hook', 'install', '--agent', agent)).toMatchObject({ code: 0 });
    expect(read().hooks).toMatchObject({ [answerEvent]: { length: 1 }, SessionEnd: { length: 2 } });
    // Codex keeps its trust in config.toml, and that is the user's to give.
    expect(['.claude', '.codex/config.toml'].filter((name) => existsSync(join(home, name)))).toEqual([]);
    await command('hook', 'uninstall', '--agent', agent);
    expect(read()).toEqual(theirs);
  });

  test('exports a running session past a broken line, which doctor then shows', async () => {
    const [log, receiver] = [new Log({ start: Date.now() - 60_000 }).exchange(), await startReceiver()];
    const { home, command, doctor } = setUp([log]);
    const file = join(home, pathOf(log));
    appendFileSync(file, '{"broken\n');
    await command('hook', 'install', '--agent', agent, '--endpoint', receiver.url);
    const [{ hooks }] = JSON.parse(readFileSync(join(home, settings), 'utf8')).hooks[answerEvent];
    const input = JSON.stringify({ hook_event_name: answerEvent, transcript_path: file });
    // With `|| true`, any program would pass.
    const bare = hooks[0].command.replace(/ \|\| true$/, '');
    expect(await runHook({ ...hooks[0], command: bare }, { input })).toMatchObject({
      code: 0,
      stdout: '',
      stderr: '',
    });
    await eventually(() => receiver.spans).toHaveLength(4);

    if (agent === 'codex') trustAll(home);
    expect(await doctor(agent)).toContain('Some lines or files could not be read');
  });
});

describe('doctor', () => {
  test.each([
    ['', 'note Codex does not ask for summaries.'],
    ['model_reasoning_summary = "none"', 'note Codex does not ask for summaries.'],
    [
      'model_reasoning_summary = "detailed"',
      'ok Codex asks for summaries. Current models may still give nothing',
    ],
    ['key = "SECRET', 'cannot be read'],
  ])("reads %j in Codex's settings", async (config, words) => {
    const { home, doctor } = setUp();
    writeFiles(home, { '.codex/config.toml': config });
    const said = await doctor('codex');
    expect(said).toContain(words);
    expect(said).not.toMatch(/SECRET|Claude|Gemini/);
  });

  test.each([
    ['codex', {}, 'Codex skips it until you trust it'],
    ['codex', { '.codex/config.toml': 'features.hooks = false' }, 'hooks are turned off'],
    ['gemini-cli', { '.gemini/settings.json': '{"hooksConfig":{"enabled":false}}' }, 'it is turned off'],
  ])('and install do not call a hook that %s will skip ok, given %j', async (agent, files, words) => {
    const { home, command, doctor } = setUp([]);
    writeFiles(home, files);
    const { stdout } = await command('hook', 'install', '--agent', agent);
    expect(stdout).toContain(`It does not run yet: ${words}`);
    expect(stdout).not.toContain('are exported');
    expect(await doctor(agent)).toMatch(new RegExp(`FAIL The hook for [\\w ]+ is installed, but ${words}`));
  });
});

describe.each([
  ['Claude Code', Transcript],
  ['Codex', Rollout],
  ['Gemini CLI', Chat],
])('--follow, with a running session of %s', (_title, Log) => {
  async function follow(cut = (text) => text) {
    const log = new Log({ start: Date.now() - 120_000 }).exchange().exchange();
    const [folder, receiver] = [
      writeFiles(scratch(), { 'a/log.jsonl': cut(log.text) }),
      await startReceiver(),
    ];
    const { child, output, done } = start(
      process.execPath,
      [CLI, 'export', folder, '--follow', '--endpoint', receiver.url],
      {
        env: { THINKSPAN_HOME: scratch() },
      },
    );
    await eventually(() => output.stderr).toContain('Following');
    const expectTurns = (count) => eventually(() => ofOperation(receiver.spans, 'chat')).toHaveLength(count);
    return {
      log,
      folder,
      file: join(folder, 'a/log.jsonl'),
      expectTurns,
      /** Waits for this many turns, and checks that no span came twice and that nothing was warned of. */
      async stopAt(count) {
        await expectTurns(count);
        child.kill('SIGINT');
        expect(await done).toMatchObject({
          code: 0,
          stderr: expect.stringMatching(/^Following .*\n(.*no digest of the log.*\n)?Exported .*\n$/),
        });
        expect(new Set(receiver.spans.map(({ spanId }) => spanId)).size).toBe(receiver.spans.length);
      },
    };
  }

  test('sends the new turns of a file that is rewritten shorter', async () => {
    const { log, file, expectTurns, stopAt } = await follow();
    await expectTurns(4);
    log.records.splice(Log === Transcript ? 0 : 1);
    writeFileSync(file, log.exchange().text);
    await stopAt(6);
  });

  test('goes on in a file that is moved', async () => {
    const { log, folder, file, expectTurns, stopAt } = await follow();
    await expectTurns(4);
    const [moved, count] = [join(folder, 'log.jsonl'), log.records.length];
    renameSync(file, moved);
    appendFileSync(moved, toLines(log.exchange().records.slice(count)));
    await stopAt(6);
  });

  test('goes on with others after a file is deleted', async () => {
    const { log, folder, file, expectTurns, stopAt } = await follow();
    // A change makes the reader look at the file once more.
    writeFileSync(file, log.exchange().text);
    await expectTurns(6);
    rmSync(file);
    writeFiles(folder, { 'other.jsonl': new Log().exchange().text });
    await stopAt(8);
  });

  test('reads a file whose first line was half written at the start', async () => {
    const { log, file, stopAt } = await follow((text) => text.slice(0, 20));
    appendFileSync(file, log.text.slice(20));
    await stopAt(4);
  });
});

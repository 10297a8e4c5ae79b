import { expect, test } from 'vitest';
import { CLAUDE, claudeEnvironment, sessionScript } from '../support/claude-code.js';
import { scratch } from '../support/files.js';
import { PYTHON } from '../support/peers.js';
import { CLI, eventually, start, thinkspan } from '../support/processes.js';
import { startApi } from '../support/servers.js';
import { summaryIfAsked } from '../support/vendors.js';

const TWO_VENDORS = `
import anthropic, openai
ask = [{"role": "user", "content": "Hi."}]
print(anthropic.Anthropic().messages.create(model="claude-opus-5-6", max_tokens=99, messages=ask).content[-1].text)
print(openai.OpenAI().responses.create(model="gpt-5", input="Hi.").output_text)`;

/** Runs a command without the switch and with it. */
async function beforeAndAfter(command, newEnvironment) {
  const results = [];
  for (const flags of [[], ['--summaries', 'always']]) {
    const env = { OTEL_TRACES_EXPORTER: 'none', ...(await newEnvironment()) };
    results.push(await thinkspan(['run', ...flags, '--', ...command], { env, cwd: env.HOME }));
  }
  return results;
}

const fromNoneToAll = (stdout) =>
  ['0%', '100%'].map((coverage) => ({
    code: 0,
    signal: null,
    stdout,
    stderr: expect.stringMatching(`^thinkspan: recorded .* coverage is ${coverage}.*\n$`),
  }));

test("the switch takes a Python script with two vendors from 0% to 100%, past a company's proxy", async () => {
  const [anthropic, openai] = [await startApi(summaryIfAsked), await startApi(summaryIfAsked)];
  const results = await beforeAndAfter([PYTHON, '-c', TWO_VENDORS], () => ({
    HOME: scratch(),
    ANTHROPIC_BASE_URL: `${anthropic.url}/v1`,
    OPENAI_BASE_URL: `${openai.url}/v1`,
    ...{ http_proxy: 'http://127.0.0.1:1', https_proxy: 'http://127.0.0.1:1', no_proxy: '', NO_PROXY: '' },
  }));
  expect(results).toEqual(fromNoneToAll('Done.\nDone.\n'));
  expect(results[1].stderr).toContain('Of 2 that reasoned');
});

test('the switch takes claude -p from 0% to 100%', async () => {
  const command = [CLAUDE, '-p', 'Begin.', '--allowedTools', 'Bash,Agent'];
  expect(await beforeAndAfter(command, () => claudeEnvironment(sessionScript()))).toEqual(
    fromNoneToAll(expect.stringMatching(/^(Done with hello\.\s+)+$/)),
  );
});

test("Claude Code's installed hook is named as a second record", async () => {
  const env = await claudeEnvironment(sessionScript());
  await thinkspan(['hook', 'install'], { env });
  const { stderr } = await thinkspan(['run', '--', CLAUDE, '-p', 'Begin.', '--allowedTools', 'Bash,Agent'], {
    env: { ...env, OTEL_TRACES_EXPORTER: 'none' },
    cwd: env.HOME,
  });
  expect(stderr).toContain("the agent's hook also exports this session");
});

test('in a terminal, the program has it, and gets one Ctrl-C once', async () => {
  const PROGRAM = `let count = 0;
    process.on('SIGINT', () => { count++; setTimeout(() => process.exit(40 + count), 1000); });
    setTimeout(() => {}, 60_000);
    console.log('terminal: ' + process.stdin.isTTY);`;
  const running = start('script', ['-qec', 'exec "$NODE" "$CLI" run -- "$NODE" -e "$PROGRAM"', '/dev/null'], {
    env: { NODE: process.execPath, CLI, PROGRAM, SHELL: '/bin/sh' },
    cwd: scratch(),
    input: null,
  });
  await eventually(() => running.output.stdout).toContain('terminal: true');
  running.child.stdin.write('\x03');
  expect(await running.done).toMatchObject({
    code: 41,
    stdout: expect.stringContaining('saw no model call'),
  });
});

import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startJaeger, url } from '../../scripts/stack/servers.js';
import { codex, codexEnvironment, codexHooks, gemini, geminiEnvironment, trust } from '../support/agents.js';
import { scratch } from '../support/files.js';
import { eventually, thinkspan } from '../support/processes.js';
import { spansOfLines } from '../support/servers.js';
import { describeSpan, forThisTest, freePorts, jaegerSpans } from '../support/stack.js';

const ANSWERED = { code: 0, stdout: expect.stringContaining('Done with hello.') };

async function setUp(agent, env) {
  const ports = await freePorts();
  await forThisTest(startJaeger(ports, scratch()));
  // The agent is not given the endpoint, so its hook must use the one that was stored.
  const options = { env: { ...env, OTEL_EXPORTER_OTLP_ENDPOINT: url(ports.jaegerOtlpHttp) }, cwd: env.HOME };
  const command = async (...args) => {
    const result = await thinkspan([...args, '--agent', agent], options);
    return { ...result, said: result.stdout.replaceAll(/\s+/g, ' ') };
  };
  return {
    command,
    flush: () => thinkspan(['flush'], options),
    install: () => command('hook', 'install'),
    /** The state that a hook's worker leaves. */
    state: (pattern) =>
      readdirSync(env.THINKSPAN_HOME, { recursive: true }).filter((name) => pattern.test(name)),
    /** Waits until Jaeger has the log's spans once each, in this shape. */
    async expectInJaeger(paths) {
      const logged = async () => spansOfLines((await command('export', '--out', '-')).stdout);
      const [{ traceId }] = await logged();
      await eventually(async () => pathsOf(await jaegerSpans(ports, traceId))).toEqual(paths.toSorted());
      const spans = await jaegerSpans(ports, traceId);
      expect(spans.map(({ spanID }) => spanID)).toEqual(
        expect.arrayContaining((await logged()).map(({ spanId }) => spanId)),
      );
      expect(new Set(spans.map(({ attributes }) => attributes['thinkspan.source']))).toEqual(
        new Set([agent]),
      );
    },
  };
}

function pathsOf(spans) {
  const pathOf = (span) =>
    span
      ? `${pathOf(spans.find(({ spanID }) => spanID === span.references[0]?.spanID))}/${[describeSpan(span), span.attributes['thinkspan.tool.outcome']].filter(Boolean).join(' ')}`
      : '';
  return spans.map(pathOf).sort();
}

test('Codex runs no hook until the user trusts it, and install and doctor say so', async () => {
  const env = await codexEnvironment();
  const { command, install, flush, state } = await setUp('codex', env);
  const expectUntrusted = async () => {
    expect((await install()).said).toContain('It does not run yet: Codex skips it until you trust it.');
    expect(await command('doctor')).toMatchObject({
      code: 1,
      said: expect.stringContaining('FAIL The hook for Codex is installed, but Codex skips it'),
    });
  };
  await expectUntrusted();
  expect(await codex(env, 'Begin.')).toMatchObject(ANSWERED);
  const hooks = await codexHooks(env);
  expect(hooks.map(({ trustStatus }) => trustStatus)).toEqual(['untrusted', 'untrusted']);

  trust(env, hooks[0]);
  await expectUntrusted();
  expect(state(/pending/)).toEqual([]);

  trust(env, hooks[1]);
  expect((await codexHooks(env)).map(({ trustStatus }) => trustStatus)).toEqual(['trusted', 'trusted']);
  expect((await install()).said).toContain('New Codex sessions are exported');
  expect((await command('doctor')).said).toContain('FAIL Codex has 1 recent session that no hook exported');
  expect(await flush()).toMatchObject({ code: 0 });
  expect(await command('doctor')).toMatchObject({
    code: 0,
    said: expect.stringContaining('ok The hook for Codex is installed.'),
  });
});

test.each([
  // Codex gives a subagent its model's default, "none", as a setting.
  ['', 'encrypted model_default', 'encrypted display_omitted'],
  ['model_reasoning_summary = "detailed"', 'summarized', 'summarized'],
])(
  'the real Codex, with a trusted hook and the setting %j, shows whole in Jaeger',
  async (setting, marks, subagentMarks) => {
    const env = await codexEnvironment(setting);
    const { install, expectInJaeger, state } = await setUp('codex', env);
    await install();
    for (const hook of await codexHooks(env)) trust(env, hook);
    expect(await codex(env, 'Begin.')).toMatchObject(ANSWERED);

    const subagent = `/invoke_agent/spawn_agent ${marks} ok/invoke_agent`;
    await expectInJaeger([
      '/invoke_agent',
      ...['exec', 'spawn_agent', 'wait_agent'].flatMap((tool) => [
        `/invoke_agent/chat ${marks}`,
        `/invoke_agent/${tool} ${marks} ok`,
      ]),
      `/invoke_agent/exec ${marks} ok/exec_command ${marks} ok`,
      '/invoke_agent/chat none',
      subagent,
      `${subagent}/chat ${subagentMarks}`,
    ]);
    // Only the hook at the session's end clears this.
    await eventually(() => state(/pending.+/)).toEqual([]);
  },
);

test('the real Gemini CLI, with the hook, shows whole in Jaeger', async () => {
  const env = await geminiEnvironment();
  const { command, install, expectInJaeger, state } = await setUp('gemini-cli', env);
  expect((await install()).said).toContain('New Gemini CLI sessions are exported');
  expect(await gemini(env, 'Begin.')).toMatchObject(ANSWERED);

  const subagent = '/invoke_agent/invoke_agent summarized ok/invoke_agent';
  await expectInJaeger([
    '/invoke_agent',
    '/invoke_agent/chat withheld not_returned',
    '/invoke_agent/run_shell_command withheld not_returned ok',
    '/invoke_agent/chat summarized',
    '/invoke_agent/invoke_agent summarized ok',
    '/invoke_agent/chat none',
    subagent,
    `${subagent}/chat withheld not_returned`,
    `${subagent}/complete_task withheld not_returned ok`,
  ]);
  await eventually(() => state(/pending.+/)).toEqual([]);
  expect(await command('doctor')).toMatchObject({
    code: 0,
    said: expect.stringContaining('ok The hook for Gemini CLI is installed.'),
  });
});

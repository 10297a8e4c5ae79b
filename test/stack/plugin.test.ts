import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { message, text, thinking, toolUse } from '../../examples/scripted-api.js';
import { startJaeger, url } from '../../scripts/stack/servers.js';
import { CLAUDE, claudeEnvironment } from '../support/claude-code.js';
import { scratch, writeFiles } from '../support/files.js';
import { eventually, run, start, thinkspan } from '../support/processes.js';
import { forThisTest, freePorts } from '../support/stack.js';

test("the plugin alone gets a tool's span and team into Jaeger while the prompt runs, and the rest after a kill", async () => {
  const ports = await freePorts();
  await forThisTest(startJaeger(ports, scratch()));
  const replies = [message([thinking(), toolUse('Bash', { command: 'echo hi' })])];
  // The second response never comes.
  const env = await claudeEnvironment((request) =>
    request.tools?.length ? replies.shift() : message([text('A title')]),
  );
  const [written, plugin] = [join(scratch(), 'plugin'), join(scratch(), 'our plugins')];
  await thinkspan(['hook', 'plugin', written]);
  renameSync(written, plugin);
  expect(await run(CLAUDE, ['plugin', 'validate', plugin], { env })).toMatchObject({ code: 0 });

  const settings = {
    env: { THINKSPAN_ENDPOINT: url(ports.jaegerOtlpHttp), THINKSPAN_RESOURCE_ATTRIBUTES: 'team=payments' },
  };
  writeFiles(env.CLAUDE_CONFIG_DIR, { 'settings.json': JSON.stringify(settings) });
  const { child } = start(CLAUDE, ['-p', 'Begin.', '--allowedTools', 'Bash', '--plugin-dir', plugin], {
    env,
    cwd: env.HOME,
  });
  const inJaeger = async () => {
    const { data } = await (await fetch(`${url(ports.jaegerUi)}/api/traces?service=claude-code`)).json();
    return (data ?? []).flatMap(({ spans, processes }) =>
      spans.map(
        (span) =>
          `${span.operationName} ${processes[span.processID].tags.find(({ key }) => key === 'team')?.value}`,
      ),
    );
  };
  await eventually(inJaeger).toContain('execute_tool Bash payments');
  expect(child.exitCode).toBeNull();

  child.kill('SIGKILL');
  await eventually(inJaeger).toContain('invoke_agent claude-code payments');
  // The worker's claim goes when it does.
  await eventually(() =>
    readdirSync(env.THINKSPAN_HOME, { recursive: true }).filter((name) => /pending.+/.test(name)),
  ).toEqual([]);
});

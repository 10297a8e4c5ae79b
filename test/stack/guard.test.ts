// The real agents, with the guard installed.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { message, text, thinking, toolUse } from '../../examples/scripted-api.js';
import {
  codex,
  CODEX_CALLS,
  codexEnvironment,
  codexHooks,
  trust,
  gemini,
  geminiEnvironment,
} from '../support/agents.js';
import { claude, claudeEnvironment, interactiveClaude } from '../support/claude-code.js';
import { writeFiles } from '../support/files.js';
import { createApp, eventually, node, thinkspan } from '../support/processes.js';
import { ofOperation, spansOfLines, startReceiver } from '../support/servers.js';

const touch = (name) => toolUse('Bash', { command: `touch ${name}`, description: name });

/** Each agent makes a call with hidden reasoning, one with withheld reasoning, and an explained one. */
function script() {
  const steps = { main: 0, sub: 0 };
  return (request) => {
    if (!request.tools?.length) return message([text('A title')]);
    const role = JSON.stringify(request.messages[0]).includes('SUBTASK') ? 'sub' : 'main';
    const agent = toolUse('Agent', {
      description: 'more',
      prompt: 'SUBTASK',
      subagent_type: 'general-purpose',
    });
    const billed = {
      usage: { input_tokens: 9, output_tokens: 90, output_tokens_details: { thinking_tokens: 50 } },
    };
    return (
      [
        message([thinking(), touch(`${role}-hidden`)]),
        message([touch(`${role}-withheld`)], billed),
        message([thinking('The file is needed.'), touch(`${role}-explained`)]),
        role === 'main' ? message([thinking(), agent]) : undefined,
      ][steps[role]++] ?? message([text('All done.')])
    );
  };
}

async function setUp(mode) {
  const [env, receiver] = await Promise.all([claudeEnvironment(script()), startReceiver()]);
  writeFiles(env.CLAUDE_CONFIG_DIR, { 'settings.json': '{"showThinkingSummaries":true}' });
  if (mode) await thinkspan(['hook', 'install', '--guard', mode, '--endpoint', receiver.url], { env });
  return { env, receiver };
}

const NAMES = ['main', 'sub'].flatMap((role) =>
  ['hidden', 'withheld', 'explained'].map((kind) => `${role}-${kind}`),
);
const made = (env) => NAMES.filter((name) => existsSync(join(env.HOME, name)));

async function expectOnlyExplainedRan(env) {
  await eventually(() => made(env)).toEqual(['main-explained', 'sub-explained']);
  const outcomes = async () =>
    ofOperation(spansOfLines((await thinkspan(['export', '--out', '-'], { env })).stdout), 'execute_tool')
      .filter(({ name }) => name.endsWith('Bash'))
      .map(
        ({ attributes }) =>
          `${attributes['thinkspan.reasoning.visibility']} ${attributes['thinkspan.tool.outcome']}`,
      )
      .sort();
  await eventually(outcomes).toEqual(
    ['encrypted denied', 'summarized ok', 'withheld denied'].flatMap((each) => [each, each]),
  );
}

test.each(['deny', 'ask'])('with -p and --guard %s, only explained commands run', async (mode) => {
  const { env } = await setUp(mode);
  expect(await claude(env, 'Begin.')).toMatchObject({ code: 0 });
  await expectOnlyExplainedRan(env);
});

test('interactively, only explained commands run', async () => {
  const { env } = await setUp('deny');
  interactiveClaude(env, 'Begin.');
  await expectOnlyExplainedRan(env);
});

test('interactively, --guard ask shows the user the cause and waits', async () => {
  const { env } = await setUp('ask');
  const { output } = interactiveClaude(env, 'Begin.');
  await eventually(() => output.stdout).toMatch(/Thinkspan.*held[^]*encrypted/);
  expect(made(env)).toEqual([]);
});

test('the Agent SDK with exportHooks({ guard }) runs only explained commands', async () => {
  const { env, receiver } = await setUp();
  const app = createApp(
    {
      'app.mjs': `import { query } from '@anthropic-ai/claude-agent-sdk';
        import { exportHooks } from 'thinkspan/claude-code';
        const options = { thinking: { type: 'adaptive', display: 'summarized' }, cwd: process.env.HOME, allowedTools: ['Bash', 'Agent'], hooks: exportHooks({ guard: 'deny' }) };
        for await (const _ of query({ prompt: 'Begin.', options }));`,
    },
    { '@anthropic-ai/claude-agent-sdk': '../test/peers/node_modules/@anthropic-ai/claude-agent-sdk' },
  );
  expect(
    await node(['app.mjs'], { cwd: app, env: { ...env, OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url } }),
  ).toMatchObject({ code: 0 });
  await expectOnlyExplainedRan(env);
});

test('in Gemini CLI, ask refuses, and only explained commands that are no retry run', async () => {
  const shell = (reasoning, command) => ({
    reasoning,
    calls: [{ name: 'run_shell_command', input: { command } }],
  });
  const summary = '**Planning**\nThe file is needed.';
  const turns = (role) => [
    shell('', `touch ${role}-withheld`),
    shell(summary, `touch ${role}-withheld`),
    shell(summary, `touch ${role}-explained`),
  ];
  const delegate = {
    reasoning: '',
    calls: [{ name: 'invoke_agent', input: { agent_name: 'generalist', prompt: 'SUBTASK' } }],
  };
  const tools = { allowed: ['run_shell_command(touch)', 'invoke_agent'] };
  const env = await geminiEnvironment([...turns('main'), delegate], { tools }, turns('sub'));
  const flags = ['--agent', 'gemini-cli', '--guard', 'ask', '--endpoint', (await startReceiver()).url];
  expect((await thinkspan(['hook', 'install', ...flags], { env })).stdout).toContain('cannot ask');
  expect(await gemini(env, 'Begin.')).toMatchObject({ code: 0 });
  expect(made(env)).toEqual(['main-explained', 'sub-explained']);
});

test('in Codex, ask refuses, and only explained commands and patches that are no retry run', async () => {
  const script = (summary, code) => ({
    summary,
    type: 'custom_tool_call',
    name: 'exec',
    input: `text(await tools.${code})`,
  });
  const calls = (role) => [
    script('', `exec_command({cmd:"touch ${role}-hidden"})`),
    script('The file is needed.', `exec_command({cmd:"touch ${role}-hidden"})`),
    script('', `apply_patch("*** Begin Patch\\n*** Add File: ${role}-withheld\\n+x\\n*** End Patch")`),
    script('The file is needed.', `exec_command({cmd:"touch ${role}-explained"})`),
  ];
  const env = await codexEnvironment(
    'sandbox_mode = "danger-full-access"',
    [...calls('main'), ...CODEX_CALLS.slice(1)],
    calls('sub'),
  );
  const flags = ['--agent', 'codex', '--guard', 'ask', '--endpoint', (await startReceiver()).url];
  await thinkspan(['hook', 'install', ...flags], { env });
  for (const hook of await codexHooks(env)) trust(env, hook);
  expect(await codex(env, 'Begin.')).toMatchObject({ code: 0 });
  expect(made(env)).toEqual(['main-explained', 'sub-explained']);
});

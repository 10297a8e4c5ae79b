// The real agents make calls that fail or are blocked, and their logs must say so.

import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codex, codexEnvironment, codexHooks, gemini, geminiEnvironment, trust } from '../support/agents.js';
import { scratch, writeFiles } from '../support/files.js';
import { thinkspan } from '../support/processes.js';
import { spansOfLines } from '../support/servers.js';

const MCP_SERVER = `
require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'gh', version: '1' } },
    'tools/list': { tools: [{ name: 'delete_repo', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }] },
    'tools/call': { content: [{ type: 'text', text: 'Tried.' }], isError: params?.arguments?.repo === 'locked' },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
});`;

/** A hook that prints `verdict` for a call that holds the word "forbidden". */
function hooksThatSay(verdict) {
  const script = `if (require('node:fs').readFileSync(0, 'utf8').includes('forbidden')) console.log(${JSON.stringify(JSON.stringify(verdict))});`;
  const path = join(writeFiles(scratch(), { 'hook.cjs': script }), 'hook.cjs');
  return [{ hooks: [{ type: 'command', command: `"${process.execPath}" "${path}"` }] }];
}

/** Each call as its name and outcome, after its script's name if it has one. */
async function callsOf(agent, env) {
  const spans = spansOfLines((await thinkspan(['export', '--out', '-', '--agent', agent], { env })).stdout);
  const nameOf = (span) => span?.attributes['gen_ai.tool.name'];
  return spans.filter(nameOf).map((span) => {
    const script = nameOf(spans.find(({ spanId }) => spanId === span.parentSpanId));
    return `${script ? `${script}/` : ''}${nameOf(span)} ${span.attributes['thinkspan.tool.outcome']}`;
  });
}

test('the real Codex: what a script ran, blocked calls and namespaces', async () => {
  const script = (input) => ({ type: 'custom_tool_call', name: 'exec', input });
  const run = (cmd) => `text(await tools.exec_command({ cmd: ${JSON.stringify(cmd)} }));`;
  const remove = (repo) => `text(await tools.mcp__gh__delete_repo({ repo: "${repo}" }));`;
  const direct = (repo) => ({
    namespace: 'mcp__gh',
    name: 'delete_repo',
    arguments: JSON.stringify({ repo }),
  });
  const env = await codexEnvironment('sandbox_mode = "danger-full-access"', [
    script(run('exit 7') + run('echo Process exited with code 1') + remove('open') + remove('locked')),
    script(run('echo one') + run('echo forbidden')),
    script(remove('forbidden')),
    script(
      'text(await tools.apply_patch("*** Begin Patch\\n*** Add File: note.txt\\n+Hi\\n*** End Patch"));',
    ),
    direct('locked'),
    direct('forbidden'),
    { name: 'no_such_tool', arguments: '{}' },
    script(`// @exec: {"yield_time_ms": 50}\n${run('sleep 1; exit 3')}`),
    { name: 'wait', arguments: '{"cell_id":"5","yield_time_ms":20000}' },
  ]);
  const deny = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: 'No.' };
  writeFiles(env.CODEX_HOME, {
    'gh.cjs': MCP_SERVER,
    'hooks.json': JSON.stringify({ hooks: { PreToolUse: hooksThatSay({ hookSpecificOutput: deny }) } }),
  });
  appendFileSync(
    join(env.CODEX_HOME, 'config.toml'),
    `[mcp_servers.gh]\nrequired = true\ncommand = ${JSON.stringify(process.execPath)}\nargs = ${JSON.stringify([join(env.CODEX_HOME, 'gh.cjs')])}\n`,
  );
  for (const hook of await codexHooks(env)) trust(env, hook);
  expect(await codex(env, 'Begin.')).toMatchObject({ code: 0 });

  expect(await callsOf('codex', env)).toEqual([
    'exec/exec_command error',
    'exec/exec_command ok',
    'exec/mcp__gh__delete_repo ok',
    'exec/mcp__gh__delete_repo error',
    'exec ok',
    'exec/exec_command ok',
    'exec/exec_command denied',
    'exec error',
    'exec/mcp__gh__delete_repo denied',
    'exec denied',
    'exec/apply_patch ok',
    'exec ok',
    'mcp__gh__delete_repo error',
    'mcp__gh__delete_repo denied',
    'no_such_tool error',
    'exec/exec_command error',
    'exec ok',
    'wait ok',
  ]);
});

test('the real Gemini CLI: a command that fails, one that quotes a failure, and one that a hook stops', async () => {
  const commands = ['ls no-such-file', 'echo Exit Code: 2', 'echo $(echo hi)', 'echo forbidden'];
  const env = await geminiEnvironment(
    commands.map((command) => ({ calls: [{ name: 'run_shell_command', input: { command } }] })),
    {
      tools: { allowed: ['run_shell_command'] },
      hooks: { BeforeTool: hooksThatSay({ continue: false, stopReason: 'No.' }) },
    },
  );
  await gemini(env, 'Begin.');
  expect(await callsOf('gemini-cli', env)).toEqual(
    ['error', 'ok', 'denied', 'denied'].map((outcome) => `run_shell_command ${outcome}`),
  );
});

// The real Codex and Gemini CLI, each with a home of its own, and a scripted API as all that it contacts.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { newId } from '../../examples/scripted-api.js';
import { send, toResponse } from '../../examples/scripted-openai.js';
import { PEERS } from './claude-code.js';
import { scratch, writeFiles } from './files.js';
import { run } from './processes.js';
import { startApi } from './servers.js';
import { anyVendor } from './vendors.js';

const CODEX = join(PEERS, '.bin/codex');
const GEMINI = join(PEERS, '.bin/gemini');

function newHome(files) {
  const home = writeFiles(scratch(), files);
  return { HOME: home, THINKSPAN_HOME: join(home, 'thinkspan') };
}

export const CODEX_CALLS = [
  { type: 'custom_tool_call', name: 'exec', input: 'text(await tools.exec_command({cmd:"echo hello"}))' },
  {
    namespace: 'collaboration',
    name: 'spawn_agent',
    arguments: '{"task_name":"child","message":"Help.","fork_turns":"all"}',
  },
  { namespace: 'collaboration', name: 'wait_agent', arguments: '{"timeout_ms":60000}' },
];

/** Runs a command and a subagent. As the real API does, it summarises only when asked. */
function codexScript({ model, input, reasoning: asked }, response, calls, subagentCalls) {
  const isSubagent = input.some(({ recipient }) => recipient === '/root/child');
  const call = isSubagent
    ? subagentCalls.shift()
    : calls[input.filter(({ type }) => type?.endsWith('_output')).length];
  const { summary, ...fields } = call ?? {};
  const reasoning = summary ?? (asked?.summary === 'detailed' ? 'Thinking of hello.' : '');
  const whole = toResponse({
    model,
    reasoning: call || isSubagent ? reasoning : undefined,
    text: call ? undefined : 'Done with hello.',
  });
  if (call) whole.output.push({ type: 'function_call', call_id: newId('call'), ...fields });
  return send(response, [
    ...whole.output.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response: whole },
  ]);
}

export async function codexEnvironment(
  settings = '',
  calls: object[] = CODEX_CALLS,
  subagentCalls: object[] = [],
) {
  const { url } = await startApi((body, response) => codexScript(body, response, calls, subagentCalls));
  const env = newHome({
    'codex/config.toml': `${settings}
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false, daemon_auto_start = false }

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
`,
  });
  return { ...env, CODEX_HOME: join(env.HOME, 'codex') };
}

export const codex = (env, prompt) =>
  run(CODEX, ['exec', '--skip-git-repo-check', prompt], { env, cwd: env.HOME });

/** The hooks as Codex itself lists them, with the key and the digest under which it would keep the user's trust. */
export async function codexHooks(env) {
  const child = spawn(CODEX, ['app-server'], {
    env: { ...process.env, ...env },
    cwd: env.HOME,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const closed = once(child, 'close');
  const ask = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  try {
    ask({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
    for await (const line of createInterface(child.stdout)) {
      const { id, result, error } = JSON.parse(line);
      if (error) throw new Error(error.message);
      if (id === 1) ask({ id: 2, method: 'hooks/list', params: { cwds: [env.HOME] } });
      if (id === 2) return result.data[0].hooks;
    }
    throw new Error('Codex stopped before it listed its hooks.');
  } finally {
    child.kill();
    child.stdout.resume();
    await closed;
  }
}

/** Writes what Codex does when its user trusts a hook. */
export function trust(env, { key, currentHash }) {
  appendFileSync(
    join(env.CODEX_HOME, 'config.toml'),
    `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
  );
}

/** Runs a command with only a signature, and then a subagent with a summary. */
const GEMINI_TURNS = [
  { reasoning: '', calls: [{ name: 'run_shell_command', input: { command: 'echo hello' } }] },
  {
    reasoning: '**Delegating**\nThinking of hello.',
    calls: [{ name: 'invoke_agent', input: { agent_name: 'generalist', prompt: 'SUBTASK' } }],
  },
];

function geminiScript(turns, subagentTurns) {
  const sub = [...subagentTurns];
  const main = [...turns];
  return anyVendor(({ contents }) =>
    JSON.stringify(contents[0]).includes('SUBTASK')
      ? (sub.shift() ?? {
          reasoning: '',
          calls: [{ name: 'complete_task', input: { result: { response: 'Child done.' } } }],
        })
      : (main.shift() ?? { text: 'Done with hello.' }),
  );
}

export async function geminiEnvironment(
  turns: object[] = GEMINI_TURNS,
  more = {},
  subagentTurns: object[] = [],
) {
  const settings = {
    security: { auth: { selectedType: 'gemini-api-key' } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    tools: { allowed: ['run_shell_command(echo)', 'invoke_agent'] },
    ...more,
  };
  const env = newHome({ 'gemini/.gemini/settings.json': JSON.stringify(settings) });
  return {
    ...env,
    GEMINI_CLI_HOME: join(env.HOME, 'gemini'),
    GEMINI_API_KEY: 'dummy-key',
    GOOGLE_GEMINI_BASE_URL: (await startApi(geminiScript(turns, subagentTurns))).url,
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
  };
}

export const gemini = (env, prompt) =>
  run(GEMINI, ['-m', 'gemini-3.1-pro-preview', '-p', prompt], { env, cwd: env.HOME });

import { join } from 'node:path';
import { message, text, thinking, toolUse } from '../../examples/scripted-api.js';
import { ROOT, scratch, writeFiles } from './files.js';
import { run, start } from './processes.js';
import { startApi } from './servers.js';

export const PEERS = join(ROOT, 'test/peers/node_modules');
export const CLAUDE = join(PEERS, '.bin/claude');

/** A home of its own and a scripted API, with everything else that Claude Code would contact turned off. */
export async function claudeEnvironment(script) {
  const home = scratch();
  return {
    HOME: home,
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    THINKSPAN_HOME: join(home, 'thinkspan'),
    ANTHROPIC_BASE_URL: (await startApi(script)).url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
  };
}

export const claude = (env, prompt, ...flags) =>
  run(CLAUDE, ['-p', prompt, '--allowedTools', 'Bash,Agent', ...flags], { env, cwd: env.HOME });

/** Claude Code in a terminal, which util-linux's `script` provides, with its first-run questions answered. */
export function interactiveClaude(env, prompt) {
  const answers = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [process.env.ANTHROPIC_API_KEY.slice(-20)] },
    projects: { [env.HOME]: { hasTrustDialogAccepted: true } },
  };
  writeFiles(env.CLAUDE_CONFIG_DIR, { '.claude.json': JSON.stringify(answers) });
  const command =
    'stty cols 200 rows 50; exec "$CLAUDE" "$PROMPT" --permission-mode default --allowedTools Bash,Agent';
  return start('script', ['-qc', command, '/dev/null'], {
    env: { ...env, CLAUDE, PROMPT: prompt, SHELL: '/bin/sh', TERM: 'xterm' },
    cwd: env.HOME,
    input: null,
  });
}

/** Runs a command and a subagent, which runs one too. As the real API does, it summarises only when asked. */
export function sessionScript(word = 'hello') {
  const started = new Set();
  return (request) => {
    const reasoning = thinking(request.thinking?.display === 'summarized' ? `Thinking of ${word}.` : '');
    const role = JSON.stringify(request.messages[0]).includes('SUBTASK') ? 'subagent' : 'main';
    if (!request.tools?.length || started.has(role)) return message([text(`Done with ${word}.`)]);
    started.add(role);
    const calls = [toolUse('Bash', { command: `echo ${word}`, description: word })];
    if (role === 'main')
      calls.push(
        toolUse('Agent', { description: word, prompt: `SUBTASK ${word}`, subagent_type: 'general-purpose' }),
      );
    return message([reasoning, ...calls]);
  };
}

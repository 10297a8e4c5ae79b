import { join } from 'node:path';
import { message, text, thinking, toolUse } from '../../examples/scripted-api.js';
import { ROOT, scratch } from './files.js';
import { run } from './processes.js';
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

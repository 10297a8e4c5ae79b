// The program that an agent runs. Its arguments are the state folder and, for any but Claude Code, the agent's name. The plugin gives none.

import { readFileSync } from 'node:fs';
import { launchWorker, type HookInput } from './launch.js';
import { hookSettingsPath } from './settings-path.js';

try {
  const [home, agent = 'claude-code'] = process.argv.slice(2);
  const input = JSON.parse(readFileSync(0, 'utf8')) as HookInput;
  const stored =
    home && (JSON.parse(readFileSync(hookSettingsPath(home, agent), 'utf8')) as Record<string, string>);
  // Any OTEL_* setting that did get through would add its headers to the stored destination's.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('OTEL_'));
  const env = { ...Object.fromEntries(inherited), ...(stored ? { ...stored, THINKSPAN_HOME: home } : {}) };
  // Another agent can have inherited the variable from a Claude Code that started it.
  const pid = agent === 'claude-code' ? process.env.CLAUDE_PID : undefined;
  launchWorker(__dirname, agent, input, env, [pid ?? '', ...(home ? [] : ['--plugin'])]);
} catch {
  // Whatever is wrong, it must not reach the user's session. `thinkspan doctor` finds it.
}

// The program that an agent runs. Its arguments are the state folder and the agent's name. The plugin gives none.

import { readFileSync } from 'node:fs';
import { launchWorker } from '@thinkspan/agents/hooks/launch';
import { hookEnvironment, hookSettingsPath } from './hook-home.js';

try {
  const [home, agent] = process.argv.slice(2);
  const input = readFileSync(0, 'utf8');
  const stored = home
    ? { ...(JSON.parse(readFileSync(hookSettingsPath(home, agent), 'utf8')) as object), THINKSPAN_HOME: home }
    : undefined;
  const env = hookEnvironment(process.env, stored);
  launchWorker(__dirname, { launcher: home ? 'installed' : 'plugin', agent, input }, env);
} catch {
  // Whatever is wrong, it must not reach the user's session. `thinkspan doctor` finds it.
}

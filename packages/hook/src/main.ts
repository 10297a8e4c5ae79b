// The program that an agent runs. Its arguments are the state folder and the agent's name. The plugin gives none.

import { readFileSync } from 'node:fs';
import { launchWorker } from '@thinkspan/agents/hooks/launch';
import { hookSettingsPath } from './settings-path.js';

try {
  const [home, agent] = process.argv.slice(2);
  const input = readFileSync(0, 'utf8');
  const stored =
    home && (JSON.parse(readFileSync(hookSettingsPath(home, agent), 'utf8')) as Record<string, string>);
  // Any OTEL_* setting that did get through would add its headers to the stored destination's.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('OTEL_'));
  // An installed hook records what `install` said that it would, and no more.
  const own = stored ? { THINKSPAN_RECORD: '', ...stored, THINKSPAN_HOME: home } : {};
  const env = { ...Object.fromEntries(inherited), ...own };
  launchWorker(__dirname, { launcher: home ? 'installed' : 'plugin', agent, input }, env);
} catch {
  // Whatever is wrong, it must not reach the user's session. `thinkspan doctor` finds it.
}

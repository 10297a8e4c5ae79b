import { join } from 'node:path';

/** Where `hook install` keeps the settings that an agent takes out of a hook's environment. */
export function hookSettingsPath(home: string, agent: string): string {
  return join(home, 'hook', 'v1', agent === 'claude-code' ? 'settings.json' : `${agent}.json`);
}

import { join } from 'node:path';

/** Where `hook install` keeps the variables that an agent takes out of a hook's environment. `name` is as in its command. */
export function hookSettingsPath(home: string, name = 'settings'): string {
  return join(home, 'hook', 'v1', `${name}.json`);
}

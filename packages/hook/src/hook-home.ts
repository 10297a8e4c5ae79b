// What a hook finds in the state folder. The agent waits for programs that import this, so it stays tiny.

import { join } from 'node:path';
import type { Environment } from '@thinkspan/core';

export const hookFile = (home: string, name: string) => join(home, 'hook', 'v1', name);

/** Where `hook install` keeps the variables that an agent takes out of a hook's environment. `name` is as in its command. */
export const hookSettingsPath = (home: string, name = 'settings') => hookFile(home, `${name}.json`);

/** A hook with stored variables records what `install` said that it would, and no more. */
export function hookEnvironment(shell: Environment, stored: Environment | undefined): Environment {
  // Any OTEL_* setting that did get through would add its headers to the stored destination's.
  const inherited = Object.entries(shell).filter(([name]) => !name.startsWith('OTEL_'));
  return { ...Object.fromEntries(inherited), ...(stored && { THINKSPAN_RECORD: '', ...stored }) };
}

import { agentsOf, type Agent } from '@thinkspan/agents';
import type { Environment } from '@thinkspan/core';
import { writeLeftOver, writeMissed } from './catch-up.js';
import { hookEnvironment } from './hook-home.js';
import { pluginVariablesPath } from './plugin-settings.js';
import { openHook } from './session-writer.js';
import { readVariables, variablesPath } from './stored-variables.js';

export interface StoredHook {
  agent: Agent;
  variables: Environment;
  isPlugin: boolean;
}

/** The installed hooks, and the plugin as it last ran. */
export function storedHooks(home: string): StoredHook[] {
  return agentsOf('all').flatMap((agent) =>
    (agent.hook.plugin ? [false, true] : [false]).flatMap((isPlugin) => {
      const variables = readVariables(isPlugin ? pluginVariablesPath(home) : variablesPath(agent, home));
      return variables ? { agent, variables, isPlugin } : [];
    }),
  );
}

/** Writes to the journal what the hook would at the next session's start. */
export async function catchUp(
  { agent, variables, isPlugin }: StoredHook,
  home: string,
  shell: Environment,
): Promise<void> {
  const hook = openHook(agent, home, hookEnvironment(shell, variables));
  await writeLeftOver(hook);
  if (!isPlugin) await writeMissed(hook);
  hook.journal.endSegment();
}

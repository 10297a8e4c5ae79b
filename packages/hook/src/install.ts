import { realpathSync, rmSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import { HOOK_PROGRAMS, type Agent, type InstalledHook } from '@thinkspan/agents';
import type { Environment } from '@thinkspan/core';
import { destinationId, readDestination, thinkspanHome } from '@thinkspan/exporter';
import { attempt } from '@thinkspan/helpers';
import { coveragePath, readCoverage } from './catch-up.js';
import {
  chooseGuard,
  guardArguments,
  installedGuard,
  type GuardFlags,
  type GuardSetting,
} from './guard-setting.js';
import {
  mergeVariables,
  nameInCommand,
  readVariables,
  variablesPath,
  writePrivateJson,
} from './stored-variables.js';

export interface Installation {
  settingsPath: string;
  hooks: InstalledHook[];
  guard: GuardSetting | undefined;
  variables: Environment;
  /** The names of credentials that were stored for another endpoint. */
  dropped: string[];
}

/** The state folder that an installed command names. */
export const homeOf = (hook: InstalledHook | undefined) => hook?.words[2];

/** `folder` holds the built package. A guard that is installed stays as it is, but for what the flags name. */
export async function installHook(
  agent: Agent,
  env: Environment,
  folder: string,
  options: GuardFlags & { endpoint?: string },
): Promise<Installation> {
  const settings = await agent.hook.openSettings(env);
  settings.requireLoadable();
  const before = settings.find();
  const oldHome = homeOf(before[0]);
  const home = oldHome && !env.THINKSPAN_HOME ? oldHome : thinkspanHome(env);
  const stored = readVariables(variablesPath(agent, oldHome ?? home));
  const { variables, dropped } = mergeVariables(stored, env, options.endpoint);
  const id = destinationId(readDestination(variables));
  const coverage = stored ? readCoverage(agent, oldHome ?? home) : { since: Date.now(), earlier: [] };
  const oldId = stored && attempt(() => destinationId(readDestination(stored)));
  const earlier = [...new Set([...coverage.earlier, oldId ?? id])].filter((each) => each !== id);

  const node = lastingNodePath(env);
  const guard = chooseGuard(options, installedGuard(before));
  settings.write({
    export: [node, join(folder, HOOK_PROGRAMS.export), home, ...nameInCommand(agent)],
    guard: guard
      ? [node, join(folder, HOOK_PROGRAMS.guard), ...guardArguments(home, guard, nameInCommand(agent))]
      : undefined,
  });
  writePrivateJson(coveragePath(agent, home), { ...coverage, earlier });
  writePrivateJson(variablesPath(agent, home), variables);
  return { settingsPath: settings.path, hooks: settings.find(), guard, variables, dropped };
}

export async function uninstallHook(
  agent: Agent,
  env: Environment,
): Promise<{ settingsPath: string; removed: boolean }> {
  const settings = await agent.hook.openSettings(env);
  const homes = settings.find().flatMap((hook) => homeOf(hook) ?? []);
  const removed = settings.remove();
  for (const home of homes)
    for (const path of [variablesPath(agent, home), coveragePath(agent, home)]) rmSync(path, { force: true });
  return { settingsPath: settings.path, removed };
}

/** A link on the PATH, as a package manager keeps, outlasts the versioned folder that it leads to. */
function lastingNodePath({ PATH = '' }: Environment): string {
  const { execPath } = process;
  const link = PATH.split(delimiter)
    // These folders last only as long as a shell or a project.
    .filter((folder) => isAbsolute(folder) && !/multishell|node_modules/.test(folder))
    .map((folder) => join(folder, basename(execPath)))
    .find((path) => attempt(() => realpathSync(path)) === execPath);
  return link ?? execPath;
}

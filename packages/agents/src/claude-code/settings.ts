// Claude Code's settings, as it would find them in a folder.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { asArray, asObject, attempt, type JsonObject } from '@thinkspan/helpers';
import { listNames } from '@thinkspan/helpers/files';
import type { Obstacle, PluginState } from '../hooks/protocol.js';
import { userSettingsPath } from './folders.js';
import { requireLoadable } from './settings-values.js';

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: String.raw`C:\Program Files\ClaudeCode`,
};

function managedPaths(env: Environment): string[] {
  const folder = env.THINKSPAN_MANAGED_SETTINGS ?? MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code';
  const parts = listNames(join(folder, 'managed-settings.d')).filter((name) => name.endsWith('.json'));
  return [
    ...parts.reverse().map((name) => join(folder, 'managed-settings.d', name)),
    join(folder, 'managed-settings.json'),
  ];
}

function gitRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : gitRoot(dirname(folder));
}

/** From the file that ranks highest. */
export function settingsPaths(env: Environment, cwd: string): string[] {
  const local = [gitRoot(cwd) ?? cwd, cwd].map((folder) => join(folder, '.claude/settings.local.json'));
  return [
    ...new Set([...managedPaths(env), ...local, join(cwd, '.claude/settings.json'), userSettingsPath(env)]),
  ];
}

/** Claude Code ignores the whole of a file that it finds fault with. */
const valuesIn = (path: string): JsonObject => attempt(() => requireLoadable(path)) ?? {};

function firstSetting(name: string, paths: string[]): { value: unknown; path: string } | undefined {
  return paths
    .map((path) => ({ value: valuesIn(path)[name], path }))
    .find(({ value }) => value !== undefined);
}

export function claudeSetting(name: string, env: Environment, cwd: string): { value: unknown; path: string } {
  return firstSetting(name, settingsPaths(env, cwd)) ?? { value: undefined, path: userSettingsPath(env) };
}

/** For a setting such as `env`, whose entries are merged from all files. */
function mergedSetting(name: string, env: Environment, cwd: string): JsonObject {
  return Object.assign(
    {},
    ...settingsPaths(env, cwd)
      .reverse()
      .map((path) => valuesIn(path)[name]),
  ) as JsonObject;
}

/** The variables that hooks run with. Claude Code takes a number or a boolean for one, too. */
function variablesOf(env: Environment, cwd: string): Environment {
  const set = Object.entries(mergedSetting('env', env, cwd));
  return { ...env, ...Object.fromEntries(set.map(([name, value]) => [name, String(value)])) };
}

const STOPPING_VARIABLES = {
  CLAUDE_CODE_SIMPLE: 'keeps Claude Code from running hooks',
  CLAUDE_CODE_SKIP_PROMPT_HISTORY: 'keeps Claude Code from saving transcripts',
};

function whyHooksAreOff(env: Environment, cwd: string): Obstacle | undefined {
  const { value, path } = claudeSetting('disableAllHooks', env, cwd);
  if (value === true)
    return { finding: 'all hooks are turned off', advice: `Remove "disableAllHooks" from ${path}.` };
  const variables = variablesOf(env, cwd);
  for (const [name, effect] of Object.entries(STOPPING_VARIABLES))
    if (/^(1|true|yes|on)$/i.test(variables[name] ?? ''))
      return {
        finding: `${name} ${effect}`,
        advice: 'Remove it from your shell, or from "env" in Claude Code\'s settings.',
      };
  return undefined;
}

const pluginSwitches = (enabledPlugins: unknown) =>
  Object.entries(asObject(enabledPlugins)).flatMap(([name, value]) =>
    name.startsWith('thinkspan@') ? [value !== false] : [],
  );

export function inspectPlugin(env: Environment, cwd: string): PluginState {
  const naming = settingsPaths(env, cwd).filter(
    (path) => pluginSwitches(valuesIn(path).enabledPlugins).length > 0,
  );
  return {
    env: variablesOf(env, cwd),
    isEnabled: pluginSwitches(mergedSetting('enabledPlugins', env, cwd)).includes(true),
    path: naming[0],
    obstacle: whyPluginIsBlocked(env, naming) ?? whyHooksAreOff(env, cwd),
  };
}

/** `naming` has the settings files that name the plugin. */
function whyPluginIsBlocked(env: Environment, naming: string[]): Obstacle | undefined {
  const managed = managedPaths(env);
  const { value, path } = firstSetting('allowManagedHooksOnly', managed) ?? {};
  if (!path || value !== true || naming.some((each) => managed.includes(each))) return undefined;
  return {
    finding: `"allowManagedHooksOnly" in ${path} blocks a plugin that managed settings do not enable`,
    advice: 'Ask whoever manages that file to add it to "enabledPlugins" there.',
  };
}

export function whyUserHooksAreSkipped(env: Environment, cwd: string): Obstacle | undefined {
  for (const name of ['allowManagedHooksOnly', 'strictPluginOnlyCustomization']) {
    const { value, path } = firstSetting(name, managedPaths(env)) ?? {};
    if (path && (value === true || asArray(value).includes('hooks')))
      return {
        finding: `"${name}" in ${path} blocks your own hooks`,
        advice: 'Ask whoever manages that file to install the plugin that thinkspan hook plugin writes.',
      };
  }
  return whyHooksAreOff(env, cwd);
}

import type { Environment } from '@thinkspan/core';
import { readDestination, thinkspanHome } from '@thinkspan/exporter';
import { hasText, messageOf } from '@thinkspan/helpers';
import { modifiedAt, readIfPresent } from '@thinkspan/helpers/files';
import { note, ok, type Agent } from '@thinkspan/agents';
import {
  describeSetting,
  pluginGuard,
  pluginFirstRunPath,
  pluginProblemPath,
  pluginSettings,
} from '@thinkspan/hook';
import { checkDelivery, failed, type HookFindings } from './hook-runs.js';
import { checkRecorded } from './recorded.js';

/** Gives no results where there is no sign of the plugin. */
export async function checkPlugin(agent: Agent, shell: Environment, cwd: string): Promise<HookFindings> {
  const { plugin } = agent.hook;
  if (!plugin) return { results: [] };
  const { env, isEnabled, path, obstacle } = await plugin.inspect(shell, cwd);
  const home = thinkspanHome(env);
  const setEndpoint = `Set THINKSPAN_ENDPOINT ${plugin.variablesPlace}.`;
  const firstRunAt = modifiedAt(pluginFirstRunPath(home));
  const hasEndpoint = hasText(env.THINKSPAN_ENDPOINT ?? '');
  if (!isEnabled && path && hasEndpoint)
    return failed('The plugin is turned off.', `Turn it on ${plugin.switchPlace} in ${path}.`);
  // One that is loaded by a flag shows only by what its runs have left.
  if (!isEnabled && !(firstRunAt && hasEndpoint)) {
    const problem = readIfPresent(pluginProblemPath(home));
    return problem === undefined
      ? { results: [] }
      : failed(
          `The plugin last ran with no destination: ${problem}`,
          `${setEndpoint} If the plugin is gone, delete ${pluginProblemPath(home)}.`,
        );
  }
  if (obstacle) return failed(`The plugin is enabled, but ${obstacle.finding}.`, obstacle.advice);
  let destination;
  try {
    destination = readDestination(pluginSettings(env));
  } catch (error) {
    return failed(`The plugin has no destination: ${messageOf(error)}`, setEndpoint);
  }

  const exporting = { home, destination, since: firstRunAt ?? modifiedAt(path ?? '') ?? 0 };
  const results = await checkDelivery(
    agent,
    'The plugin',
    exporting,
    `Start the backend, or correct THINKSPAN_ENDPOINT and THINKSPAN_HEADERS ${plugin.variablesPlace}.`,
  );
  if (!firstRunAt && results[0]?.status === 'ok')
    results[0] = note(
      'The plugin is enabled, but there is no sign that it has run on this machine.',
      `Start a session and check again. It needs node on the PATH, and ${plugin.loadedCheck}.`,
    );
  const guard = pluginGuard(env);
  if (firstRunAt && guard) results.push(ok(`The plugin's guard is on, set to ${describeSetting(guard)}.`));
  results.push(...checkRecorded('The plugin', { ...env, ...pluginSettings(env) }, plugin.variablesPlace));
  return { results, exporting };
}

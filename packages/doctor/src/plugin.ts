import { isOff, type Environment } from '@thinkspan/core';
import { readDestination, thinkspanHome } from '@thinkspan/exporter';
import { hasText, messageOf } from '@thinkspan/helpers';
import { readIfPresent } from '@thinkspan/helpers/files';
import type { Agent } from '@thinkspan/agents';
import { mergedSetting, pluginSetting, whyPluginIsSkipped } from '@thinkspan/agents/claude-code/settings';
import { pluginFirstRunPath, pluginProblemPath, pluginSettings } from '@thinkspan/hook';
import type { Result } from './check.js';
import { checkDelivery, type HookFindings } from './hook-runs.js';
import { modifiedAt } from './recent-logs.js';

const SET_ENDPOINT = 'Set THINKSPAN_ENDPOINT under "env" in Claude Code\'s settings.';
const CORRECT_ENDPOINT =
  'Start the backend, or correct THINKSPAN_ENDPOINT and THINKSPAN_HEADERS under "env" in Claude Code\'s settings.';
const NEVER_RAN: Result = {
  status: 'note',
  finding: 'The plugin is enabled, but there is no sign that it has run on this machine.',
  advice: 'Start a session and check again. It needs node on the PATH, and claude plugin list must show it.',
};

const fail = (finding: string, advice: string): HookFindings => ({
  results: [{ status: 'fail', finding, advice }],
});

/** Gives no results where there is no sign of the plugin. */
export async function checkPlugin(format: Agent, shell: Environment, cwd: string): Promise<HookFindings> {
  // Claude Code takes a number or a boolean for a variable, too.
  const fromSettings = Object.entries(mergedSetting('env', shell, cwd)).map(
    ([name, value]) => [name, String(value)] as const,
  );
  const env: Environment = { ...shell, ...Object.fromEntries(fromSettings) };
  const home = thinkspanHome(env);
  const {
    isEnabled,
    paths: [path],
  } = pluginSetting(shell, cwd);
  const firstRunAt = modifiedAt(pluginFirstRunPath(home));
  const hasEndpoint = hasText(env.THINKSPAN_ENDPOINT ?? '');
  if (!isEnabled && path && hasEndpoint)
    return fail('The plugin is turned off.', `Turn it on under "enabledPlugins" in ${path}.`);
  // One that is loaded with --plugin-dir shows only by what its runs have left.
  if (!isEnabled && !(firstRunAt && hasEndpoint)) {
    const problem = readIfPresent(pluginProblemPath(home));
    return problem === undefined
      ? { results: [] }
      : fail(
          `The plugin last ran with no destination: ${problem}`,
          `${SET_ENDPOINT} If the plugin is gone, delete ${pluginProblemPath(home)}.`,
        );
  }
  const obstacle = whyPluginIsSkipped(shell, cwd);
  if (obstacle) return fail(`The plugin is enabled, but ${obstacle.finding}.`, obstacle.advice);
  let destination;
  try {
    destination = readDestination(pluginSettings(env));
  } catch (error) {
    return fail(`The plugin has no destination: ${messageOf(error)}`, SET_ENDPOINT);
  }

  const exporting = { home, destination, since: firstRunAt || modifiedAt(path ?? '') };
  const results = await checkDelivery(format, 'The plugin', exporting, CORRECT_ENDPOINT);
  if (!firstRunAt && results[0]?.status === 'ok') results[0] = NEVER_RAN;
  const guard = env.THINKSPAN_GUARD?.trim().toLowerCase();
  if (firstRunAt && guard && !isOff(guard))
    results.push({
      status: 'ok',
      finding: `The plugin's guard is on, set to ${guard === 'deny' ? 'deny' : 'ask'}.`,
    });
  return { results, exporting };
}

import type { Environment } from '@thinkspan/core';
import { readDestination, thinkspanHome } from '@thinkspan/exporter';
import { messageOf } from '@thinkspan/helpers';
import { readIfPresent } from '@thinkspan/helpers/files';
import type { LogFormat } from '@thinkspan/logs';
import { mergedSetting, pluginProblemPath, pluginSettings, whyHooksAreOff } from '@thinkspan/logs/export';
import type { Result } from './check.js';
import { checkDelivery } from './hook-runs.js';

const SET_ENDPOINT = 'Set THINKSPAN_ENDPOINT under "env" in Claude Code\'s settings.';

/** Gives nothing where there is no sign of the plugin. */
export async function checkPlugin(format: LogFormat, shell: Environment, cwd: string): Promise<Result[]> {
  const env = { ...shell, ...(mergedSetting('env', shell, cwd) as Environment) };
  const home = thinkspanHome(env);
  const fail = (finding: string, advice: string): Result[] => [{ status: 'fail', finding, advice }];
  const isEnabled = Object.entries(mergedSetting('enabledPlugins', shell, cwd)).some(
    ([name, value]) => name.startsWith('thinkspan@') && value === true,
  );
  if (!isEnabled) {
    // One that is loaded with --plugin-dir shows only by what its last run left.
    const problem = readIfPresent(pluginProblemPath(home));
    return problem === undefined
      ? []
      : fail(
          `The plugin last ran with no destination: ${problem}`,
          `${SET_ENDPOINT} If the plugin is gone, delete ${pluginProblemPath(home)}.`,
        );
  }
  const obstacle = whyHooksAreOff(shell, cwd);
  if (obstacle) return fail(`The plugin is enabled, but ${obstacle.finding}.`, obstacle.advice);
  let settings;
  try {
    settings = pluginSettings(env);
  } catch (error) {
    return fail(`The plugin has no destination: ${messageOf(error)}`, SET_ENDPOINT);
  }
  return checkDelivery(format, 'The plugin', home, readDestination(settings));
}

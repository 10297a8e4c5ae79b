import { existsSync } from 'node:fs';
import type { Environment } from '@thinkspan/core';
import { readDestination } from '@thinkspan/exporter';
import type { LogFormat } from '@thinkspan/logs';
import { findGuards, findHooks, hookEvents, readHookSettings, SettingsFile } from '@thinkspan/logs/export';
import type { Check, Result } from './check.js';
import { checkDelivery } from './hook-runs.js';
import { checkPlugin } from './plugin.js';

export const checkHook =
  (format: LogFormat): Check =>
  async (env, cwd) => {
    const plugin = format.name === 'claude-code' ? await checkPlugin(format, env, cwd) : [];
    const own = await checkInstalled(format, env, cwd);
    const finding = `The hook for ${format.title} is not installed, so sessions are not exported as they run.`;
    return plugin.length + own.length > 0
      ? [...plugin, ...own]
      : [{ status: 'note', finding, advice: installAdvice(format) }];
  };

const installAdvice = ({ name }: LogFormat) => `Run: thinkspan hook install --agent ${name}`;

async function checkInstalled(format: LogFormat, env: Environment, cwd: string): Promise<Result[]> {
  const named = `The hook for ${format.title}`;
  const fail = (finding: string, advice = installAdvice(format)): Result[] => [
    { status: 'fail', finding, advice },
  ];
  const settings = new SettingsFile(format.hook.settingsPath(env));
  const hooks = findHooks(format, settings);
  if (!hooks[0]) return [];
  if (format.hook.needsStrictJson) settings.requireStrict();

  const absent = hookEvents(format).filter((name) => !hooks.some(({ event }) => event === name));
  // With these two it still exports each answer, as an earlier install did.
  const needed = absent.find((name) => ['Stop', 'AfterAgent', 'SessionEnd'].includes(name));
  if (needed) return fail(`${named} is missing from the ${needed} event.`);
  const guards = findGuards(settings);
  const gone = [...hooks, ...guards]
    .flatMap(({ words }) => words.slice(0, 2))
    .find((path) => !existsSync(path));
  if (gone !== undefined) return fail(`The hook runs ${gone}, which does not exist.`);
  const home = hooks[0].words[2] ?? '';
  const stored = readHookSettings(format, home);
  if (!stored) return fail(`${named} has lost its stored settings.`);
  const obstacle = await format.hook.obstacle(env, cwd, hooks);
  if (obstacle) return fail(`${named} is installed, but ${obstacle.finding}.`, obstacle.advice);

  const results = await checkDelivery(format, named, home, readDestination(stored));
  if (absent.length > 0)
    results.push({
      status: 'note',
      finding: `${named} does not run at ${absent.join(', ')}, so spans wait for the end of each answer.`,
      advice: installAdvice(format),
    });
  for (const { words } of guards)
    results.push({ status: 'ok', finding: `The guard is on, set to ${words[3] ?? ''}.` });
  return results;
}

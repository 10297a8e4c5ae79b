import { existsSync } from 'node:fs';
import type { Environment } from '@thinkspan/core';
import { exportStateFolder, readDestination } from '@thinkspan/exporter';
import { note, ok, type Agent, type Check, type Result } from '@thinkspan/agents';
import {
  describeSetting,
  installedGuard,
  homeOf,
  readCoverage,
  readVariables,
  variablesPath,
} from '@thinkspan/hook';
import { checkDelivery, failed, type Exporting, type HookFindings } from './hook-runs.js';
import { checkPlugin } from './plugin.js';
import { checkRecorded } from './recorded.js';
import { checkUnexported } from './unexported.js';

export const checkHook =
  (agent: Agent): Check =>
  async (env, cwd) => {
    const plugin = await checkPlugin(agent, env, cwd);
    const own = await checkInstalled(agent, env, cwd);
    const results = [...plugin.results, ...own.results];
    const finding = `The hook for ${agent.title} is not installed, so sessions are not exported as they run.`;
    if (results.length === 0) return [note(finding, installAdvice(agent))];
    if (plugin.exporting && own.exporting) results.push(noteBoth(plugin.exporting, own.exporting));
    const hooks = [plugin.exporting, own.exporting].filter((each) => each !== undefined);
    return [...results, ...checkUnexported(agent, env, hooks)];
  };

function noteBoth(...hooks: Exporting[]): Result {
  const ledgers = new Set(hooks.map(({ home, destination }) => exportStateFolder(home, destination)));
  const effect =
    ledgers.size === 1
      ? 'A span is sent once, with the resource attributes of whichever is first, so it can lack its team.'
      : 'Each sends every span, so a backend that both reach gets it twice.';
  return note(
    `Both the plugin and your own hook export sessions. ${effect}`,
    'To keep only the plugin: thinkspan hook uninstall',
  );
}

const installAdvice = ({ name }: Agent) => `Run: thinkspan hook install --agent ${name}`;

async function checkInstalled(agent: Agent, env: Environment, cwd: string): Promise<HookFindings> {
  const named = `The hook for ${agent.title}`;
  const broken = (finding: string, advice = installAdvice(agent)) => failed(finding, advice);
  const settings = await agent.hook.openSettings(env);
  const hooks = settings.find();
  if (!hooks.some(({ role }) => role === 'export')) return { results: [] };
  settings.requireLoadable();

  const events = Object.entries(agent.hook.events);
  const absent = events.map(([name]) => name).filter((name) => !hooks.some(({ event }) => event === name));
  // The first event of each of these two kinds is needed to export each answer. The others only make it send sooner.
  const needed = ['answer', 'end']
    .map((kind) => events.find(([, moment]) => moment === kind)?.[0] ?? '')
    .find((name) => absent.includes(name));
  if (needed) return broken(`${named} is missing from the ${needed} event.`);
  const gone = hooks.flatMap(({ words }) => words.slice(0, 2)).find((path) => !existsSync(path));
  if (gone !== undefined) return broken(`The hook runs ${gone}, which does not exist.`);
  const home = homeOf(hooks[0]) ?? '';
  const stored = readVariables(variablesPath(agent, home));
  if (!stored) return broken(`${named} has lost its stored settings.`);
  const obstacle = await agent.hook.obstacle(env, cwd, hooks);
  if (obstacle) return broken(`${named} is installed, but ${obstacle.finding}.`, obstacle.advice);

  const since = readCoverage(agent, home).since;
  const exporting = { home, destination: readDestination(stored), variables: stored, since };
  const advice = `Start the backend, or correct OTEL_EXPORTER_OTLP_ENDPOINT and its headers. The hook keeps its own copy of those, so then run: thinkspan hook install --agent ${agent.name}`;
  const results = await checkDelivery(agent, named, exporting, advice);
  if (absent.length > 0)
    results.push(
      note(
        `${named} does not run at ${absent.join(', ')}, so spans wait for the end of each answer.`,
        installAdvice(agent),
      ),
    );
  const guard = installedGuard(hooks);
  if (guard) results.push(ok(`The guard is on, set to ${describeSetting(guard)}.`));
  results.push(...checkRecorded(named, stored, 'in your shell, and install the hook again'));
  return { results, exporting };
}

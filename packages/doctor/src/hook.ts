import { existsSync } from 'node:fs';
import { readDestination, type Destination } from '@thinkspan/exporter';
import { counted } from '@thinkspan/helpers';
import type { LogFormat } from '@thinkspan/logs';
import {
  findGuards,
  findHooks,
  hookEvents,
  hookWords,
  PendingSessions,
  readHookSettings,
  SettingsFile,
  SkippedLines,
} from '@thinkspan/logs/export';
import type { Check, Result } from './check.js';
import { checkPartlyTaken, probe } from './delivery.js';

export const checkHook =
  (format: LogFormat): Check =>
  async (env, cwd) => {
    const named = `The hook for ${format.title}`;
    const advice = `Run: thinkspan hook install --agent ${format.name}`;
    const fail = (finding: string, fix = advice): Result[] => [{ status: 'fail', finding, advice: fix }];
    const settings = new SettingsFile(format.hook.settingsPath(env));
    const hooks = findHooks(format, settings);
    const guards = findGuards(settings).map(({ command }) => hookWords(command));
    if (!hooks[0])
      return [
        {
          status: 'note',
          finding: `${named} is not installed, so sessions are not exported as they run.`,
          advice,
        },
      ];

    const absent = hookEvents(format).find((name) => !hooks.some(({ event }) => event === name));
    if (absent) return fail(`${named} is missing from the ${absent} event.`);
    const [node = '', program = '', home = ''] = hookWords(hooks[0].command);
    const gone = [node, program, ...guards.flatMap((words) => words.slice(0, 2))].find(
      (path) => !existsSync(path),
    );
    if (gone !== undefined) return fail(`The hook runs ${gone}, which does not exist.`);
    const stored = readHookSettings(format, home);
    if (!stored) return fail(`${named} has lost its stored settings.`);
    const obstacle = await format.hook.obstacle(env, cwd, hooks);
    if (obstacle) return fail(`${named} is installed, but ${obstacle.finding}.`, obstacle.advice);

    const destination = readDestination(stored);
    return [
      ...checkPastRuns(format, named, home, destination),
      ...guards.map((words): Result => ({
        status: 'ok',
        finding: `The guard is on, set to ${words[3] ?? 'deny'}.`,
      })),
      await probe("The hook's endpoint", destination, 'fail'),
      ...checkPartlyTaken(home, destination),
    ];
  };

function checkPastRuns({ name }: LogFormat, named: string, home: string, destination: Destination): Result[] {
  const failures = new PendingSessions(home, destination)
    .list()
    .flatMap(({ agent, failure }) => (agent === name ? (failure ?? []) : []));
  const skipped = new SkippedLines(home, destination)
    .list()
    .filter(({ agent, path }) => agent === name && existsSync(path));
  const results: Result[] = [
    failures.length > 0
      ? {
          status: 'fail',
          finding: `${named} has ${counted(failures.length, 'session')} undelivered: ${failures[0] ?? ''}`,
          advice: 'Fix the backend. The next run of the hook sends them.',
        }
      : { status: 'ok', finding: `${named} is installed.` },
  ];
  if (skipped[0]) {
    const lines = counted(
      skipped.reduce((sum, { count }) => sum + count, 0),
      'broken line',
    );
    results.push({
      status: 'note',
      finding: `${named} skipped ${lines}, such as ${skipped[0].first}.`,
      advice: `To list them: thinkspan audit --agent ${name}`,
    });
  }
  return results;
}

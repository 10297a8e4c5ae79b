import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { coverageSentence } from '@thinkspan/audit';
import {
  ClaudeSettings,
  findHooks,
  HOOK_EVENTS,
  hookWords,
  PendingSessions,
  projectsFolder,
  readHookSettings,
  userSettingsPath,
} from '@thinkspan/claude-code';
import { readSettings, type Environment } from '@thinkspan/core';
import { readDestination } from '@thinkspan/exporter';
import { counted } from '@thinkspan/helpers';
import { auditInputs, findInputs } from '@thinkspan/inputs';
import type { Check, Result } from './check.js';
import { checkPartlyTaken, probe } from './delivery.js';

const RECENT_DAYS = 7;
const DEFAULT_CLEANUP_DAYS = 30;

/** A setting as Claude Code would find it in this folder, where the nearer file wins. */
function setting(name: string, env: Environment, cwd: string): { value: unknown; path: string } {
  const user = userSettingsPath(env);
  const paths = [join(cwd, '.claude/settings.local.json'), join(cwd, '.claude/settings.json'), user];
  const found = paths.map((path) => ({ value: new ClaudeSettings(path).values[name], path }));
  return found.find(({ value }) => value !== undefined) ?? { value: undefined, path: user };
}

export const checkSummarySetting: Check = (env, cwd) => {
  const { value, path } = setting('showThinkingSummaries', env, cwd);
  const printMode = 'With claude -p, add --thinking-display summarized.';
  return value === true
    ? [{ status: 'ok', finding: 'Interactive Claude Code asks for summaries.', advice: printMode }]
    : [
        {
          status: 'note',
          finding: 'Claude Code does not ask for summaries.',
          advice: `Set "showThinkingSummaries": true in ${path}. ${printMode}`,
        },
      ];
};

export const checkRecentTranscripts: Check = async (env) => {
  const folder = projectsFolder(env);
  const since = Date.now() - RECENT_DAYS * 86_400_000;
  const onProblem = () => undefined;
  const all = existsSync(folder) ? findInputs([folder], onProblem).sessions : [];
  const sessions = all.filter(
    ({ path }) => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since,
  );
  const settings = { ...readSettings(env), captureContent: false };
  const auditor = await auditInputs({ sessions, spanFiles: [] }, { settings, filters: { since }, onProblem });
  const findings = auditor.findings({ skippedLines: 0, skippedFiles: 0 });
  const when = `the last ${counted(RECENT_DAYS, 'day')}`;
  if (findings.turns === 0)
    return [{ status: 'note', finding: `There are no turns from ${when} in ${folder}.` }];
  return [
    {
      status: findings.missing > 0 ? 'note' : 'ok',
      finding: `Transcripts of ${when}: ${coverageSentence(findings)}`,
      advice: findings.causes[0]?.remedy,
    },
  ];
};

export const checkCleanup: Check = (env, cwd) => {
  const { value, path } = setting('cleanupPeriodDays', env, cwd);
  const days = typeof value === 'number' ? value : DEFAULT_CLEANUP_DAYS;
  const finding = `Claude Code deletes transcripts after ${counted(days, 'day')}.`;
  return days > DEFAULT_CLEANUP_DAYS
    ? [{ status: 'ok', finding }]
    : [{ status: 'note', finding, advice: `To keep them longer, raise "cleanupPeriodDays" in ${path}.` }];
};

export const checkHook: Check = async (env, cwd) => {
  const advice = 'Run: thinkspan hook install';
  const fail = (finding: string, fix = advice): Result[] => [{ status: 'fail', finding, advice: fix }];
  const hooks = findHooks(new ClaudeSettings(userSettingsPath(env)));
  if (!hooks[0])
    return [
      {
        status: 'note',
        finding: 'The hook is not installed, so sessions are not exported as they run.',
        advice,
      },
    ];

  const absent = HOOK_EVENTS.find((name) => !hooks.some(({ event }) => event === name));
  if (absent) return fail(`The hook is missing from the ${absent} event.`);
  const [node = '', program = '', home = ''] = hookWords(hooks[0].command);
  const gone = [node, program].find((path) => !existsSync(path));
  if (gone !== undefined) return fail(`The hook runs ${gone}, which does not exist.`);
  const stored = readHookSettings(home);
  if (!stored) return fail("The hook's stored settings are gone.");
  const disabled = setting('disableAllHooks', env, cwd);
  if (disabled.value === true)
    return fail(
      'The hook is installed, but all hooks are turned off.',
      `Remove "disableAllHooks" from ${disabled.path}.`,
    );

  const destination = readDestination(stored);
  const failures = new PendingSessions(home, destination).list().flatMap(({ failure }) => failure ?? []);
  return [
    ...(failures.length > 0
      ? fail(
          `The hook has ${counted(failures.length, 'session')} undelivered: ${failures[0] ?? ''}`,
          'Fix the backend. The next run of the hook sends them.',
        )
      : [{ status: 'ok' as const, finding: 'The hook is installed.' }]),
    await probe("The hook's endpoint", destination, 'fail'),
    ...checkPartlyTaken(home, destination),
  ];
};

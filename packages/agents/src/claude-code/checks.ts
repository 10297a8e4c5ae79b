import type { Environment } from '@thinkspan/core';
import { counted, messageOf } from '@thinkspan/helpers';
import { fail, note, ok, type Check, type Result } from '../check.js';
import { SettingsFile } from '../settings/settings-file.js';
import { userSettingsPath } from './folders.js';
import { claudeSetting, settingsPaths } from './settings.js';
import { requireLoadable } from './settings-values.js';

const DEFAULT_CLEANUP_DAYS = 30;
const YEAR_DAYS = 365;

const checkSettingsFiles: Check = (env, cwd) =>
  settingsPaths(env, cwd).flatMap((path): Result[] => {
    try {
      requireLoadable(path);
      return [];
    } catch (error) {
      return [fail(messageOf(error))];
    }
  });

const noteBlindSpots: Check = () => [
  note(
    "claude --bare runs no hook, the Agent SDK's persistSession: false leaves nothing to export, and IDE extensions ignore the summary setting.",
    'For summaries in an IDE extension, set its ANTHROPIC_BASE_URL to a thinkspan proxy --summaries always.',
  ),
];

const checkSummarySetting: Check = (env, cwd) => {
  const { value, path } = claudeSetting('showThinkingSummaries', env, cwd);
  const printMode = 'With claude -p, add --thinking-display summarized.';
  return value === true
    ? [ok('Interactive Claude Code asks for summaries.', printMode)]
    : [
        note(
          'Claude Code does not ask for summaries.',
          `Set "showThinkingSummaries": true in ${path}. ${printMode}`,
        ),
      ];
};

const checkCleanup: Check = (env, cwd) => {
  const { value, path } = claudeSetting('cleanupPeriodDays', env, cwd);
  const days = typeof value === 'number' ? value : DEFAULT_CLEANUP_DAYS;
  const finding = `Claude Code deletes transcripts after ${counted(days, 'day')}.`;
  return days > DEFAULT_CLEANUP_DAYS
    ? [ok(finding)]
    : [note(finding, `To keep them longer, raise "cleanupPeriodDays" in ${path}.`)];
};

export const checks = [checkSettingsFiles, checkSummarySetting, checkCleanup, noteBlindSpots];

export function fix(env: Environment): string[] {
  const settings = new SettingsFile(userSettingsPath(env));
  const values = settings.requireStrict();
  const keepsLong = typeof values.cleanupPeriodDays === 'number' && values.cleanupPeriodDays >= YEAR_DAYS;
  const changes = Object.entries({
    ...(values.showThinkingSummaries !== true && { showThinkingSummaries: true }),
    ...(!keepsLong && { cleanupPeriodDays: YEAR_DAYS }),
  });
  for (const [name, value] of changes) settings.set([name], value);
  settings.save();
  return changes.map(([name, value]) => {
    const before = name in values ? `, which was ${JSON.stringify(values[name])},` : '';
    return `Set "${name}"${before} to ${String(value)} in ${settings.path}.`;
  });
}

import { counted, messageOf } from '@thinkspan/helpers';
import { claudeSetting, requireLoadable, settingsPaths } from '@thinkspan/agents/claude-code/settings';
import type { Check, Result } from './check.js';

const DEFAULT_CLEANUP_DAYS = 30;

export const checkSettingsFiles: Check = (env, cwd) =>
  settingsPaths(env, cwd).flatMap((path): Result[] => {
    try {
      requireLoadable(path);
      return [];
    } catch (error) {
      return [{ status: 'fail', finding: messageOf(error) }];
    }
  });

export const noteBlindSpots: Check = () => [
  {
    status: 'note',
    finding:
      "claude --bare runs no hook, the Agent SDK's persistSession: false leaves nothing to export, and IDE extensions ignore the summary setting.",
  },
];

export const checkSummarySetting: Check = (env, cwd) => {
  const { value, path } = claudeSetting('showThinkingSummaries', env, cwd);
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

export const checkCleanup: Check = (env, cwd) => {
  const { value, path } = claudeSetting('cleanupPeriodDays', env, cwd);
  const days = typeof value === 'number' ? value : DEFAULT_CLEANUP_DAYS;
  const finding = `Claude Code deletes transcripts after ${counted(days, 'day')}.`;
  return days > DEFAULT_CLEANUP_DAYS
    ? [{ status: 'ok', finding }]
    : [{ status: 'note', finding, advice: `To keep them longer, raise "cleanupPeriodDays" in ${path}.` }];
};

import { counted } from '@thinkspan/helpers';
import { claudeSetting } from '@thinkspan/logs';
import type { Check } from './check.js';

const DEFAULT_CLEANUP_DAYS = 30;

export const checkSummarySetting: Check = async (env, cwd) => {
  const { value, path } = await claudeSetting('showThinkingSummaries', env, cwd);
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

export const checkCleanup: Check = async (env, cwd) => {
  const { value, path } = await claudeSetting('cleanupPeriodDays', env, cwd);
  const days = typeof value === 'number' ? value : DEFAULT_CLEANUP_DAYS;
  const finding = `Claude Code deletes transcripts after ${counted(days, 'day')}.`;
  return days > DEFAULT_CLEANUP_DAYS
    ? [{ status: 'ok', finding }]
    : [{ status: 'note', finding, advice: `To keep them longer, raise "cleanupPeriodDays" in ${path}.` }];
};

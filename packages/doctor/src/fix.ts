import type { Environment } from '@thinkspan/core';
import { userSettingsPath } from '@thinkspan/agents/claude-code/folders';
import { SettingsFile } from '@thinkspan/agents/settings';

const YEAR_DAYS = 365;

/** Makes the safe changes to the user's own Claude Code settings, and returns a sentence for each. */
export function fixClaudeSettings(env: Environment): string[] {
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

import type { Environment } from '@thinkspan/core';
import { messageOf } from '@thinkspan/helpers';
import type { Agent } from '@thinkspan/agents';
import type { Check, Result } from './check.js';
import { checkCleanup, checkSettingsFiles, checkSummarySetting, noteBlindSpots } from './claude-code.js';
import { checkCodexSummaries } from './codex.js';
import { checkHook } from './hook.js';
import { checkRecentLogs } from './recent-logs.js';
import { checkEndpoint, checkJournal, checkJournalApplies } from './delivery.js';
import { checkClients } from './clients.js';

export { fixClaudeSettings } from './fix.js';
export type { Status } from './check.js';

/** The settings that are worth checking, for the agents that have any. */
const SETTINGS_CHECKS: Record<string, Check[]> = {
  'claude-code': [checkSettingsFiles, checkSummarySetting, checkCleanup, noteBlindSpots],
  codex: [checkCodexSummaries],
};

export async function diagnose(agents: Agent[], env: Environment, cwd: string): Promise<Result[]> {
  const ofAgents = agents.flatMap((format) => [
    ...(SETTINGS_CHECKS[format.name] ?? []),
    checkRecentLogs(format),
    checkHook(format),
  ]);
  const results: Result[] = [];
  for (const check of [...ofAgents, checkEndpoint, checkJournal, checkJournalApplies, checkClients]) {
    try {
      results.push(...(await check(env, cwd)));
    } catch (error) {
      // Several checks read the same settings, and one report of a broken file is enough.
      const finding = messageOf(error);
      if (!results.some((result) => result.finding === finding)) results.push({ status: 'fail', finding });
    }
  }
  return results;
}

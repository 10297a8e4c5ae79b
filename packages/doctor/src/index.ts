import type { Environment } from '@thinkspan/core';
import { messageOf } from '@thinkspan/helpers';
import type { Result } from './check.js';
import { checkCleanup, checkHook, checkRecentTranscripts, checkSummarySetting } from './claude-code.js';
import { checkEndpoint, checkJournal, checkJournalApplies } from './delivery.js';
import { checkClients } from './clients.js';

export type { Status } from './check.js';

const CHECKS = [
  checkSummarySetting,
  checkRecentTranscripts,
  checkCleanup,
  checkHook,
  checkEndpoint,
  checkJournal,
  checkJournalApplies,
  checkClients,
];

export async function diagnose(env: Environment, cwd: string): Promise<Result[]> {
  const results: Result[] = [];
  for (const check of CHECKS) {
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

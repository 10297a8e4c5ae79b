// What a hook's past runs have left, and whether its backend answers.

import { existsSync } from 'node:fs';
import type { Environment } from '@thinkspan/core';
import type { Destination } from '@thinkspan/exporter';
import { counted } from '@thinkspan/helpers';
import { hasExited } from '@thinkspan/helpers/files';
import type { Agent } from '@thinkspan/agents';
import { LostSessions, PendingSessions, SkippedLines } from '@thinkspan/hook';
import type { Result } from '@thinkspan/agents';
import { checkPartlyTaken, probe } from './delivery.js';
import { recentSince } from './recent-logs.js';

/** A hook or plugin that should have exported each session from `since` on. */
export interface Exporting {
  home: string;
  destination: Destination;
  variables?: Environment;
  since: number;
}

export interface HookFindings {
  results: Result[];
  exporting?: Exporting;
}

export async function checkDelivery(
  format: Agent,
  named: string,
  { home, destination, variables }: Exporting,
  advice: string,
): Promise<Result[]> {
  return [
    ...checkPastRuns(format, named, home, destination),
    await probe("The hook's endpoint", destination, 'fail', advice, variables),
    ...checkPartlyTaken(home, destination),
  ];
}

function checkPastRuns({ name }: Agent, named: string, home: string, destination: Destination): Result[] {
  const pending = new PendingSessions(home, destination);
  const failures = pending.list().flatMap((session) => {
    const { agent, failure, owner, endedAt } = session;
    if (agent !== name) return [];
    if (failure !== undefined) return failure;
    if (endedAt === undefined) return owner !== undefined && hasExited(owner) ? 'the agent was killed.' : [];
    // The agent's process is ignored here, because an export can still be running just after the agent exits.
    return pending.isLeftOver({ ...session, owner: undefined }) ? 'its export was cut short.' : [];
  });
  const skipped = new SkippedLines(home, destination)
    .list()
    .filter(({ agent, path }) => agent === name && existsSync(path));
  const results: Result[] = [
    failures.length > 0
      ? {
          status: 'fail',
          finding: `${named} has ${counted(failures.length, 'session')} undelivered: ${failures[0] ?? ''}`,
          advice: 'The next run of the hook sends them, once the backend is up.',
        }
      : { status: 'ok', finding: `${named} is installed.` },
  ];
  const lost = new LostSessions(home, destination)
    .list()
    .filter(({ agent, at, path }) => agent === name && at >= recentSince() && !existsSync(path));
  if (lost[0])
    results.push({
      status: 'note',
      finding: `${named} could not export ${counted(lost.length, 'recent session')} whose log was not saved, or was deleted first, such as ${lost[0].path}.`,
    });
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

// What a hook's past runs have left, and whether its backend answers.

import type { Environment } from '@thinkspan/core';
import { exportStateFolder, type Destination } from '@thinkspan/exporter';
import { counted } from '@thinkspan/helpers';
import { fail, note, ok, type Agent, type Result } from '@thinkspan/agents';
import { PendingSessions, wasKilled } from '@thinkspan/hook';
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

export const failed = (finding: string, advice: string): HookFindings => ({
  results: [fail(finding, advice)],
});

export async function checkDelivery(
  agent: Agent,
  named: string,
  { home, destination, variables }: Exporting,
  advice: string,
): Promise<Result[]> {
  return [
    ...checkPastRuns(agent, named, home, destination),
    await probe("The hook's endpoint", destination, fail, advice, variables),
    ...checkPartlyTaken(home, destination),
  ];
}

function checkPastRuns(agent: Agent, named: string, home: string, destination: Destination): Result[] {
  const pending = new PendingSessions(exportStateFolder(home, destination));
  const notes = pending.list(agent);
  const failures = notes.flatMap((session) => {
    const { isLost, failure, endedAt } = session;
    if (isLost) return [];
    if (failure !== undefined) return failure;
    if (endedAt === undefined) return wasKilled(session) ? 'the agent was killed.' : [];
    // The agent's process is ignored here, because an export can still be running just after the agent exits.
    return pending.isLeftOver({ ...session, owner: undefined }) ? 'its export was cut short.' : [];
  });
  const results: Result[] = [
    failures.length > 0
      ? fail(
          `${named} has ${counted(failures.length, 'session')} undelivered: ${failures[0] ?? ''}`,
          'The next session sends them, and so does: npx thinkspan flush',
        )
      : ok(`${named} is installed.`),
  ];
  const lost = notes.filter(
    ({ isLost, at, path }) => isLost === true && at >= recentSince() && !agent.store.sessionOf(path).hasMain,
  );
  if (lost[0])
    results.push(
      note(
        `${named} could not export ${counted(lost.length, 'recent session')} whose log was not saved, or was deleted first, such as ${lost[0].path}.`,
      ),
    );
  return results;
}

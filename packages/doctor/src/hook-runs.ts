// What a hook's past runs have left, and whether its backend answers.

import { existsSync } from 'node:fs';
import type { Destination } from '@thinkspan/exporter';
import { counted } from '@thinkspan/helpers';
import { hasExited } from '@thinkspan/helpers/files';
import type { LogFormat } from '@thinkspan/logs';
import { PendingSessions, SkippedLines } from '@thinkspan/logs/export';
import type { Result } from './check.js';
import { checkPartlyTaken, probe } from './delivery.js';

export async function checkDelivery(
  format: LogFormat,
  named: string,
  home: string,
  destination: Destination,
): Promise<Result[]> {
  return [
    ...checkPastRuns(format, named, home, destination),
    await probe("The hook's endpoint", destination, 'fail'),
    ...checkPartlyTaken(home, destination),
  ];
}

function checkPastRuns({ name }: LogFormat, named: string, home: string, destination: Destination): Result[] {
  const failures = new PendingSessions(home, destination)
    .list()
    .flatMap(({ agent, failure, owner, endedAt }) => {
      const wasKilled = owner !== undefined && endedAt === undefined && hasExited(owner);
      return agent === name ? (failure ?? (wasKilled ? 'the agent was killed.' : [])) : [];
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

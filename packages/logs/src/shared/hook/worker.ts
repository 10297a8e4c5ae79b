// The detached process that a hook starts. Its arguments are the agent, its log, the hook's event, and the time.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readSettings } from '@thinkspan/core';
import { BackendTarget, readDestination, SpanExport, thinkspanHome } from '@thinkspan/exporter';
import { messageOf } from '@thinkspan/helpers';
import { formatNamed } from '../../table.js';
import { SessionExporter } from '../session-exporter.js';
import { IDLE_MS } from '../timing.js';
import { PendingSessions, SkippedLines, type PendingSession } from './pending.js';

/** A hook can fire before the last message is on disk, so the worker waits, and then waits while there is more. */
const STEP_MS = 500;
const MAX_STEPS = 30;

const home = thinkspanHome(process.env);
const destination = readDestination(process.env);
const pending = new PendingSessions(home, destination);
const skipped = new SkippedLines(home, destination);

/** Returns whether the backend took everything. */
async function exportSession(session: PendingSession, maxSteps: number): Promise<boolean> {
  const { path, agent, at, endedAt } = session;
  let failure: string | undefined;
  const problems = new Set<string>();
  const target = new BackendTarget(destination, home, {
    skipPartlyTaken: true,
    onRefusal: (reason) => (failure = reason),
  });
  const exporter = new SessionExporter(new SpanExport(target), {
    settings: readSettings(process.env),
    onProblem: (problem) =>
      problems.add(`${problem.path}${problem.line ? `:${String(problem.line)}` : ''}: ${problem.reason}`),
  });
  try {
    for (let step = 0, isBusy = true; isBusy && step < maxSteps; step++) {
      await sleep(STEP_MS);
      const files = formatNamed(agent).sessionOf(path);
      await exporter.export(files, { endedAt, restedAt: at });
      await exporter.flush();
      isBusy = exporter.isBusy(files.path);
    }
  } catch (error) {
    failure = messageOf(error);
  }
  const [first] = problems;
  if (first !== undefined) skipped.put({ path, agent, count: problems.size, first });
  if (failure !== undefined) pending.put({ ...session, failure });
  else if (exporter.running === 0) pending.delete(session);
  return failure === undefined;
}

const [agent = '', log = '', event, time] = process.argv.slice(2);
const at = Number(time);
const own = { path: resolve(log), agent, at, endedAt: event === 'SessionEnd' ? at : undefined };
pending.put(own);
if (await exportSession(own, MAX_STEPS)) {
  // These found the backend down, or were killed with no last hook. Another agent's hook has other settings.
  for (const other of pending.list()) {
    if (other.agent === agent && (other.failure !== undefined || Date.now() - other.at > IDLE_MS))
      await exportSession(other, 1);
  }
}
for (const note of skipped.list()) if (!existsSync(note.path)) skipped.delete(note);

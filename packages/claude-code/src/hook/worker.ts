// The detached process that a hook starts. Its arguments are a transcript and, if it is over, when it ended.

import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readSettings } from '@thinkspan/core';
import { BackendTarget, readDestination, SpanExport, thinkspanHome } from '@thinkspan/exporter';
import { messageOf } from '@thinkspan/helpers';
import { SessionExporter } from '../session-exporter.js';
import { IDLE_MS } from '../spans/session-reader.js';
import { sessionAt } from '../transcript/sessions.js';
import { PendingSessions, type PendingSession } from './pending.js';

/** A hook can fire before the last message is on disk, so the worker waits, and then waits while there is more. */
const STEP_MS = 500;
const MAX_STEPS = 30;

const home = thinkspanHome(process.env);
const destination = readDestination(process.env);
const pending = new PendingSessions(home, destination);

/** Returns whether the backend took everything. */
async function exportSession(session: PendingSession, maxSteps: number): Promise<boolean> {
  let failure: string | undefined;
  const target = new BackendTarget(destination, home, {
    skipPartlyTaken: true,
    onRefusal: (reason) => (failure = reason),
  });
  const exporter = new SessionExporter(new SpanExport(target), {
    settings: readSettings(process.env),
    onProblem: () => undefined,
  });
  try {
    for (let step = 0; step === 0 || (step < maxSteps && exporter.isBusy(session.path)); step++) {
      await sleep(STEP_MS);
      await exporter.export(sessionAt(session.path), session);
      await exporter.flush();
    }
  } catch (error) {
    failure = messageOf(error);
  }
  if (failure !== undefined) pending.put({ ...session, failure });
  else if (exporter.running.length === 0) pending.delete(session);
  return failure === undefined;
}

const [transcript = '', ended] = process.argv.slice(2);
const own = { path: resolve(transcript), at: Date.now(), endedAt: ended ? Number(ended) : undefined };
pending.put(own);
if (await exportSession(own, MAX_STEPS)) {
  // These are sessions that found the backend down, or that were killed with no last hook.
  for (const other of pending.list()) {
    if (other.failure !== undefined || Date.now() - other.at > IDLE_MS) await exportSession(other, 1);
  }
}

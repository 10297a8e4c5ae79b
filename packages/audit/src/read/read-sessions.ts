import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Row, RowOptions } from '../row.js';
import type { ReadOptions, Session } from '@thinkspan/logs';
import { sessionRows, type Done, type Task } from './session-rows.js';

const MIB = 1024 * 1024;
/** Below this, threads cost more to start than they save. */
const WORTH_THREADS_BYTES = 48 * MIB;
const TASK_BYTES = 4 * MIB;
/** A thread hands over its rows all at once, so a larger session is streamed here instead. */
const LARGEST_TASK_BYTES = 64 * MIB;
/** Each thread takes some 50 MB of memory. */
const THREADS = Math.min(availableParallelism(), 3);

/** Gives the rows of sessions in their order, on which the owner of a copied turn depends. Much input is read on threads. */
export async function readSessions(
  sessions: Session[],
  options: ReadOptions & RowOptions,
  onRow: (row: Row) => void,
): Promise<void> {
  const readHere = (some: Session[]) => {
    for (const session of some) for (const row of sessionRows(session, options)) onRow(row);
  };
  const batches = toBatches(sessions);
  const shared = batches.filter(({ bytes }) => bytes <= LARGEST_TASK_BYTES);
  if (THREADS < 2 || shared.reduce((sum, { bytes }) => sum + bytes, 0) < WORTH_THREADS_BYTES) {
    readHere(sessions);
    return;
  }

  const { Tinypool } = await import('tinypool');
  const pool = new Tinypool({
    filename: new URL('audit-worker.mjs', import.meta.url).href,
    minThreads: THREADS,
    maxThreads: THREADS,
    concurrentTasksPerWorker: 2,
    resourceLimits: { maxYoungGenerationSizeMb: 12 },
  });
  const { onProblem, ...sendable } = options;
  const results = new Map<Batch, Promise<string>>();
  try {
    for (const batch of batches) {
      // Only a few run ahead, so that finished rows do not pile up.
      for (const next of shared.splice(0, THREADS * 3 - results.size)) {
        const result = pool.run({
          sessions: next.sessions,
          options: sendable,
        } satisfies Task) as Promise<string>;
        // A failure is met in its turn, below, or not at all if an earlier one ends the run.
        result.catch(() => undefined);
        results.set(next, result);
      }
      const result = results.get(batch);
      if (!result) {
        readHere(batch.sessions);
        continue;
      }
      const { rows, problems } = JSON.parse(await result) as Done;
      results.delete(batch);
      for (const problem of problems) onProblem(problem);
      for (const row of rows) onRow(row);
    }
  } finally {
    await pool.destroy();
  }
}

interface Batch {
  sessions: Session[];
  bytes: number;
}

function toBatches(sessions: Session[]): Batch[] {
  const batches: Batch[] = [];
  for (const session of sessions) {
    let last = batches.at(-1);
    if (!last || last.bytes >= TASK_BYTES) batches.push((last = { sessions: [], bytes: 0 }));
    last.sessions.push(session);
    for (const path of [session.path, ...session.subagents])
      last.bytes += statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  }
  return batches;
}

import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { storeOf, type Session } from '@thinkspan/agents';
import type { Row } from '../row.js';
import { readTask, sessionRows, type Done, type SessionOptions } from './session-rows.js';

const MIB = 1024 * 1024;
/** Below this, threads cost more to start than they save. */
const WORTH_THREADS_BYTES = 48 * MIB;
const TASK_BYTES = 4 * MIB;
/** A thread hands over its rows all at once, so a larger session is streamed here instead. */
const LARGEST_TASK_BYTES = 64 * MIB;
/** Besides this thread. Each takes some 70 MB of memory. */
const WORKERS = Math.min(availableParallelism() - 1, 2);
const TASKS_A_WORKER = 3;
/** Only a few batches are read ahead, so that finished rows do not pile up. */
const MOST_AHEAD = 12;

interface Batch {
  sessions: Session[];
  bytes: number;
}

/** Gives the rows of sessions in their order, on which the owner of a copied turn depends. Much input is read on threads. */
export async function readSessions(
  sessions: Session[],
  options: SessionOptions,
  onRow: (row: Row) => void,
): Promise<void> {
  const readHere = (some: Session[]) => {
    for (const session of some) for (const row of sessionRows(session, options)) onRow(row);
  };
  const batches = toBatches(sessions);
  const waiting = batches.filter(({ bytes }) => bytes <= LARGEST_TASK_BYTES);
  if (WORKERS < 1 || waiting.reduce((sum, { bytes }) => sum + bytes, 0) < WORTH_THREADS_BYTES) {
    readHere(sessions);
    return;
  }

  const { Tinypool } = await import('tinypool');
  const pool = new Tinypool({
    filename: new URL('audit-worker.mjs', import.meta.url).href,
    minThreads: WORKERS,
    maxThreads: WORKERS,
    concurrentTasksPerWorker: TASKS_A_WORKER,
    resourceLimits: { maxYoungGenerationSizeMb: 24 },
  });
  const { onProblem, ...sendable } = options;
  const taskOf = (batch: Batch) => ({ sessions: batch.sessions, options: sendable });
  const results = new Map<Batch, Done | Promise<Done>>();
  const running = new Set<Batch>();
  const takeNext = () => (results.size < MOST_AHEAD ? waiting.shift() : undefined);
  const feedWorkers = () => {
    for (let next; running.size < WORKERS * TASKS_A_WORKER && (next = takeNext());) {
      const batch = next;
      const result = pool.run(taskOf(batch)).then((json: string) => JSON.parse(json) as Done);
      // A failure is thrown below, when this batch is awaited, unless an earlier failure ends the run first.
      result.finally(() => running.delete(batch)).catch(() => undefined);
      running.add(batch);
      results.set(batch, result);
    }
  };
  try {
    for (const batch of batches) {
      feedWorkers();
      // This thread reads too, rather than wait.
      while (running.has(batch)) {
        const next = takeNext();
        if (!next) break;
        results.set(next, readTask(taskOf(next)));
        await nextTurn();
        feedWorkers();
      }
      const done = await results.get(batch);
      results.delete(batch);
      if (!done) {
        if (waiting[0] === batch) waiting.shift();
        readHere(batch.sessions);
      }
      for (const problem of done?.problems ?? []) onProblem(problem);
      for (const row of done?.rows ?? []) onRow(row);
    }
  } finally {
    await pool.destroy();
  }
}

function toBatches(sessions: Session[]): Batch[] {
  const batches: Batch[] = [];
  for (const session of sessions) {
    let last = batches.at(-1);
    if (!last || last.bytes >= TASK_BYTES) batches.push((last = { sessions: [], bytes: 0 }));
    last.sessions.push(session);
    last.bytes += storeOf(session).sizeOf(session);
  }
  return batches;
}

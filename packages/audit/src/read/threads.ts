import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { storeOf, type Session } from '@thinkspan/agents';
import readTask, { readPacked, type PackedReading, type Task } from './session-rows.js';

const MIB = 1024 * 1024;
/** Below this, threads cost more to start than they save. */
const WORTH_THREADS_BYTES = 48 * MIB;
const TASK_BYTES = 4 * MIB;
/** Besides this thread. Each takes some 70 MB of memory. */
const WORKERS = Math.min(availableParallelism() - 1, 2);
const TASKS_A_WORKER = 3;
/** Only a few batches are read ahead, so that finished rows do not pile up. */
const MOST_AHEAD = 12;

interface Batch {
  sessions: Session[];
  bytes: number;
}

export const areWorthThreads = (sessions: Session[]) => areWorthSharing(toBatches(sessions));

const areWorthSharing = (batches: Batch[]) =>
  WORKERS > 0 &&
  batches.length > 1 &&
  batches.reduce((sum, batch) => sum + batch.bytes, 0) >= WORTH_THREADS_BYTES;

/** Gives one reading for each session, in their order. Much input is shared with other threads. */
export async function* readOnThreads({ sessions, options }: Task): AsyncGenerator<PackedReading, undefined> {
  const batches = toBatches(sessions);
  if (!areWorthSharing(batches)) {
    for (const session of sessions) yield readPacked(session, options);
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
  const waiting = [...batches];
  const taskOf = (batch: Batch) => ({ sessions: batch.sessions, options });
  const results = new Map<Batch, PackedReading[] | Promise<PackedReading[]>>();
  const running = new Set<Batch>();
  const takeNext = () => (results.size < MOST_AHEAD ? waiting.shift() : undefined);
  const feedWorkers = () => {
    for (let next; running.size < WORKERS * TASKS_A_WORKER && (next = takeNext());) {
      const batch = next;
      const result = pool.run(taskOf(batch)) as Promise<PackedReading[]>;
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
      for (let next; running.has(batch) && (next = takeNext());) {
        results.set(next, readTask(taskOf(next)));
        await nextTurn();
        feedWorkers();
      }
      yield* await (results.get(batch) ?? readTask(taskOf(batch)));
      results.delete(batch);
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

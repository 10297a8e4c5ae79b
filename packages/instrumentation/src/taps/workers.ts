import { subscribe } from 'node:diagnostics_channel';
import {
  getEnvironmentData,
  isMainThread,
  setEnvironmentData,
  threadId,
  type Worker,
} from 'node:worker_threads';
import { warnOnce } from '../guard.js';

const KEY = 'thinkspan.traced-threads';
const SLOTS = 1024;
const TIME_TO_LOAD_MS = 30_000;
/** Other packages, such as loggers and loaders, start threads only for their own code. */
const OF_A_LIBRARY = /[\\/]node_modules[\\/](?!.*(piscina|tinypool|workerpool|poolifier|threads|bull|bree))/;

/** A thread has a `fetch` of its own. This says so, once, when the app starts one that does not load Thinkspan. */
export function warnOfUntracedThreads(): void {
  const traced =
    (getEnvironmentData(KEY) as Uint8Array | undefined) ?? new Uint8Array(new SharedArrayBuffer(SLOTS));
  traced[threadId % SLOTS] = 1;
  if (!isMainThread) return;
  setEnvironmentData(KEY, traced);
  subscribe('worker_threads', (message) => {
    const frames = new Error().stack?.split('\n').slice(2) ?? [];
    const caller = frames.find((frame) => !frame.includes('node:'));
    if (
      caller === undefined ||
      OF_A_LIBRARY.test(caller) ||
      frames.some((frame) => frame.includes('modules/esm/hooks'))
    )
      return;
    const { worker } = message as { worker: Worker };
    const slot = worker.threadId % SLOTS;
    const check = () => {
      clearTimeout(timer);
      if (traced[slot]) return;
      warnOnce(
        'thread',
        "model calls in a worker thread are not recorded. Import 'thinkspan/register' there too, or start Node.js with --require thinkspan/register.",
      );
    };
    const timer = setTimeout(check, TIME_TO_LOAD_MS).unref();
    worker.once('exit', check);
  });
}

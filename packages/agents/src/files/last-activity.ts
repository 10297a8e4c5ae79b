import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { attempt } from '@thinkspan/helpers';
import { timeOf } from '../engine/timing.js';

const tail = Buffer.alloc(8 * 1024);

/** The last time that a log gives, found from its end. Reading the session reports what is wrong with it. */
export function lastTimestamp(path: string): number | undefined {
  const file = attempt(() => openSync(path, 'r'));
  if (file === undefined) return undefined;
  const found = attempt(() => {
    // A long tool result can follow the last timestamp. The reads overlap, so that none is cut in two.
    for (let end = fstatSync(file).size; end > 0; end -= tail.length - 100) {
      const count = readSync(file, tail, { position: Math.max(0, end - tail.length) });
      const last = [...tail.toString('latin1', 0, count).matchAll(/"timestamp": ?"([^"]+)"/g)].at(-1);
      if (last) return last[1];
    }
    return undefined;
  });
  closeSync(file);
  return timeOf(found);
}

// Reads a log from its end, so that the file's size does not matter.

import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { asObject, hasText, parseJson, type JsonObject } from '@thinkspan/helpers';
import { timeOf } from '../engine/timing.js';
import { lastTimestamp } from './last-activity.js';

/** How many bytes to look at, in turn. Other calls' results can stand between a turn and the file's end. */
const WINDOWS = [2 ** 17, 2 ** 21, 2 ** 25];

export interface Tail {
  lines: string[];
  /** It begins where the file does. */
  isWhole: boolean;
}

/** Ever longer ends of a log, until one is all of it. */
function* tailsOf(path: string): Generator<Tail, void> {
  for (const size of WINDOWS) {
    const file = openSync(path, 'r');
    let tail: Tail;
    try {
      const end = fstatSync(file).size;
      const bytes = Buffer.allocUnsafe(Math.min(size, end));
      const length = readSync(file, bytes, { position: end - bytes.length });
      const isWhole = end <= size;
      // A window can begin within a line, and the last may be half written.
      const lines = new TextDecoder().decode(bytes.subarray(0, length)).split('\n');
      tail = { lines: lines.slice(isWhole ? 0 : 1, -1).filter(hasText), isWhole };
    } finally {
      closeSync(file);
    }
    yield tail;
    if (tail.isWhole) return;
  }
}

/** Looks for a turn in `reach` windows. It goes on for the first turn of a window, which may have begun before it. */
export function searchTail<Turn>(
  path: string,
  reach: number,
  look: (lines: string[]) => { turn: Turn; isFirst: boolean } | undefined,
): Turn | undefined {
  let looks = 0;
  for (const { lines, isWhole } of tailsOf(path)) {
    const found = look(lines);
    if (found && (isWhole || !found.isFirst)) return found.turn;
    if (++looks >= reach && !found) break;
  }
  return undefined;
}

/** The records from the last that `isStart` picks, or else all of them. It throws if they are more than 32 MiB. */
export function recordsSince(path: string, isStart?: (record: JsonObject) => boolean): JsonObject[] {
  for (const { lines, isWhole } of tailsOf(path)) {
    const records: JsonObject[] = [];
    for (const line of lines.reverse()) {
      const record = asObject(parseJson(line));
      records.push(record);
      if (isStart?.(record)) return records.reverse();
    }
    if (isWhole) return records.reverse();
  }
  throw new Error(`The work on this prompt takes more than 32 MiB of ${path}.`);
}

/** The records of each subagent that has worked since a prompt's record, even one that began before it. */
export function subagentsSince(paths: string[], prompt: JsonObject): JsonObject[][] {
  const since = timeOf(prompt.timestamp) ?? 0;
  return paths.filter((path) => (lastTimestamp(path) ?? Infinity) >= since).map((path) => recordsSince(path));
}

// Reads a log from its end, so that the file's size does not matter.

import { statSync } from 'node:fs';
import type { TurnRecord } from '@thinkspan/core';
import { asObject, attempt, hasText, parseJson, type JsonObject } from '@thinkspan/helpers';
import { decodeText } from '@thinkspan/helpers/files';
import { timeOf } from '../engine/timing.js';
import { readBytes } from './read-bytes.js';

/** How many bytes to look at, in turn. Other calls' results can stand between a turn and the file's end. */
const WINDOWS = [2 ** 17, 2 ** 21, 2 ** 25];
const TIMESTAMP_WINDOW = 8 * 1024;

/** The last time that a log gives. Reading the session reports what is wrong with it. */
export function lastTimestamp(path: string): number | undefined {
  return attempt(() => {
    // A long tool result can follow the last timestamp. The reads overlap, so that none is cut in two.
    for (let end = statSync(path).size; end > 0; end -= TIMESTAMP_WINDOW - 100) {
      const start = Math.max(0, end - TIMESTAMP_WINDOW);
      const text = readBytes(path, start, start + TIMESTAMP_WINDOW).toString('latin1');
      const last = [...text.matchAll(/"timestamp": ?"([^"]+)"/g)].at(-1);
      if (last) return timeOf(last[1]);
    }
    return undefined;
  });
}

/** Ever longer ends of a log, until one is the whole of it. */
function* tailsOf(path: string): Generator<{ lines: string[]; isWhole: boolean }, void> {
  for (const window of WINDOWS) {
    const { size } = statSync(path);
    const isWhole = size <= window;
    // A window can begin within a line, and the last may be half written.
    const lines = decodeText(readBytes(path, size - window, size)).split('\n');
    yield { lines: lines.slice(isWhole ? 0 : 1, -1).filter(hasText), isWhole };
    if (isWhole) return;
  }
}

export interface Found<Turn = TurnRecord> {
  turn: Turn;
  /** It is the first turn of its window, and so may have begun before it. */
  isFirst: boolean;
  /** Nothing ties the call to it, so a likelier turn may lie before the window. */
  isGuess?: boolean;
}

/** Looks for a turn in `reach` windows, and in more if it may have only a part of it. */
export function searchTail<Turn>(
  path: string,
  reach: number,
  look: (lines: string[]) => Found<Turn> | undefined,
): Turn | undefined {
  let looks = 0;
  for (const { lines, isWhole } of tailsOf(path)) {
    const found = look(lines);
    // A guess is common, so it is worth only one wider look.
    const mayImprove = found && (found.isFirst || (found.isGuess && looks === 0));
    if (found && (isWhole || !mayImprove)) return found.turn;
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

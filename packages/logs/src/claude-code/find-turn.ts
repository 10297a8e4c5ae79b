// Finds the turn behind a tool call from the end of a transcript, so that the file's size does not matter.

import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Settings, TurnRecord } from '@thinkspan/core';
import { asObject, parseJson } from '@thinkspan/helpers';
import { Attempts } from './attempts.js';
import { readEntry } from './entry.js';
import { OpenTurn } from './open-turn.js';

/** How many bytes to look at, in turn. Other calls' results can stand between a turn and the file's end. */
const WINDOWS = [2 ** 17, 2 ** 21, 2 ** 25];

/** The turn of a call that has no result yet, if its line is on disk. `tries` limits how far back to look for that. */
export function findTurn(
  path: string,
  callId: string,
  settings: Settings,
  tries: number,
): TurnRecord | undefined {
  for (const [index, size] of WINDOWS.entries()) {
    const { tail, isWhole } = readTail(path, size);
    const found = tail.includes(callId) ? turnIn(tail.toString(), callId, settings) : undefined;
    // The first turn in a window may have begun before it.
    if (found && (isWhole || !found.isFirst)) return found.turn.record();
    if (isWhole || (!found && index + 1 >= tries)) break;
  }
  return undefined;
}

function readTail(path: string, size: number): { tail: Buffer; isWhole: boolean } {
  const file = openSync(path, 'r');
  try {
    const end = fstatSync(file).size;
    const tail = Buffer.allocUnsafe(Math.min(size, end));
    return {
      tail: tail.subarray(0, readSync(file, tail, { position: end - tail.length })),
      isWhole: end <= size,
    };
  } finally {
    closeSync(file);
  }
}

function turnIn(
  text: string,
  callId: string,
  settings: Settings,
): { turn: OpenTurn; isFirst: boolean } | undefined {
  const attempts = new Attempts();
  let recent: OpenTurn[] = [];
  let first: OpenTurn | undefined;
  let asking: OpenTurn | undefined;
  for (const line of text.split('\n')) {
    const { event, uuid, at = 0 } = readEntry(asObject(parseJson(line)));
    if (event?.kind === 'request') attempts.requested(event, at);
    if (event?.kind === 'results' || event?.kind === 'prompt') for (const turn of recent) turn.sawInput();
    // An id can repeat, and a call that has its result is not the one that is about to run.
    if (event?.kind === 'results' && event.results.some((result) => result.callId === callId))
      asking = undefined;
    if (event?.kind !== 'answer') continue;
    let turn = recent.findLast((each) => each.isContinuedBy(event));
    if (!turn) {
      turn = new OpenTurn(event, event.id, attempts.answered(event.requestRef, at).reasoning, settings);
      recent = [...recent.filter((each) => each.id !== event.id).slice(-3), turn];
      first ??= turn;
    }
    if (turn.add(event, uuid, at).some(({ id }) => id === callId)) asking = turn;
  }
  return asking && { turn: asking, isFirst: asking === first };
}

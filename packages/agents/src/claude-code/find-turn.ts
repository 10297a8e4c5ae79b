// Finds the turn behind a tool call from the end of a transcript, so that the file's size does not matter.

import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Settings, TurnRecord } from '@thinkspan/core';
import { asObject, hasText, parseJson } from '@thinkspan/helpers';
import { Attempts } from './attempts.js';
import { readEntry } from './entry.js';
import { looksUnique } from './ids.js';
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
    const found = tail.includes(callId) ? turnIn(wholeLines(tail, isWhole), callId, settings) : undefined;
    // The first turn in a window may have begun before it.
    if (found && (isWhole || !found.isFirst)) return found.turn;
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

/** A window can begin within a line, and the last may be half written. */
function wholeLines(tail: Buffer, isWhole: boolean): string[] {
  return new TextDecoder()
    .decode(tail)
    .split('\n')
    .slice(isWhole ? 0 : 1, -1)
    .filter(hasText);
}

function turnIn(
  lines: string[],
  callId: string,
  settings: Settings,
): { turn: TurnRecord; isFirst: boolean } | undefined {
  const attempts = new Attempts();
  let recent: OpenTurn[] = [];
  let first: OpenTurn | undefined;
  let asking: OpenTurn | undefined;
  // A broken line since the model's last input may have been the turn's reasoning.
  let sawBroken = false;
  let followsBroken = false;
  for (const line of lines) {
    const record = parseJson(line);
    const { event, uuid, at = 0 } = readEntry(asObject(record));
    sawBroken = record === undefined || (sawBroken && event?.kind !== 'results' && event?.kind !== 'prompt');
    if (event?.kind === 'prompt' && !looksUnique(callId)) asking = undefined;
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
    if (turn.add(event, uuid, at).some(({ id }) => id === callId))
      [asking, followsBroken] = [turn, sawBroken];
  }
  const turn = asking?.record();
  if (turn && followsBroken) turn.malformed = true;
  return turn && { turn, isFirst: asking === first };
}

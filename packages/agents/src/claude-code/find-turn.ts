import type { Settings } from '@thinkspan/core';
import { asObject, parseJson } from '@thinkspan/helpers';
import type { Found } from '../files/log-tail.js';
import { Attempts } from './attempts.js';
import { readEntry } from './entry.js';
import { looksUnique } from './ids.js';
import { OpenTurn } from './open-turn.js';

/** The turn of a call that has no result yet, if its line is on disk. */
export function findTurn(lines: string[], callId: string, settings: Settings): Found | undefined {
  if (!lines.some((line) => line.includes(callId))) return undefined;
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
    if (event?.kind !== 'response') continue;
    let turn = recent.findLast((each) => each.isContinuedBy(event));
    if (!turn) {
      turn = new OpenTurn(event, event.id, attempts.answered(event, at).reasoning, settings);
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

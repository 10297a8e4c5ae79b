import { join } from 'node:path';
import { counted, shellWord } from '@thinkspan/helpers';
import { readIfPresent } from '@thinkspan/helpers/files';
import { journalRoot } from '../home.js';
import { destinationId, publicUrl, type Destination } from '../otlp/destination.js';
import { LOCAL, LOSS_LOG, Shelf, UNKNOWN } from './layout.js';
import { countSpansIn } from './segments.js';

/** Spans of one destination that no backend has, and the way to send just those. */
export interface Undelivered {
  state: 'waiting' | 'refused';
  spans: number;
  finding: string;
  advice: string;
}

export interface Backlog {
  undelivered: Undelivered[];
  /** Spans that were never meant for a destination. */
  local: number;
  /** Spans that were deleted undelivered. */
  lost: number;
}

/** What the journal holds that no backend has. `current` is this shell's destination. It changes nothing. */
export function readBacklog(home: string, current: Destination): Backlog {
  const root = journalRoot(home);
  const losses = (readIfPresent(join(root, LOSS_LOG)) ?? '').split('\n');
  return {
    undelivered: Shelf.all(root).flatMap((shelf) => undeliveredOn(shelf, current)),
    local: countLocalSpans(home),
    lost: losses.reduce((sum, line) => sum + (Number(line.split(' ')[1]) || 0), 0),
  };
}

export function countLocalSpans(home: string): number {
  return countSpansIn(new Shelf(journalRoot(home), LOCAL).waiting);
}

/** Where a shelf's spans were meant to go, if that can be reached. Only this shell has credentials. */
export function reachableDestination(shelf: Shelf, current: Destination): Destination | undefined {
  return [current, shelf.destination].find((each) => each && destinationId(each) === shelf.id);
}

export function undeliveredOn(shelf: Shelf, current: Destination): Undelivered[] {
  const name = shelf.id === destinationId(current) ? publicUrl(current) : shelf.name;
  return (['waiting', 'refused'] as const).flatMap((state) => {
    const spans = countSpansIn(shelf[state]);
    if (spans === 0) return [];
    const finding =
      state === 'waiting'
        ? `The journal has ${counted(spans, 'undelivered span')} for ${name}.`
        : `The journal has ${counted(spans, 'span')} set aside, from batches that ${name} refused (in ${shellWord(shelf.refused)}).`;
    return { state, spans, finding, advice: adviceFor(shelf, current) };
  });
}

function adviceFor(shelf: Shelf, current: Destination): string {
  const [retry, adopt] = ['retry', 'adopt'].map((flag) => `npx thinkspan flush --${flag} ${shelf.id}`);
  if (reachableDestination(shelf, current)) return `To send them: ${String(retry)}`;
  if (shelf.id === UNKNOWN || !shelf.destination)
    return `If they are meant for ${publicUrl(current)}: ${String(adopt)}`;
  const why = 'They were left, because the headers differ.';
  return shelf.destination.url === publicUrl(current)
    ? `${why} If they are another app's, flush with its OTEL_EXPORTER_OTLP_* settings. If only the token was renewed: ${String(adopt)}`
    : `${why} With that app's OTEL_EXPORTER_OTLP_* settings, run: ${String(retry)}`;
}

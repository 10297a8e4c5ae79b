import { mkdirSync } from 'node:fs';
import { UsageError } from '@thinkspan/helpers';
import { PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import { journalRoot } from '../home.js';
import { destinationId, publicUrl, type Destination } from '../otlp/destination.js';
import { patienceFor, persist } from '../otlp/persist.js';
import { Sender } from '../otlp/sender.js';
import { reachableDestination, undeliveredOn, type Undelivered } from './backlog.js';
import { Courier } from './courier.js';
import { Shelf } from './layout.js';
import { DEFAULT_RETENTION_MS, type Warn } from './limits.js';
import { listSegments } from './segments.js';

export interface FlushOptions {
  home: string;
  /** The destination that the environment names, which is the only source of credentials. */
  current: Destination;
  /** The id of the one destination whose spans to send, those that were set aside included. */
  only?: string;
  /** Sends those to `current`: with its headers, or even though it has another URL. */
  adopt?: 'headers' | 'endpoint';
  warn: Warn;
}

/** Delivers what waits in the journal, each span only to where it was meant to go. */
export async function flushJournal(
  options: FlushOptions,
): Promise<{ delivered: number; left: Undelivered[] }> {
  const { home, current, only, adopt } = options;
  const all = Shelf.all(journalRoot(home));
  const shelves = all.filter(({ id }) => only === undefined || id === only);
  if (shelves.length === 0)
    throw new UsageError(
      `The journal in ${journalRoot(home)} has no destination ${only ?? ''}. Run thinkspan flush to list them.`,
    );

  let delivered = 0;
  for (const shelf of shelves) {
    if (adopt === 'headers' && shelf.destination && shelf.name !== publicUrl(current))
      throw new UsageError(
        `Those spans were meant for ${shelf.name}, and this shell's endpoint is ${publicUrl(current)}. Name the one to send them to with --endpoint.`,
      );
    const destination = adopt ? current : reachableDestination(shelf, current);
    if (destination) delivered += await flushShelf(shelf, destination, options);
  }
  const ids = new Set([...shelves.map(({ id }) => id), ...(adopt ? [destinationId(current)] : [])]);
  return {
    delivered,
    left: [...ids].flatMap((id) => undeliveredOn(new Shelf(journalRoot(home), id), current)),
  };
}

async function flushShelf(
  from: Shelf,
  destination: Destination,
  { only, warn }: FlushOptions,
): Promise<number> {
  const to = new Shelf(from.root, destinationId(destination));
  if (to.id !== from.id) {
    mkdirSync(to.waiting, PRIVATE_FOLDER);
    to.describe(destination, to.retentionMs ?? from.retentionMs ?? DEFAULT_RETENTION_MS);
  }
  // Listed once, so that a batch which is refused again is not tried a third time.
  const refused = only === undefined ? [] : listSegments(from.refused);
  for (const segment of refused) segment.superseded = true;

  const courier = new Courier(to, new Sender(destination), warn);
  const failure = await persist(() => courier.deliver([...listSegments(from.waiting), ...refused]), {
    patienceMs: (retry) => patienceFor(retry, courier.answeredAt !== undefined),
  });
  if (failure) warn(`cannot deliver to ${publicUrl(destination)}: ${failure.reason}`);
  return courier.delivered;
}

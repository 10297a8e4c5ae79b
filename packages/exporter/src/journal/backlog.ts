import { join } from 'node:path';
import { counted, shellWord } from '@thinkspan/helpers';
import { readIfPresent } from '@thinkspan/helpers/files';
import { hookJournalRoot, journalRoot } from '../home.js';
import { destinationId, publicUrl, type Destination } from '../otlp/destination.js';
import { LOCAL, LOSS_LOG, DestinationStore } from './layout.js';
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
  return {
    undelivered: DestinationStore.all(root).flatMap((store) => undeliveredOn(store, current)),
    local: countLocalSpans(home),
    lost: countLost(root),
  };
}

/** The same for the hooks' spans. `known` are the destinations that hooks have stored. */
export function readHookBacklog(home: string, current: Destination, known: Destination[]): Backlog {
  const root = hookJournalRoot(home);
  const undelivered = DestinationStore.all(root).flatMap((store) => hookUndeliveredOn(store, current, known));
  return { undelivered, local: 0, lost: countLost(root) };
}

function countLost(root: string): number {
  const losses = (readIfPresent(join(root, LOSS_LOG)) ?? '').split('\n');
  return losses.reduce((sum, line) => sum + (Number(line.split(' ')[1]) || 0), 0);
}

export function countLocalSpans(home: string): number {
  return countSpansIn(new DestinationStore(journalRoot(home), LOCAL).waiting);
}

/** Where a store's spans were meant to go, if that can be reached. Only this shell has credentials. */
export function reachableDestination(store: DestinationStore, current: Destination): Destination | undefined {
  return [current, store.destination].find((each) => each && destinationId(each) === store.id);
}

export function undeliveredOn(store: DestinationStore, current: Destination): Undelivered[] {
  const name = store.id === destinationId(current) ? publicUrl(current) : store.name;
  return (['waiting', 'refused'] as const).flatMap((state) => {
    const spans = countSpansIn(store[state]);
    if (spans === 0) return [];
    const finding =
      state === 'waiting'
        ? `The journal has ${counted(spans, 'undelivered span')} for ${name}.`
        : `The journal has ${counted(spans, 'span')} set aside, from batches that ${name} refused (in ${shellWord(store.refused)}).`;
    return { state, spans, finding, advice: adviceFor(store, current) };
  });
}

export function hookUndeliveredOn(
  store: DestinationStore,
  current: Destination,
  known: Destination[],
): Undelivered[] {
  const own = known.find((each) => destinationId(each) === store.id);
  const successor = own ? undefined : (known.find((each) => publicUrl(each) === store.name) ?? known[0]);
  return undeliveredOn(store, own ?? current).map(({ finding, advice, ...rest }) => ({
    ...rest,
    finding: finding.replace('The journal', "The hooks' journal"),
    advice: successor
      ? `The hook has another endpoint or other headers now. To send them with those: npx thinkspan flush --adopt ${store.id} --endpoint ${shellWord(publicUrl(successor))}`
      : advice,
  }));
}

function adviceFor(store: DestinationStore, current: Destination): string {
  const [retry, adopt] = ['retry', 'adopt'].map((flag) => `npx thinkspan flush --${flag} ${store.id}`);
  if (reachableDestination(store, current)) return `To send them: ${String(retry)}`;
  if (!store.destination) return `If they are meant for ${publicUrl(current)}: ${String(adopt)}`;
  const why = 'They were left, because the headers differ.';
  return store.destination.url === publicUrl(current)
    ? `${why} If they are another app's, flush with its OTEL_EXPORTER_OTLP_* settings. If only the token was renewed: ${String(adopt)}`
    : `${why} With that app's OTEL_EXPORTER_OTLP_* settings, run: ${String(retry)}`;
}

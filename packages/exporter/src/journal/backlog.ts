import { counted, shellWord } from '@thinkspan/helpers';
import { hookJournalRoot, journalRoot } from '../home.js';
import { destinationId, publicUrl, type Destination } from '../otlp/destination.js';
import { LOCAL, DestinationStore } from './layout.js';
import { readLosses, type Losses } from './losses.js';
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
  lost: Losses;
}

/** What the journal holds that no backend has. `current` is this shell's destination. It changes nothing. */
export const readBacklog = (home: string, current: Destination) => backlogIn(journalRoot(home), current);

/** The same for the hooks' spans. `hooks` are the destinations that hooks have stored. */
export const readHookBacklog = (home: string, current: Destination, hooks: Destination[]) =>
  backlogIn(hookJournalRoot(home), current, hooks);

function backlogIn(root: string, current: Destination, hooks?: Destination[]): Backlog {
  return {
    undelivered: DestinationStore.all(root).flatMap((store) => undeliveredIn(store, current, hooks)),
    local: countLocalSpans(root),
    lost: readLosses(root),
  };
}

export function countLocalSpans(root: string): number {
  return countSpansIn(new DestinationStore(root, LOCAL).waiting);
}

/** Where a store's spans were meant to go, if that can be reached. Only this shell has credentials. */
export function reachableDestination(store: DestinationStore, current: Destination): Destination | undefined {
  return [current, store.destination].find((each) => each && destinationId(each) === store.id);
}

/** `hooks` is given for a store in the hooks' journal, and only then. */
export function undeliveredIn(
  store: DestinationStore,
  shell: Destination,
  hooks?: Destination[],
): Undelivered[] {
  const own = hooks?.find((each) => destinationId(each) === store.id);
  const successor = own ? undefined : (hooks?.find((each) => publicUrl(each) === store.name) ?? hooks?.[0]);
  const current = own ?? shell;
  const name = store.id === destinationId(current) ? publicUrl(current) : store.name;
  const journal = hooks ? "The hooks' journal" : 'The journal';
  return (['waiting', 'refused'] as const).flatMap((state) => {
    const spans = countSpansIn(store[state]);
    if (spans === 0) return [];
    const finding =
      state === 'waiting'
        ? `${journal} has ${counted(spans, 'undelivered span')} for ${name}.`
        : `${journal} has ${counted(spans, 'span')} set aside, from batches that ${name} refused (in ${shellWord(store.refused)}).`;
    return { state, spans, finding, advice: adviceFor(store, current, successor) };
  });
}

function adviceFor(store: DestinationStore, current: Destination, successor?: Destination): string {
  const [retry, adopt] = [
    `npx thinkspan flush --retry ${store.id}`,
    `npx thinkspan flush --adopt ${store.id}`,
  ];
  if (successor)
    return `The hook has another endpoint or other headers now. To send them with those: ${adopt} --endpoint ${shellWord(publicUrl(successor))}`;
  if (reachableDestination(store, current)) return `To send them: ${retry}`;
  if (!store.destination) return `If they are meant for ${publicUrl(current)}: ${adopt}`;
  const why = 'They were left, because the headers differ.';
  return store.destination.url === publicUrl(current)
    ? `${why} If they are another app's, flush with its OTEL_EXPORTER_OTLP_* settings. If only the token was renewed: ${adopt}`
    : `${why} With that app's OTEL_EXPORTER_OTLP_* settings, run: ${retry}`;
}

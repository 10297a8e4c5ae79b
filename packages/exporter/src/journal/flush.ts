import { mkdirSync } from 'node:fs';
import { UsageError } from '@thinkspan/helpers';
import { PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import { OnceSender } from '../export/once-sender.js';
import { hookJournalRoot, journalRoot } from '../home.js';
import { destinationId, publicUrl, type Destination } from '../otlp/destination.js';
import { keepTrying, patienceFor } from '../otlp/retry.js';
import { Sender } from '../otlp/sender.js';
import { countLocalSpans, reachableDestination, undeliveredIn, type Undelivered } from './backlog.js';
import { DestinationStore } from './layout.js';
import { DEFAULT_RETENTION_MS, warn } from './limits.js';
import { SegmentSender } from './segment-sender.js';
import { listSegments } from './segments.js';

export interface FlushOptions {
  home: string;
  /** The destination that this shell names, which is the only source of an app's credentials. */
  current: Destination;
  /** A sender for each hook's stored variables. Only the hooks' spans go through them. */
  hooks: Sender[];
  /** The id of the one destination whose spans to send, those that were set aside included. */
  only?: string;
  /** Sends those to `current`: with its headers, or even though it has another URL. */
  adopt?: 'headers' | 'endpoint';
}

/** Delivers what waits in the journal, each span only to where it was meant to go. */
export async function flushJournal(options: FlushOptions) {
  const { home, current, only, adopt } = options;
  const stores = [journalRoot(home), hookJournalRoot(home)]
    .flatMap((root) => DestinationStore.all(root))
    .filter(({ id }) => only === undefined || id === only);
  if (only !== undefined && stores.length === 0)
    throw new UsageError(
      `The journal in ${journalRoot(home)} has no destination ${only}. Run thinkspan flush to list them.`,
    );

  let delivered = 0;
  let lastUrl: string | undefined;
  const left: Undelivered[] = [];
  for (const from of stores) {
    const isHooks = from.root === hookJournalRoot(home);
    const hooks = isHooks ? options.hooks : [];
    const sender = adopt ? adopter(from, hooks, options) : ownSender(from, hooks, current);
    const to = sender ? new DestinationStore(from.root, destinationId(sender.destination)) : from;
    if (sender) {
      lastUrl = publicUrl(sender.destination);
      const via = isHooks ? new OnceSender(home, sender, { skipPartlyTaken: only === undefined }) : sender;
      if (to.id !== from.id) {
        mkdirSync(to.waiting, PRIVATE_FOLDER);
        to.describe(sender.destination, to.retentionMs ?? from.retentionMs ?? DEFAULT_RETENTION_MS);
      }
      delivered += await flushStore(from, new SegmentSender(to, via), only !== undefined);
    }
    const known = isHooks ? hooks.map(({ destination }) => destination) : undefined;
    for (const store of to.id === from.id ? [from] : [from, to])
      left.push(...undeliveredIn(store, current, known));
  }
  return { delivered, left, lastUrl, local: countLocalSpans(journalRoot(home)) };
}

function ownSender(store: DestinationStore, hooks: Sender[], current: Destination): Sender | undefined {
  const hook = hooks.find(({ destination }) => destinationId(destination) === store.id);
  const reachable = reachableDestination(store, current);
  return hook ?? (reachable && new Sender(reachable));
}

/** A shell with no headers leaves it to the hook that has the same URL. */
function adopter(store: DestinationStore, hooks: Sender[], { current, adopt }: FlushOptions): Sender {
  const url = adopt === 'headers' && store.destination ? store.name : publicUrl(current);
  const hasHeaders = publicUrl(current) === url && Object.keys(current.headers).length > 0;
  const matching = hasHeaders ? [] : hooks.filter(({ destination }) => publicUrl(destination) === url);
  if (new Set(matching.map(({ destination }) => destinationId(destination))).size > 1)
    throw new UsageError(
      `Hooks send to ${url} with different headers. Choose with OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_HEADERS.`,
    );
  if (!matching[0] && url !== publicUrl(current))
    throw new UsageError(
      `Those spans were meant for ${url}, and this shell's endpoint is ${publicUrl(current)}. Name the one to send them to with --endpoint.`,
    );
  return matching[0] ?? new Sender(current);
}

async function flushStore(
  store: DestinationStore,
  sender: SegmentSender,
  withRefused: boolean,
): Promise<number> {
  // Listed once, so that a batch which is refused again is not tried a third time.
  const refused = withRefused ? listSegments(store.refused) : [];
  for (const segment of refused) segment.knownClosed = true;
  const failure = await keepTrying(() => sender.deliver([...listSegments(store.waiting), ...refused]), {
    patienceMs: (retry) => patienceFor(retry, sender.answeredAt !== undefined),
  });
  if (failure) warn(`cannot deliver to ${sender.url}: ${failure.reason}`);
  return sender.delivered;
}

import { mkdirSync } from 'node:fs';
import { UsageError } from '@thinkspan/helpers';
import { PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import { SentSpans } from '../export/sent-spans.js';
import { hookJournalRoot, journalRoot } from '../home.js';
import { destinationId, publicUrl, type Destination } from '../otlp/destination.js';
import { patienceFor, persist } from '../otlp/persist.js';
import { Sender, type LineSender } from '../otlp/sender.js';
import { hookUndeliveredOn, reachableDestination, undeliveredOn, type Undelivered } from './backlog.js';
import { DestinationStore } from './layout.js';
import { DEFAULT_RETENTION_MS, type Warn } from './limits.js';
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
  warn: Warn;
}

/** Delivers what waits in the journal, each span only to where it was meant to go. */
export async function flushJournal(
  options: FlushOptions,
): Promise<{ delivered: number; left: Undelivered[]; lastUrl: string | undefined }> {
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
      const sent =
        isHooks && new SentSpans(home, sender.destination, { skipPartlyTaken: only === undefined });
      delivered += await flushStore(from, to, sent ? sent.wrap(sender) : sender, options);
    }
    const known = hooks.map(({ destination }) => destination);
    for (const store of to.id === from.id ? [from] : [from, to])
      left.push(...(isHooks ? hookUndeliveredOn(store, current, known) : undeliveredOn(store, current)));
  }
  return { delivered, left, lastUrl };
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
  from: DestinationStore,
  to: DestinationStore,
  sender: LineSender,
  { only, warn }: FlushOptions,
): Promise<number> {
  if (to.id !== from.id) {
    mkdirSync(to.waiting, PRIVATE_FOLDER);
    to.describe(sender.destination, to.retentionMs ?? from.retentionMs ?? DEFAULT_RETENTION_MS);
  }
  // Listed once, so that a batch which is refused again is not tried a third time.
  const refused = only === undefined ? [] : listSegments(from.refused);
  for (const segment of refused) segment.superseded = true;

  const segmentSender = new SegmentSender(to, sender, warn);
  const failure = await persist(() => segmentSender.deliver([...listSegments(from.waiting), ...refused]), {
    patienceMs: (retry) => patienceFor(retry, segmentSender.answeredAt !== undefined),
  });
  if (failure) warn(`cannot deliver to ${publicUrl(sender.destination)}: ${failure.reason}`);
  return segmentSender.delivered;
}

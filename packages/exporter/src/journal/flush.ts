import { counted } from '@thinkspan/helpers';
import { destinationId, maySendTo, publicUrl, type Destination } from '../otlp/destination.js';
import { patienceFor, persist } from '../otlp/persist.js';
import { Sender } from '../otlp/sender.js';
import { readBacklog, type Queue } from './backlog.js';
import { Courier } from './courier.js';
import type { Warn } from './limits.js';

export interface FlushOptions {
  home: string;
  /** The destination that the environment names, which is the only source of credentials. */
  current: Destination;
  warn: Warn;
}

export interface FlushResult {
  delivered: number;
  refused: number;
  waiting: number;
}

/** Delivers everything that waits in the journal, each span only to where it was meant to go. */
export async function flushJournal({ home, current, warn }: FlushOptions): Promise<FlushResult> {
  const result = { delivered: 0, refused: 0, waiting: 0 };
  const { root, queues } = readBacklog(home);
  for (const queue of queues) {
    const destination = chooseDestination(queue, current);
    if (!destination) {
      result.waiting += queue.spans;
      if (queue.spans > 0) warn(explainSkipped(queue));
      continue;
    }
    const courier = new Courier(root, queue.id, new Sender(destination), warn);
    const failure = await persist(() => courier.deliver(() => true), {
      patienceMs: (retry) => patienceFor(retry, courier.lastProgress > 0),
    });
    result.delivered += courier.delivered;
    result.refused += courier.refused;
    if (!failure) continue;
    result.waiting += readBacklog(home).queues.find(({ id }) => id === queue.id)?.spans ?? 0;
    warn(`cannot deliver to ${publicUrl(destination)}: ${failure.reason}`);
  }
  return result;
}

function chooseDestination(queue: Queue, current: Destination): Destination | undefined {
  if (queue.id === destinationId(current)) return current;
  return !queue.needsCredentials && queue.stored && maySendTo(queue.stored, current)
    ? queue.stored
    : undefined;
}

function explainSkipped({ spans, stored, folder }: Queue): string {
  return (
    `${counted(spans, 'span')} for ${stored?.url ?? 'another destination'} left waiting, because the headers differ. ` +
    `Flush with that app's OTEL_EXPORTER_OTLP_* settings, or send them with today's: thinkspan export "${folder}"`
  );
}

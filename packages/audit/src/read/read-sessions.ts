import type { Session } from '@thinkspan/agents';
import { attempt } from '@thinkspan/helpers';
import type { Row } from '../row.js';
import { SessionCache, type CachePlace } from './cache.js';
import { fromChanges } from './row-changes.js';
import {
  readPacked,
  sessionRows,
  type PackedReading,
  type Reading,
  type SessionOptions,
} from './session-rows.js';
import { readOnThreads } from './threads.js';

/** Gives the rows of sessions in their order, on which the owner of a copied turn depends. */
export async function readSessions(
  sessions: Session[],
  asked: SessionOptions,
  cachePlace: CachePlace | undefined,
  onRow: (row: Row) => void,
): Promise<void> {
  const { onProblem, ...options } = withoutUnshown(asked);
  const { captureContent, recordsTargets, recordsIdentity } = options.settings;
  // With content, a session's rows are too large to hold at once.
  if (captureContent) {
    for (const session of sessions) for (const row of sessionRows(session, asked)) onRow(row);
    return;
  }
  const mayKeep = cachePlace && sessions.length > 0 && !recordsTargets && !recordsIdentity;
  const cache = mayKeep ? attempt(() => new SessionCache(cachePlace, sessions, options)) : undefined;
  const unpack = (session: Session, packed: PackedReading) => {
    cache?.set(session, packed);
    return JSON.parse(packed.json) as Reading;
  };

  const fresh = readOnThreads({ sessions: sessions.filter((session) => !cache?.has(session)), options });
  try {
    for (const session of sessions) {
      const packed = cache?.has(session) ? undefined : (await fresh.next()).value;
      const { rows, problems } = packed
        ? unpack(session, packed)
        : (cache?.get(session) ?? unpack(session, readPacked(session, options)));
      for (const problem of problems) onProblem(problem);
      for (const row of fromChanges(rows)) onRow(row);
    }
  } finally {
    await fresh.return(undefined);
  }
  cache?.prune();
}

/** The findings show no target and no identity, unless they are broken down by one. */
function withoutUnshown(options: SessionOptions): SessionOptions {
  if (!options.brief || options.by !== undefined) return options;
  return { ...options, settings: { ...options.settings, recordsTargets: false, recordsIdentity: false } };
}

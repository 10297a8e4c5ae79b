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
import { areWorthThreads, readOnThreads } from './threads.js';

/** Gives the rows of sessions in their order, on which the owner of a copied turn depends. */
export async function readSessions(
  sessions: Session[],
  asked: SessionOptions,
  cachePlace: CachePlace | undefined,
  onRow: (row: Row) => void,
): Promise<void> {
  const { onProblem, ...options } = withoutUnshown(asked);
  const { captureContent, recordsTargets, recordsIdentity } = options.settings;
  const holdsMore = captureContent || recordsTargets || recordsIdentity;
  const mayKeep = cachePlace && sessions.length > 0 && !holdsMore;
  const cache = mayKeep ? attempt(() => new SessionCache(cachePlace, sessions, options)) : undefined;
  // A session's rows are held at once only to be kept or to cross threads, and with content they are too large.
  if (!cache && (captureContent || !areWorthThreads(sessions))) {
    for (const session of sessions)
      for (const row of sessionRows(session, { ...options, onProblem })) onRow(row);
    return;
  }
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

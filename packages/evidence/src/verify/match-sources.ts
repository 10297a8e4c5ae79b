// Finds the file that each of a bag's sources is now.

import { dirname } from 'node:path';
import { groupBy } from '@thinkspan/helpers';
import type { Source } from '../bag.js';
import { partsOf, type Log } from './logs.js';

/** How many parts at the end of its path are those of the source's, or of the bag's copy. */
function likeness(log: Log, { path, copy = path }: Source): number {
  const parts = [...partsOf(log.path), undefined];
  const shared = (other: string[]) => parts.findIndex((part, index) => !part || part !== other[index]);
  return Math.max(shared(partsOf(path)), shared(partsOf(copy)));
}

/** Pairs each source with the log of its name whose folders are most alike. A copy tends to have the longer path. */
export function matchByName(sources: Source[], logs: Log[]): Map<Log, Source> {
  const byName = groupBy(logs, ({ name }) => name);
  const pairs = sources.flatMap((source) =>
    [source.path, source.copy ?? source.path]
      .flatMap((path) => byName.get(partsOf(path)[0] ?? '') ?? [])
      .map((log) => ({ source, log, rank: likeness(log, source) })),
  );
  pairs.sort((left, right) => right.rank - left.rank || left.log.path.length - right.log.path.length);
  const matched = new Map<Log, Source>();
  const taken = new Set<Source>();
  for (const { source, log } of pairs) {
    if (matched.has(log) || taken.has(source)) continue;
    matched.set(log, source);
    taken.add(source);
  }
  return matched;
}

/** The sources that were neither kept nor moved, each with the file that is in its place, if there is one. */
export function lostSources(logs: Log[], sources: Source[], byName: Map<Log, Source>, roots: string[]) {
  const logOf = new Map([...byName].map(([log, source]) => [source, log]));
  const kept = new Set([...byName].filter(([log, source]) => log.holds(source)).flat());
  const free = new Set(logs.filter((log) => !kept.has(log)));
  const strays = [...free].filter((log) => !byName.has(log) || isOfAnother(log, byName.get(log)));
  const bySession = groupBy(strays, ({ lastSession }) => lastSession);
  const byLength = groupBy([...free], ({ bytes }) => bytes);
  const claim = (source: Source, some: Log[] = []) =>
    some.some((log) => free.has(log) && log.holds(source) && free.delete(log));
  const missing = sources.filter((source) => !kept.has(source));
  const moved = new Set(
    missing.filter(
      (each) => claim(each, byLength.get(each.bytes)) || claim(each, bySession.get(each.session)),
    ),
  );
  // A move leaves nothing behind. If something is left, the file that has the digest is only a copy.
  return missing.flatMap((source): { source: Source; log?: Log }[] => {
    const log = logOf.get(source);
    if (!log || !free.has(log)) return moved.has(source) ? [] : [{ source }];
    const isInPlace = likeness(log, source) > 1 || roots.includes(dirname(log.path));
    return moved.has(source) && !isInPlace && isOfAnother(log, source) ? [] : [{ source, log }];
  });
}

function isOfAnother({ lastSession }: Log, source: Source | undefined): boolean {
  return lastSession !== undefined && source?.session !== undefined && lastSession !== source.session;
}

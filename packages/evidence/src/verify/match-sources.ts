// Finds the file that each of a bag's sources is now.

import type { Source } from '../bag.js';
import { groupBy } from './group-by.js';
import { partsOf, type Log } from './logs.js';

export const holds = (log: Log, { bytes, sha256 }: Source) => log.compare(bytes, sha256) === 'same';

/** Pairs each source with the log of the same name whose folders are most alike. */
export function matchByName(sources: Source[], logs: Log[]): Map<Log, Source> {
  const byName = groupBy(logs, ({ name }) => name);
  const pairs = sources.flatMap((source) =>
    [source.path, source.copy ?? []]
      .flat()
      .map(partsOf)
      .flatMap((parts) =>
        (byName.get(parts[0] ?? '') ?? []).map((log) => {
          const differsAt = partsOf(log.path).findIndex((part, index) => part !== parts[index]);
          return { source, log, likeness: differsAt === -1 ? parts.length : differsAt };
        }),
      ),
  );
  const matched = new Map<Log, Source>();
  const taken = new Set<Source>();
  for (const { source, log } of pairs.sort((left, right) => right.likeness - left.likeness)) {
    if (matched.has(log) || taken.has(source)) continue;
    matched.set(log, source);
    taken.add(source);
  }
  return matched;
}

/** The sources that no log begins with, each with the log that has its name, if there is one. */
export function lostSources(
  sources: Source[],
  logs: Log[],
  byName: Map<Log, Source>,
): { source: Source; log: Log | undefined }[] {
  const namesakes = new Map([...byName].map(([log, source]) => [source, log]));
  const changed = new Set([...byName].filter(([log, source]) => !holds(log, source)).map(([log]) => log));
  const free = new Set(logs.filter((log) => changed.has(log) || !byName.has(log)));
  const bySession = groupBy([...free], ({ lastSession }) => lastSession);
  const byLength = groupBy([...free], ({ bytes }) => bytes);
  const lost: Source[] = [];
  for (const source of sources) {
    const namesake = namesakes.get(source);
    if (namesake && !changed.has(namesake)) continue;
    // A file that was moved is known by its digest. But an untouched backup excuses no edit.
    const moved = [...(byLength.get(source.bytes) ?? []), ...(bySession.get(source.session) ?? [])].find(
      (log) =>
        free.has(log) &&
        (!namesake || changed.has(log) || isOfAnother(namesake, source)) &&
        holds(log, source),
    );
    if (moved) free.delete(moved);
    else lost.push(source);
  }
  return lost.map((source) => {
    const log = namesakes.get(source);
    return { source, log: log && free.has(log) ? log : undefined };
  });
}

function isOfAnother({ lastSession }: Log, { session }: Source): boolean {
  return lastSession !== undefined && session !== undefined && lastSession !== session;
}

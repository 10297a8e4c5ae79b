import { formatCount } from '@thinkspan/helpers';
import type { Inputs } from '@thinkspan/logs';
import type { Source } from '../bag.js';
import { readLogs, type Log } from './logs.js';
import type { Vouchers, Witness } from './vouchers.js';

export interface LogsCheck {
  failures: string[];
  logs: number;
  bytes: number;
  unvouchedBytes: number;
  /** The logs of which nothing vouches for a single byte. */
  unvouchedLogs: string[];
}

interface Failure {
  session: string | undefined;
  log?: Log;
  text: string;
}

const GONE = 'it was deleted or emptied, or is not among these logs';

export function checkLogs(inputs: Inputs, { witnesses, sources }: Vouchers): LogsCheck {
  const logs = readLogs(inputs);
  const holders = groupBy(
    logs.flatMap((log) => [...log.threads].map((thread) => ({ log, thread }))),
    ({ thread }) => thread,
  );
  const ofSession = groupBy(witnesses, ({ session }) => session);
  const failures = [...groupBy(witnesses, ({ thread }) => thread)].flatMap(([thread, some]) =>
    checkThread(
      some,
      holders.get(thread)?.map(({ log }) => log) ?? [],
      ofSession.get(some[0]?.session) ?? [],
    ),
  );
  // A witness tells more than a source does, since it names the prompt.
  const told = new Set(failures.map(({ log, session }) => log ?? session));
  for (const [source, log] of matchSources(sources, logs)) {
    const failure = checkSource(source, log);
    if (failure && !told.has(log ?? source.session ?? '')) failures.push(failure);
  }

  const sizes = logs.map((log) => ({ log, bytes: log.bytes }));
  return {
    failures: failures.map(({ session, text }) =>
      session === undefined ? text : `Session ${session}: ${text}`,
    ),
    logs: logs.length,
    bytes: sizes.reduce((sum, { bytes }) => sum + bytes, 0),
    unvouchedBytes: sizes.reduce((sum, { log, bytes }) => sum + bytes - log.vouchedBytes, 0),
    unvouchedLogs: logs.filter(({ vouchedBytes }) => vouchedBytes === 0).map(({ path }) => path),
  };
}

/** Gives the first witness that fails in each log. All later ones fail with it. */
function checkThread(witnesses: Witness[], logs: Log[], ofSession: Witness[]): Failure[] {
  const failures = new Map<Log | undefined, Failure>();
  const fail = (log: Log | undefined, witness: Witness, what: string) => {
    if (failures.has(log)) return;
    const text = `${what}. The first prompt that no longer matches is ${promptOf(witness, ofSession)}.`;
    failures.set(log, { session: witness.session, log, text });
  };
  for (const witness of witnesses.toSorted((left, right) => left.bytes - right.bytes)) {
    const withPrompt = logs.filter(({ rootSpanIds }) => rootSpanIds.has(witness.spanId));
    const results = logs.map((log) => ({ log, result: log.compare(witness.bytes, witness.digest) }));
    const same = results.filter(({ result }) => result === 'same').map(({ log }) => log);
    // A resumed session can begin with a copy of this one. But an untouched backup excuses no edit.
    const isSuspect = (log: Log) =>
      same.length === 0
        ? withPrompt.length === 0 || withPrompt.includes(log)
        : withPrompt.includes(log) && same.some(({ lastSession }) => lastSession === log.lastSession);
    for (const { log, result } of results)
      if (result !== 'same' && isSuspect(log)) fail(log, witness, `${log.path} was ${HOW[result]}`);
    if (logs.length > 0) continue;
    const whose = witness.agentId === undefined ? 'its log' : `the log of its subagent ${witness.agentId}`;
    fail(undefined, witness, `${whose} is gone: ${GONE}`);
  }
  return [...failures.values()];
}

const HOW = { edited: 'edited', cut: 'cut, or edited to be shorter' };

function promptOf({ traceId, start }: Witness, ofSession: Witness[]): string {
  const byTime = ofSession.toSorted((left, right) => left.start - right.start);
  const traces = [...new Set(byTime.map((each) => each.traceId))];
  const at = new Date(byTime.find((each) => each.traceId === traceId)?.start ?? start).toISOString();
  return `prompt ${formatCount(traces.indexOf(traceId) + 1)} of ${formatCount(traces.length)} on record, at ${at}, trace ${traceId}`;
}

function checkSource({ path, session, bytes, sha256, rewritten }: Source, log?: Log): Failure | undefined {
  // An empty file is not found as a log, and had nothing to lose.
  if (!log) return bytes === 0 ? undefined : { session, text: `${path} is gone: ${GONE}.` };
  const result = log.compare(bytes, sha256);
  if (result === 'same') return undefined;
  const text = rewritten
    ? `${log.path} has changed. Its agent rewrites it in place, so growth cannot be told from an edit.`
    : `${log.path} was ${HOW[result]}, in a part that no prompt in the bag covers.`;
  return { session, log, text };
}

/** Pairs each source with the log of the same name whose folders are most alike. */
function matchSources(sources: Source[], logs: Log[]): [Source, Log | undefined][] {
  const partsOf = (path: string) =>
    path
      .replace(/\.zst$/i, '')
      .split(/[\\/]/)
      .reverse();
  const byName = groupBy(logs, ({ path }) => partsOf(path)[0]);
  const pairs = sources.flatMap((source) =>
    [source.path, source.copy ?? []]
      .flat()
      .map(partsOf)
      .flatMap((parts) =>
        (byName.get(parts[0]) ?? []).map((log) => {
          const differsAt = partsOf(log.path).findIndex((part, index) => part !== parts[index]);
          return { source, log, likeness: differsAt === -1 ? parts.length : differsAt };
        }),
      ),
  );
  const matched = new Map<Source, Log>();
  const taken = new Set<Log>();
  for (const { source, log } of pairs.sort((left, right) => right.likeness - left.likeness)) {
    if (matched.has(source) || taken.has(log)) continue;
    matched.set(source, log);
    taken.add(log);
  }
  // A log that was renamed is still known by its digest, if it is of the same session.
  const others = groupBy(
    logs.filter((log) => !taken.has(log)),
    ({ lastSession }) => lastSession,
  );
  const renamed = ({ session, bytes, sha256 }: Source) =>
    others.get(session)?.find((log) => log.compare(bytes, sha256) === 'same');
  return sources.map((source) => [source, matched.get(source) ?? renamed(source)]);
}

function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return groups;
}

import { formatCount, groupBy } from '@thinkspan/helpers';
import type { Inputs } from '@thinkspan/records';
import type { Source } from '../bag.js';
import { checkWitnesses } from './check-witnesses.js';
import { readLogs, type Log } from './logs.js';
import { lostSources, matchByName } from './match-sources.js';
import { keepRecent } from './recent.js';
import type { RecordedDigests, Witness } from './recorded-digests.js';

interface Failure {
  session: string | undefined;
  log?: Log;
  witness?: Witness;
  text: string;
}

const GONE = 'it was deleted, damaged or cut before its first answer, or is not among these logs';

/** `roots` are the paths that the user named, and `met` is all that was found, be it a log or not. */
export function checkLogs(
  found: Inputs & { roots: string[]; met: string[] },
  records: RecordedDigests[],
  since?: number,
) {
  const files = readLogs(found, found.met);
  const recent = since === undefined ? undefined : keepRecent(records, files, since);
  const kept = recent?.kept ?? records;
  // One at a time, since a session that lasts for days is in several bags, each time at another length.
  const results = kept.map((record) => checkAgainst(record, files, found.roots));
  const failures = results.flatMap((result) => result.failures);
  const logs = files.filter((log) => log.isReadable && (log.coveredBytes > 0 || !recent?.oldLogs.has(log)));
  return {
    failures: inWords(failures, records),
    notes: [...new Set(results.flatMap(({ notes }) => notes))],
    digests: kept.reduce((sum, { witnesses, sources }) => sum + witnesses.length + sources.length, 0),
    isAnyGone: failures.some(({ log }) => !log),
    leftOut: recent?.leftOut,
    logs: logs.length,
    bytes: logs.reduce((sum, { bytes }) => sum + bytes, 0),
    uncoveredBytes: logs.reduce((sum, { bytes, coveredBytes }) => sum + bytes - coveredBytes, 0),
    uncoveredLogs: logs.filter(({ coveredBytes }) => coveredBytes === 0).map(({ path }) => path),
  };
}

function checkAgainst({ witnesses, sources }: RecordedDigests, files: Log[], roots: string[]) {
  const byName = matchByName(sources, files);
  for (const log of files) {
    const source = byName.get(log);
    log.isAsSealed = source && log.holds(source);
  }
  const checked = checkWitnesses(witnesses, files);
  const failures = checked.failures.map(({ witness, log }): Failure => {
    const whose = witness.agentId === undefined ? 'its log' : `the log of its subagent ${witness.agentId}`;
    const what = log?.changeWithin(witness.bytes) ?? `${whose} is gone: ${GONE}`;
    return { session: witness.session, log, witness, text: `${what}.` };
  });
  failures.push(...sourceFailures(lostSources(files, sources, byName, roots), failures));
  return {
    failures,
    notes: [...checked.olderCopies].map(
      ([copy, whole]) => `${copy.path} is only the start of ${whole.path}: it is an older copy, or was cut.`,
    ),
  };
}

/** A log that is in several bags fails in each. It is told once, by its first prompt, counted over all of them. */
function inWords(failures: Failure[], records: RecordedDigests[]): string[] {
  const prompts = promptNames(failures.length > 0 ? records.flatMap(({ witnesses }) => witnesses) : []);
  const startOf = ({ witness }: Failure) => witness?.start ?? 0;
  const withPrompt = new Set(failures.flatMap(({ log, witness }) => (witness && log) ?? []));
  const news = failures.filter(({ log, witness }) => witness ?? !(log && withPrompt.has(log)));
  const alike = groupBy(news, ({ session, log, witness, text }) =>
    JSON.stringify([session, log?.path, witness?.thread ?? text]),
  );
  const lines = [...alike.values()].map((some) => {
    const { session, witness, text } = some.reduce((first, next) =>
      startOf(next) < startOf(first) ? next : first,
    );
    const where = witness ? ` The first prompt that no longer matches is ${prompts.get(witness) ?? ''}.` : '';
    return `${session ? `Session ${session}: ` : ''}${text}${where}`;
  });
  return [...new Set(lines)];
}

function promptNames(witnesses: Witness[]): Map<Witness, string> {
  const byTime = witnesses.toSorted((left, right) => left.start - right.start);
  const names = new Map<Witness, string>();
  for (const ofSession of groupBy(byTime, ({ session }) => session).values()) {
    const traces = [...groupBy(ofSession, ({ traceId }) => traceId)];
    for (const [index, [trace, some]] of traces.entries()) {
      const at = new Date(some[0]?.start ?? 0).toISOString();
      const place = `${formatCount(index + 1)} of ${formatCount(traces.length)}`;
      for (const each of some) names.set(each, `prompt ${place} on record, at ${at}, trace ${trace}`);
    }
  }
  return names;
}

/** Leaves out what a witness has told, since that names the prompt too. */
function sourceFailures(lost: { source: Source; log?: Log }[], told: Failure[]): Failure[] {
  const toldOf = groupBy(told, ({ log, session }) => log ?? session);
  const lostOf = groupBy(lost, ({ log, source }) => log ?? source.session);
  return lost.flatMap(({ source: { path, session, bytes, rewritten }, log }): Failure[] => {
    if (!log) {
      const isTold = lostOf.get(session)?.length === toldOf.get(session)?.length;
      // An empty file is not found as a log, and had nothing to lose.
      return isTold || bytes === 0 ? [] : [{ session, text: `${path} is gone: ${GONE}.` }];
    }
    if (toldOf.has(log)) return [];
    const where = toldOf.has(session) || !log.coveredBytes ? '' : ', in a part that no prompt covers';
    const text = rewritten
      ? `${log.path} has changed. Its agent rewrites it in place, so growth cannot be told from an edit.`
      : `${log.changeWithin(bytes)}${where}.`;
    return [{ session, log, text }];
  });
}

import { formatCount } from '@thinkspan/helpers';
import type { Inputs } from '@thinkspan/records';
import type { Source } from '../bag.js';
import { groupBy } from './group-by.js';
import { readLogs, type Log } from './logs.js';
import { holds, lostSources, matchByName } from './match-sources.js';
import type { Vouchers, Witness } from './vouchers.js';

export interface LogsCheck {
  failures: string[];
  /** What is no failure, and is worth knowing. */
  notes: string[];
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

/** What the checks of all threads share. */
interface Context {
  witnessesOf: Map<string | undefined, Witness[]>;
  /** If a bag lists this very file, whether it is as it was. Then it need not match another file's witness. */
  isAsSealed: (log: Log) => boolean | undefined;
  /** Logs that are the start of another, which is whole. */
  shorterCopies: Map<Log, Log>;
}

const SHORT_ID = 8;
const GONE = 'it was deleted, damaged or cut before its first answer, or is not among these logs';

export function checkLogs(inputs: Inputs, { witnesses, sources }: Vouchers): LogsCheck {
  const logs = readLogs(inputs);
  const index = (keysOf: (log: Log) => Iterable<string>) => {
    const entries = logs.flatMap((log) => [...keysOf(log)].map((key) => ({ log, key })));
    const groups = groupBy(entries, ({ key }) => key);
    return (key: string) => groups.get(key)?.map(({ log }) => log) ?? [];
  };
  const [holding, namedAfter] = [index(({ threads }) => threads), index(({ idsInName }) => idsInName)];
  // Gemini CLI names a log after the first part of its id.
  const named = (id = '') => [...namedAfter(id), ...namedAfter(id.slice(0, SHORT_ID))];
  const byName = matchByName(sources, logs);
  const context: Context = {
    witnessesOf: groupBy(witnesses, ({ session }) => session),
    isAsSealed: (log) => {
      const source = byName.get(log);
      return source && holds(log, source);
    },
    shorterCopies: new Map(),
  };
  const failures = [...groupBy(witnesses, ({ thread }) => thread)].flatMap(([thread, some]) =>
    checkThread(some, holding(thread), named(some[0]?.agentId ?? some[0]?.session), context),
  );
  failures.push(...sourceFailures(lostSources(sources, logs, byName), failures));

  return {
    failures: failures.map(({ session, text }) =>
      session === undefined ? text : `Session ${session}: ${text}`,
    ),
    notes: [...context.shorterCopies].map(
      ([copy, whole]) => `${copy.path} is only the start of ${whole.path}: it is an older copy, or was cut.`,
    ),
    logs: logs.length,
    bytes: logs.reduce((sum, { bytes }) => sum + bytes, 0),
    unvouchedBytes: logs.reduce((sum, { bytes, vouchedBytes }) => sum + bytes - vouchedBytes, 0),
    unvouchedLogs: logs.filter(({ vouchedBytes }) => vouchedBytes === 0).map(({ path }) => path),
  };
}

/** Gives the first witness that fails in each log. All later ones fail with it. */
function checkThread(witnesses: Witness[], holders: Log[], named: Log[], context: Context): Failure[] {
  // A log that was cut before its first answer is known only by its name.
  const logs = [...new Set([...holders, ...named])];
  const failures = new Map<Log | undefined, Failure>();
  const fail = (log: Log | undefined, witness: Witness, what: string) => {
    if (failures.has(log)) return;
    const prompt = promptOf(witness, context.witnessesOf.get(witness.session) ?? []);
    const text = `${what}. The first prompt that no longer matches is ${prompt}.`;
    failures.set(log, { session: witness.session, log, text });
  };
  const cleared = new Set<Log>();
  for (const witness of witnesses.toSorted((left, right) => left.bytes - right.bytes)) {
    const results = logs.map((log) => ({ log, result: log.compare(witness.bytes, witness.digest) }));
    const same = results.filter(({ result }) => result === 'same').map(({ log }) => log);
    const others = results.flatMap(({ log, result }) =>
      result === 'same' ? [] : [{ log, text: `${log.path} was ${HOW[result]}` }],
    );
    const hasPrompt = ({ log }: { log: Log }) => log.rootSpanIds.has(witness.spanId);

    if (same.length > 0) {
      for (const { log, text } of others.filter(hasPrompt)) {
        if (failures.has(log) || cleared.has(log)) continue;
        if (isEditedCopy(log, named.includes(log), same, context)) fail(log, witness, text);
        else cleared.add(log);
      }
      continue;
    }
    // With two digests for one prompt, the edit came before the seal.
    const isDisputed = witnesses.some((each) => each !== witness && each.spanId === witness.spanId);
    const open = others.filter(({ log }) => isDisputed || failures.has(log) || !context.isAsSealed(log));
    const withName = open.filter(({ log }) => named.includes(log));
    const suspects = [withName.filter(hasPrompt), withName, open.filter(hasPrompt), open].find(
      ({ length }) => length > 0,
    );
    for (const { log, text } of suspects ?? []) fail(log, witness, text);
    const whose = witness.agentId === undefined ? 'its log' : `the log of its subagent ${witness.agentId}`;
    if (!suspects) fail(undefined, witness, `${whose} is gone: ${GONE}`);
  }
  return [...failures.values()];
}

/**
 * Judges a log that has a prompt whose witness only other logs match. An untouched backup excuses no edit.
 * But a resumed session can repeat a prompt, and an agent can keep a second record of it in other words.
 */
function isEditedCopy(log: Log, isNamed: boolean, matching: Log[], context: Context): boolean {
  const isAsSealed = context.isAsSealed(log);
  if (isAsSealed) return false;
  const whole = isAsSealed === undefined && matching.find((other) => log.isStartOf(other));
  if (whole) {
    context.shorterCopies.set(log, whole);
    return false;
  }
  return matching.some(
    (other) =>
      (isNamed || other.lastSession === log.lastSession) &&
      (other.name === log.name || log.sharesLineWith(other)),
  );
}

const HOW = { edited: 'edited', cut: 'cut, or edited to be shorter' };

function promptOf({ traceId, start }: Witness, ofSession: Witness[]): string {
  const byTime = ofSession.toSorted((left, right) => left.start - right.start);
  const traces = [...new Set(byTime.map((each) => each.traceId))];
  const at = new Date(byTime.find((each) => each.traceId === traceId)?.start ?? start).toISOString();
  return `prompt ${formatCount(traces.indexOf(traceId) + 1)} of ${formatCount(traces.length)} on record, at ${at}, trace ${traceId}`;
}

/** Leaves out what a witness has told, since that names the prompt too. */
function sourceFailures(lost: { source: Source; log: Log | undefined }[], told: Failure[]): Failure[] {
  const toldLogs = new Set(told.map(({ log }) => log));
  const toldGone = groupBy(
    told.filter(({ log }) => !log),
    ({ session }) => session,
  );
  const gone = groupBy(
    lost.filter(({ log }) => !log),
    ({ source }) => source.session,
  );
  return lost.flatMap(({ source: { path, session, bytes, rewritten }, log }): Failure[] => {
    if (!log) {
      const isTold = gone.get(session)?.length === toldGone.get(session)?.length;
      // An empty file is not found as a log, and had nothing to lose.
      return isTold || bytes === 0 ? [] : [{ session, text: `${path} is gone: ${GONE}.` }];
    }
    if (toldLogs.has(log)) return [];
    const where = toldGone.has(session) ? '' : ', in a part that no prompt in the bag covers';
    const text = rewritten
      ? `${log.path} has changed. Its agent rewrites it in place, so growth cannot be told from an edit.`
      : `${log.path} was ${HOW[log.bytes < bytes ? 'cut' : 'edited']}${where}.`;
    return [{ session, log, text }];
  });
}

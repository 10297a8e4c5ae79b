// A witness does not name its file, so its log is known by what it holds, or by the id in its name.

import { groupBy } from '@thinkspan/helpers';
import type { Log } from './logs.js';
import type { Witness } from './recorded-digests.js';

const SHORT_ID = 8;

/** Gives the first witness of each thread that fails in each log, or with no log if that is gone. */
export function checkWitnesses(witnesses: Witness[], logs: Log[]) {
  const index = (keysOf: (log: Log) => Iterable<string>) => {
    const entries = logs.flatMap((log) => [...keysOf(log)].map((key) => ({ log, key })));
    const groups = groupBy(entries, ({ key }) => key);
    return (key: string) => groups.get(key)?.map(({ log }) => log) ?? [];
  };
  const [holding, namedAfter] = [index(({ threads }) => threads), index(({ idsInName }) => idsInName)];
  // In order of length, so that each log is read once however many threads it has.
  const results = witnesses
    .toSorted((left, right) => left.bytes - right.bytes)
    .map((witness) => {
      const { session = '', agentId, thread } = witness;
      // A name may have only the first part of an id, and a subagent's id is unique only in its session.
      const named = [agentId ?? session, (agentId ?? session).slice(0, SHORT_ID)]
        .flatMap(namedAfter)
        .filter((log) => !agentId || (log.lastSession ?? session) === session || log.path.includes(session));
      const all = [...new Set([...holding(thread), ...named])];
      const same = all.filter((log) => log.holds(witness));
      return { witness, named, same, others: all.filter((log) => !same.includes(log)) };
    });
  const bySpan = groupBy(witnesses, ({ spanId }) => spanId);
  const soleMatches = new Set(results.flatMap(({ same }) => (same.length === 1 ? same : [])));
  const failures: { witness: Witness; log: Log | undefined }[] = [];
  const olderCopies = new Map<Log, Log>();

  for (const ofThread of groupBy(results, ({ witness }) => witness.thread).values()) {
    const [failed, judged] = [new Set<Log | undefined>(), new Set<Log>()];
    for (const { witness, named, same, others } of ofThread) {
      const hasPrompt = (log: Log) => log.rootSpanIds.has(witness.spanId);
      const isNamed = (log: Log) => named.includes(log);

      /** An untouched copy excuses no edit. But a session can go on in another file, or be kept twice in other words. */
      const isEdited = (log: Log) => {
        const hasThread = log.threads.has(witness.thread);
        const isOtherPart = () =>
          !isNamed(log) ||
          (hasThread && soleMatches.has(log)) ||
          (log.isAsSealed === undefined && same.some((other) => other.isAsSealed));
        if (log.isAsSealed || judged.has(log) || (!hasPrompt(log) && isOtherPart())) return false;
        judged.add(log);
        const isOriginal = log.isAsSealed === false || (isNamed(log) && !same.some(isNamed));
        if (!hasThread && (isOriginal || !log.isReadable || log.lastSession !== undefined)) return true;
        const whole = hasThread && !isOriginal && same.find((other) => log.isStartOf(other));
        if (whole) olderCopies.set(log, whole);
        const isVersionOf = (other: Log) =>
          (isNamed(log) || other.lastSession === log.lastSession) &&
          ((other.name === log.name && hasPrompt(log)) || log.sharesLineWith(other));
        return !whole && same.some(isVersionOf);
      };
      const likeliest = () => {
        // With two digests for one prompt, the edit came before the seal.
        const isDisputed = bySpan.get(witness.spanId)?.length !== 1;
        const open = others.filter((log) => isDisputed || failed.has(log) || !log.isAsSealed);
        const choices = [
          open.filter(isNamed).filter(hasPrompt),
          open.filter(isNamed),
          open.filter(hasPrompt),
          open,
        ];
        return choices.find(({ length }) => length > 0) ?? [undefined];
      };
      for (const log of same.length > 0 ? others.filter(isEdited) : likeliest()) {
        if (!failed.has(log)) failures.push({ witness, log });
        failed.add(log);
      }
    }
  }
  return { failures, olderCopies };
}

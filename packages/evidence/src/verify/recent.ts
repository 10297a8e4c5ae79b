// Agents delete their old logs, so a check can be kept to those that were active lately.

import { groupBy } from '@thinkspan/helpers';
import type { Source } from '../bag.js';
import type { Log } from './logs.js';
import { threadName, type RecordedDigests, type Witness } from './recorded-digests.js';

/** A log can show that it was active. Only the record can show that it was not, or an edit could hide itself. */
export function keepRecent(records: RecordedDigests[], logs: Log[], since: number) {
  const active = new Set(
    [...records, ...logs].flatMap(({ lastActive }) =>
      [...lastActive].filter(([, time]) => time >= since).map(([thread]) => thread),
    ),
  );
  const witnesses = records.flatMap((record) => record.witnesses);
  const ofSession = groupBy(witnesses, ({ session }) => session);
  const isRecent = ({ thread }: Witness) => active.has(thread);
  const isRecentSource = ({ agent, session, path }: Source, record: RecordedDigests) => {
    if (agent === undefined) return [...record.lastActive.values()].some((time) => time >= since);
    const subagent = ofSession.get(session)?.find(({ agentId }) => agentId && path.includes(agentId));
    return subagent ? isRecent(subagent) : active.has(threadName(agent, session));
  };
  const kept = records.map((record) => ({
    ...record,
    witnesses: record.witnesses.filter(isRecent),
    sources: record.sources.filter((source) => isRecentSource(source, record)),
  }));

  // One log can be known as a thread, as a source and as a file, so each session counts by the view that has most.
  const oldLogs = logs.filter(
    ({ threads }) => threads.size > 0 && ![...threads].some((each) => active.has(each)),
  );
  const views = [
    witnesses.filter((each) => !isRecent(each)).map(({ session, thread }) => ({ session, name: thread })),
    records
      .flatMap((record) => record.sources.filter((source) => !isRecentSource(source, record)))
      .map(({ session, path }) => ({ session, name: path })),
    oldLogs.map(({ lastSession, path }) => ({ session: lastSession, name: path })),
  ];
  const counts = new Map<string | undefined, number>();
  for (const view of views)
    for (const [session, some] of groupBy(view, (each) => each.session))
      counts.set(session, Math.max(counts.get(session) ?? 0, new Set(some.map(({ name }) => name)).size));
  return {
    kept,
    oldLogs: new Set(oldLogs),
    leftOut: [...counts.values()].reduce((sum, count) => sum + count, 0),
  };
}

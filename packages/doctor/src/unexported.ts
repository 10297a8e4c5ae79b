// Compares the logs with what backends have accepted, which finds a gap whatever its cause.

import { join } from 'node:path';
import { readSettings, type Environment } from '@thinkspan/core';
import { exportStateFolder, exportStateRoot, readHandledSpans } from '@thinkspan/exporter';
import { counted, shellWord } from '@thinkspan/helpers';
import { listNames } from '@thinkspan/helpers/files';
import { fail, type Agent, type Result, type Session } from '@thinkspan/agents';
import { PendingSessions } from '@thinkspan/hook';
import { SessionReader, sessionsSince, spanFilter } from '@thinkspan/records';
import type { Exporting } from './hook-runs.js';
import { recentSince } from './recent-logs.js';

export function checkUnexported(agent: Agent, env: Environment, hooks: Exporting[]): Result[] {
  if (hooks.length === 0) return [];
  const inUse = hooks.map(({ home, destination }) => exportStateFolder(home, destination));
  const roots = new Set(hooks.map(({ home }) => exportStateRoot(home)));
  const folders = [...roots].flatMap((root) => listNames(root).map((id) => join(root, id)));
  const notes = folders.flatMap((folder) => {
    const pending = new PendingSessions(folder);
    return pending
      .list(agent)
      .map((note) => ({ path: note.path, isStranded: !inUse.includes(folder) && pending.isLeftOver(note) }));
  });
  // What waits in the journal, and a batch that was partly taken, have checks of their own.
  const sent = readHandledSpans(folders);
  const results: Result[] = [];

  const stranded: string[] = [];
  for (const path of new Set(notes.filter(({ isStranded }) => isStranded).map((note) => note.path)))
    if (countSpans(agent.store.sessionOf(path), env, sent).unsent > 0) stranded.push(path);
  if (stranded[0])
    results.push(
      fail(
        `${agent.title} has ${counted(stranded.length, 'session')} undelivered to another endpoint, or with other headers. The hook does not send those here.`,
        exportAdvice(stranded),
      ),
    );

  const since = Math.max(recentSince(), Math.min(...hooks.map((hook) => hook.since)));
  const missed: string[] = [];
  let isLatestMissed: boolean | undefined;
  const sessions = sessionsSince(agent, env, since);
  for (const session of sessions.sort(
    (left, right) => agent.store.modifiedAt(right) - agent.store.modifiedAt(left),
  )) {
    const isKnown = notes.some(({ path }) => path === session.path);
    const spans = isKnown ? { sent: 1, unsent: 0 } : countSpans(session, env, sent, since);
    if (spans.sent + spans.unsent === 0) continue;
    // A session that was resumed without the hook has some of each.
    isLatestMissed ??= spans.unsent > 0;
    if (spans.unsent > 0) missed.push(session.path);
  }
  if (missed[0])
    results.push({
      // If a later session was exported, the hook is working again.
      status: isLatestMissed ? 'fail' : 'note',
      finding: `${agent.title} has ${counted(missed.length, 'recent session')} that no hook exported in full. The hook did not run there, or had no destination.`,
      advice: `${isLatestMissed ? `See whether ${agent.title} reports a problem with its settings or hooks as it starts. ` : ''}${hooks.some(({ variables }) => variables) ? 'The next session sends them, and so does: npx thinkspan flush' : exportAdvice(missed)}`,
    });
  return results;
}

const SHOWN_PATHS = 5;

function exportAdvice(paths: string[]): string {
  const shown = paths.slice(0, SHOWN_PATHS).map(shellWord);
  const which = paths.length > SHOWN_PATHS ? `the first ${String(SHOWN_PATHS)}` : 'them';
  return `To send ${which}, set the hook's endpoint, headers and resource attributes as OTEL_* variables, and run: thinkspan export ${shown.join(' ')}`;
}

function countSpans(session: Session, env: Environment, sent: (spanId: string) => boolean, since?: number) {
  const counts = { sent: 0, unsent: 0 };
  const settings = { ...readSettings(env), captureContent: false };
  const takes = spanFilter({ since });
  for (const span of new SessionReader({ settings, onProblem: () => undefined }).read(session))
    if (takes(span)) counts[sent(span.spanId) ? 'sent' : 'unsent']++;
  return counts;
}

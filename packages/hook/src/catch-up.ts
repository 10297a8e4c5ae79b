// Finds the sessions that no worker of their own is going to write to the journal.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { IDLE_MS, QUIET_MS, type Agent } from '@thinkspan/agents';
import { exportStateRoot, readHandledSpans, type Target } from '@thinkspan/exporter';
import { asArray, asCount, asObject } from '@thinkspan/helpers';
import { modifiedAt, readJsonIfPresent } from '@thinkspan/helpers/files';
import { sessionsSince } from '@thinkspan/records';
import { hookFile } from './hook-home.js';
import { endOf } from './pending.js';
import { openExporter, SessionWriter, type Hook } from './session-writer.js';
import { variablesPath, writePrivateJson } from './stored-variables.js';

const KEEP_LOST_MS = 30 * 86_400_000;

/** Which of an agent's logs its installed hook answers for. */
interface Coverage {
  /** The first install. */
  since: number;
  /** When the logs were last compared with what was sent. */
  checkedAt: number;
  /** The ids of the destinations that the hook had before. What went to those is not repeated. */
  earlier: string[];
}

export const coveragePath = (agent: Agent, home: string) => hookFile(home, `${agent.name}.coverage.json`);

const installedAt = (agent: Agent, home: string) =>
  Math.floor(modifiedAt(variablesPath(agent, home)) ?? Date.now());

export function readCoverage(agent: Agent, home: string): Coverage {
  const { since, checkedAt, earlier } = asObject(readJsonIfPresent(coveragePath(agent, home)));
  return {
    since: asCount(since) ?? installedAt(agent, home),
    checkedAt: asCount(checkedAt) ?? 0,
    earlier: asArray(earlier).map(String),
  };
}

export const isCheckedSinceInstall = ({ agent, home }: Hook) =>
  readCoverage(agent, home).checkedAt >= installedAt(agent, home);

/** Writes this agent's sessions that were killed, or whose worker was. Other agents have their own variables. */
export async function writeLeftOver(hook: Hook): Promise<void> {
  const { agent, pending } = hook;
  for (const session of pending.list(agent)) {
    if (session.isLost && Date.now() - session.at > KEEP_LOST_MS) pending.delete(session);
    else if (pending.isLeftOver(session)) {
      if (session.isLost && !agent.store.sessionOf(session.path).hasMain) continue;
      const writer = new SessionWriter(hook, session);
      await writer.step({ endedAt: endOf(session), restedAt: session.at });
      if (session.failure !== undefined) writer.noteIfLost();
    }
  }
}

/** Writes what the destination lacks of every log since the first install, whatever kept the hook from running. */
export async function writeMissed(hook: Hook): Promise<void> {
  const { agent, home, env, journal, pending } = hook;
  const [{ since, checkedAt, earlier }, startedAt] = [readCoverage(agent, home), Date.now()];
  const wentElsewhere = readHandledSpans(earlier.map((id) => join(exportStateRoot(home), id)));
  const target: Target = {
    has: (id) => journal.has(id) || wentElsewhere(id),
    write: (spans) => journal.write(spans),
  };
  // A log that was recent at the last check can have had spans that were still open.
  const changedSince = Math.max(since, checkedAt - IDLE_MS);
  const sessions = sessionsSince(agent, env, changedSince).filter(({ path }) => !pending.get(path));
  // What ran unhooked before the last install is over, though its log may not say so.
  const restedAt = installedAt(agent, home);
  for (const session of sessions) {
    const exporter = openExporter(hook, { target, since });
    await exporter.export(session, { restedAt });
    if (exporter.isBusy(session.path) && Date.now() - agent.store.modifiedAt(session) < QUIET_MS) {
      await sleep(QUIET_MS);
      await exporter.export(session, { restedAt });
    }
    await exporter.flush();
  }
  // The hook can have been removed, or installed again, meanwhile.
  if (existsSync(variablesPath(agent, home)))
    writePrivateJson(coveragePath(agent, home), { ...readCoverage(agent, home), checkedAt: startedAt });
}

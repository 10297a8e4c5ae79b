// Finds sessions and their subagents. A log is one session: DATABASE/ID, or its file in storage/.

import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { attempt, messageOf } from '@thinkspan/helpers';
import { groupByParent, sessionHolding } from '../files/group-by-parent.js';
import type { Session, Store } from '../store.js';
import { activityInDatabase, logIn, realPath, sessionsInDatabase, type Activity } from './database.js';
import { DATABASE_NAME, databasesOf, dataFolder } from './folders.js';
import type { SessionInfo } from './messages.js';
import { SessionLog } from './session-log.js';
import { headOf } from './sqlite.js';
import { activityInFiles, isSessionFile, sessionInFile, sessionsBeside } from './storage.js';

const agent = 'opencode';
const OWN_TABLE = /CREATE TABLE \W?(session_message|part)\W[^)]*session_id/;
/** A database's first tables are described within this many bytes. */
const SCHEMA_BYTES = 1024 * 1024;
const BYTES_A_MESSAGE = 10_000;

/** By log, as of the last listing. */
const activities = new Map<string, Activity>();

const databaseOf = (file: string) => realPath(file.replace(/-wal$/, ''));
const isInDatabase = (path: string) => basename(path).startsWith('ses_') && isDatabase(dirname(path));

/** It needs no SQLite, and so opens no other program's database. */
function isDatabase(path: string): boolean {
  const stats = attempt(() => statSync(path));
  if (!stats?.isFile() || stats.size === 0) return false;
  if (DATABASE_NAME.test(basename(path))) return true;
  return (
    attempt(() => headOf(path, 15)) === 'SQLite format 3' &&
    [path, `${path}-wal`].some((file) => OWN_TABLE.test(attempt(() => headOf(file, SCHEMA_BYTES)) ?? ''))
  );
}

/** Only its records name its parent. */
export const threadOf = (log: string) => ({ id: basename(log, '.json') });

function group(infos: SessionInfo[]): Session[] {
  const byLog = new Map(infos.map((info) => [info.log, info]));
  return groupByParent(agent, [...byLog.keys()], (log) => byLog.get(log) ?? { id: log });
}

export function sessionOf(log: string): Session {
  const infos = attempt(() => (isSessionFile(log) ? sessionsBeside(log) : sessionsInDatabase(dirname(log))));
  return sessionHolding(log, group(infos ?? [])) ?? { agent, path: log, hasMain: false, subagents: [] };
}

/** The log of the session that a hook names. */
export function logOf(id: string, env: Environment): string {
  const databases = databasesOf(env);
  const holds = (database: string) => attempt(() => sessionsInDatabase(database, id))?.length;
  return logIn((databases.length > 1 ? databases.find(holds) : undefined) ?? databases[0] ?? '', id);
}

/** A database that cannot be listed stands as one session, whose reader then says why. */
function listDatabase(database: string): Session[] {
  try {
    const all = new Map<string, Activity>();
    for (const { id, changedAt, messages } of activityInDatabase(database)) {
      const other = all.get(id) ?? { changedAt, messages: 0 };
      all.set(id, { changedAt: Math.max(changedAt, other.changedAt), messages: messages + other.messages });
    }
    const infos = sessionsInDatabase(database);
    for (const { id, log } of infos) activities.set(log, all.get(id) ?? { changedAt: 0, messages: 0 });
    return group(infos);
  } catch (error) {
    activities.set(database, { changedAt: Infinity, messages: 0 });
    return [{ agent, path: database, hasMain: true, subagents: [], unreadable: messageOf(error) }];
  }
}

function activityOf({ path, subagents }: Session, known = activities): Activity {
  const all = [path, ...subagents].map((log) => (isSessionFile(log) ? activityInFiles(log) : known.get(log)));
  return {
    changedAt: Math.max(...all.map((each) => each?.changedAt ?? 0)),
    messages: all.reduce((sum, each) => sum + (each?.messages ?? 0), 0),
  };
}

export const store: Store = {
  // Not the whole folder, which also holds credentials and copies of the user's projects.
  roots: (env) => [...databasesOf(env), join(dataFolder(env), 'storage', 'session')],
  claims: (file) => isSessionFile(file) || isDatabase(file.replace(/-wal$/, '')) || isInDatabase(file),
  companionsOf(file) {
    if (isSessionFile(file)) return sessionOf(file).subagents;
    return isInDatabase(file) ? [] : [`${databaseOf(file)}-wal`];
  },
  sessionsIn(files) {
    const others = files.filter((file) => !isSessionFile(file));
    const named = others.filter(isInDatabase).map((log) => logIn(dirname(log), basename(log)));
    const whole = new Set(others.filter((file) => !isInDatabase(file)).map(databaseOf));
    const isWanted = (log: string) => whole.has(dirname(log)) || named.includes(log) || !isInDatabase(log);
    return [
      ...[...new Set([...whole, ...named.map(dirname)])]
        .flatMap(listDatabase)
        .filter(({ path }) => isWanted(path)),
      ...group(files.filter(isSessionFile).map(sessionInFile)),
    ];
  },
  changedBy(file) {
    if (isSessionFile(file)) return [sessionOf(file)];
    const before = new Map(activities);
    return listDatabase(databaseOf(file)).filter(
      (session) => JSON.stringify(activityOf(session, before)) !== JSON.stringify(activityOf(session)),
    );
  },
  sessionOf(log) {
    const session = sessionOf(log);
    // It may have gone on since the last listing.
    activities.delete(session.path);
    return session;
  },
  sizeOf: (session) => activityOf(session).messages * BYTES_A_MESSAGE,
  modifiedAt: (session) => activityOf(session).changedAt,
  // A file's own time can be lost, and a session that was not listed has none.
  endedBefore: (session, time) => activities.has(session.path) && activityOf(session).changedAt < time,
  filesOf: () => [],
  open: (log, options) => new SessionLog(log, options),
};

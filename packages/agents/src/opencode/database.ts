// The database also holds credentials. Every query is here, and reads only the tables of sessions.

import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { asCount, asName, asText, attempt, parseJson, type JsonObject } from '@thinkspan/helpers';
import { fromVersion1, fromVersion2, type Message, type SessionInfo, type Stored } from './messages.js';
import { readDatabase, type Query } from './sqlite.js';

/** How far a session has got. */
export interface Activity {
  changedAt: number;
  messages: number;
}

export const realPath = (path: string) => attempt(() => realpathSync(path)) ?? path;

/** A session is named as if it were a file in its database. */
export const logIn = (database: string, id: string) => join(realPath(database), basename(id));

function tablesAmong(query: Query, ...names: string[]): string[] {
  const present = query("SELECT name FROM sqlite_master WHERE type = 'table'").map(({ name }) => name);
  return names.filter((name) => present.includes(name));
}

/** An upgrade leaves a session in both tables. */
export function sessionsInDatabase(database: string, only?: string): SessionInfo[] {
  const rows = readDatabase(database, (query) => {
    const tables = tablesAmong(query, 'session_v2', 'session');
    if (tables.length === 0)
      throw new Error('it has no table of sessions. If opencode is new, update Thinkspan');
    const [where, values] = only === undefined ? ['', []] : ['WHERE id = ?', [only]];
    return tables.flatMap((table) =>
      query(`SELECT id, parent_id, directory, version, time_created FROM ${table} ${where}`, ...values),
    );
  });
  const folder = realPath(database);
  return [...new Map(rows.map((row) => [String(row.id), row]))].map(([id, row]) => ({
    id,
    log: join(folder, basename(id)),
    parentId: asName(row.parent_id),
    directory: asText(row.directory),
    version: asName(row.version),
    createdAt: asCount(row.time_created) ?? 0,
  }));
}

/** By session id. A session can have a row for each version. */
export function activityInDatabase(database: string): (Activity & { id: string })[] {
  return readDatabase(database, (query) =>
    tablesAmong(query, 'message', 'session_message').flatMap((table) =>
      query(
        `SELECT session_id, max(time_updated) AS at, count(*) AS count FROM ${table} GROUP BY session_id`,
      ),
    ),
  ).map(({ session_id: id, at, count }) => ({
    id: String(id),
    changedAt: Number(at),
    messages: Number(count),
  }));
}

/** When one of a session's subagents last took a step. 2.x names a subagent only in its call's result. */
export function subagentsChangedAt(log: string): number {
  const [row] = readDatabase(dirname(log), (query) =>
    tablesAmong(query, 'session_v2').flatMap((table) =>
      query(`SELECT max(time_updated) AS at FROM ${table} WHERE parent_id = ?`, basename(log)),
    ),
  );
  return asCount(row?.at) ?? 0;
}

/** `pick` is given a session's ids in order, and says which messages to load. */
export function messagesInDatabase(log: string, pick: (ids: string[]) => string[]): Message[] {
  const session = basename(log);
  return readDatabase(dirname(log), (query) => {
    const tables = tablesAmong(query, 'message', 'part', 'session_v2', 'session_message', 'session_part');
    const rowsOf = (table: string, columns: string, rest: string, value = session) =>
      tables.includes(table) ? query(`SELECT ${columns} FROM ${table} WHERE ${rest}`, value) : [];
    const columns = 'id, time_created, time_updated';
    const older = rowsOf('message', columns, 'session_id = ? ORDER BY time_created, id');
    // 1.x has the newer table too, and can repeat its messages there under other ids.
    const isNewer = older.length === 0 || rowsOf('session_v2', 'id', 'id = ?').length > 0;
    const newer = isNewer ? rowsOf('session_message', `${columns}, type`, 'session_id = ? ORDER BY seq') : [];
    // An upgrade copies messages with their ids. The originals say more, and may have been exported.
    const olderIds = new Set(older.map(({ id }) => id));
    const rows = [...older, ...newer.filter(({ id }) => !olderIds.has(id))];
    if (older.length > 0) rows.sort((left, right) => Number(left.time_created) - Number(right.time_created));

    const picked = new Set(pick(rows.map(({ id }) => String(id))));
    const load = (row: JsonObject, table: string, partTable: string, order: string): Stored => {
      const id = String(row.id);
      const parts = rowsOf(partTable, 'time_updated, data', `message_id = ? ORDER BY ${order}`, id);
      return {
        id,
        at: asCount(row.time_created) ?? 0,
        changedAt: Math.max(...[row, ...parts].map((each) => asCount(each.time_updated) ?? 0)),
        data: dataOf(rowsOf(table, 'data', 'id = ?', id)[0]),
        parts: parts.map(dataOf),
      };
    };
    return rows
      .filter(({ id }) => picked.has(String(id)))
      .map((row) =>
        olderIds.has(row.id)
          ? fromVersion1(load(row, 'message', 'part', 'id'))
          : fromVersion2(row.type, load(row, 'session_message', 'session_part', 'ordinal')),
      );
  });
}

const dataOf = (row: JsonObject | undefined) => parseJson(String(row?.data));

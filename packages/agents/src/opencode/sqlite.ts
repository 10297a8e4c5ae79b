import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { attempt, type JsonObject } from '@thinkspan/helpers';
import { readBytes } from '../files/read-bytes.js';

export type Query = (sql: string, ...values: (string | number)[]) => JsonObject[];

/** The types of Node.js 20 lack this module. */
interface Sqlite {
  DatabaseSync: new (
    path: string,
    options: { readOnly: true },
  ) => { prepare(sql: string): { all(...values: unknown[]): JsonObject[] }; close(): void };
}

export const NEEDED_NODE = 'Node.js 22.13 or later';
export const LACKS_SQLITE = `opencode's database can be read only with ${NEEDED_NODE}, and this is ${process.version}`;

/** Some versions warn as it loads that it is experimental, which a user can do nothing about. */
export function loadSqlite(): Sqlite | undefined {
  const emitWarning: unknown = Reflect.get(process, 'emitWarning');
  process.emitWarning = () => undefined;
  try {
    return process.getBuiltinModule('node:sqlite') as Sqlite | undefined;
  } finally {
    Object.assign(process, { emitWarning });
  }
}

/** A file's first bytes, one character for each. */
export const headOf = (path: string, length: number) => readBytes(path, 0, length).toString('latin1');

/** Reads one state of a database. It is closed at once, since a reader keeps the agent from emptying its write-ahead log. */
export function readDatabase<Value>(path: string, read: (query: Query) => Value): Value {
  const sqlite = loadSqlite();
  if (!sqlite) throw new Error(LACKS_SQLITE);
  const open = (name: string) => new sqlite.DatabaseSync(name, { readOnly: true });
  // With no write-ahead log, nobody has it open. SQLite would make one, or fail in a folder that is read-only.
  const isAtRest = !existsSync(`${path}-wal`) && headOf(path, 19).endsWith('\x02');
  const database =
    (isAtRest ? attempt(() => open(`${pathToFileURL(path).href}?immutable=1`)) : undefined) ?? open(path);
  const query: Query = (sql, ...values) => database.prepare(sql).all(...values);
  try {
    query('PRAGMA busy_timeout = 2000');
    query('BEGIN');
    return read(query);
  } finally {
    database.close();
  }
}

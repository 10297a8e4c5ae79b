// Builds opencode's sessions, and writes them to a database as 1.x or 2.x does.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { loadSqlite } from '@thinkspan/agents/opencode/sqlite';
import { scratch } from './files.js';

const sqlite = loadSqlite();
export const hasSqlite = sqlite !== undefined;
/** The title of tests that are skipped without it. `.ci/run` runs them on Node.js 24. */
export const WITH_SQLITE = 'with node:sqlite';
export const CREDENTIAL = 'a-stored-credential';

let count = 0;
const newId = (prefix) => `${prefix}_${String(++count).padStart(8, '0')}`;

export const thought = (text = '', native = { itemId: newId('rs'), reasoningEncryptedContent: 'blob' }) => ({
  type: 'reasoning',
  text,
  native,
});
export const words = (text = 'Done.') => ({ type: 'text', text });
export const tool = (name = 'shell', input = { command: 'ls' }, state = {}) => ({
  type: 'tool',
  id: newId('call'),
  name,
  state: { status: 'completed', input, ...state },
});

const TOKENS = { input: 70, output: 20, reasoning: 30, cache: { read: 25, write: 5 } };
const ZEROS = { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } };

/** `writes` has each row in each of its states, in order. A subagent or a fork shares them, and the clock. */
export class Session {
  id = newId('ses');

  constructor(major, { shared = { now: Date.UTC(2026, 0, 5), writes: [] }, parent = null, version } = {}) {
    Object.assign(this, { major, shared, writes: shared.writes });
    this.write(major === 1 ? 'session' : 'session_v2', {
      id: this.id,
      parent_id: parent,
      directory: '/srv/demo',
      version: version ?? (major === 1 ? '1.19.5' : '2.2.5'),
      time_created: this.tick(),
    });
  }

  tick() {
    return (this.shared.now += 10);
  }

  write(table, row) {
    this.writes.push([table, { time_updated: this.tick(), ...row }]);
  }

  message(type, data, { id = newId('msg'), at = this.tick() } = {}) {
    const row = { id, session_id: this.id, time_created: at };
    if (this.major === 1) this.write('message', { ...row, data: { role: type, ...data } });
    else this.write('session_message', { ...row, type, seq: Number(id.slice(4)), data });
    return { id, at };
  }

  part({ id: message_id }, data, id = newId('prt')) {
    this.write('part', { id, message_id, data });
    return id;
  }

  prompt(text = 'Begin.') {
    if (this.major === 1) this.part(this.message('user', {}), words(text));
    else this.message('user', { text });
    return this;
  }

  compaction() {
    if (this.major === 1) this.part(this.message('user', {}), { type: 'compaction', auto: true });
    else this.message('compaction', { status: 'completed', reason: 'auto' });
    return this;
  }

  idle() {
    if (this.major === 2) this.message('idle', {});
    return this;
  }

  /** `during` runs while its calls do. With `isKilled`, it stops there. `status` is that of a failed request. */
  reply(parts, { model = 'gpt-5.6', provider = 'openai', variant, tokens = TOKENS, ...how } = {}) {
    const isOlder = this.major === 1;
    const head = isOlder
      ? { modelID: model, providerID: provider, variant, tokens: ZEROS }
      : { model: { id: model, providerID: provider, variant: variant ?? 'default' }, content: [] };
    const message = this.message('assistant', head);
    if (isOlder && !how.status) this.part(message, { type: 'step-start' });
    const start = this.tick();
    const put = (part, ordinal, id) => {
      const { native, id: callID, name, state, ...rest } = part;
      if (!isOlder) return this.write('session_part', { message_id: message.id, ordinal, data: part });
      const call = state && {
        callID,
        tool: name,
        state: { ...state, time: { start, end: part.time?.completed } },
      };
      return this.part(message, { ...rest, ...call, metadata: native && { [provider]: native } }, id);
    };
    const running = (part) => (part.state ? { ...part, state: { ...part.state, status: 'running' } } : part);
    const ids = parts.map((part, index) => put(running(part), index));
    how.during?.();
    if (how.isKilled) return this;

    const content = parts.map((part) => ({ ...part, time: { ran: start, completed: this.tick() } }));
    const finish = how.finish ?? (parts.some(({ state }) => state) ? 'tool-calls' : 'stop');
    const { status, error = status && { name: 'APIError', data: { statusCode: status }, status } } = how;
    if (isOlder) content.forEach((part, index) => part.state && put(part, index, ids[index]));
    if (isOlder && !error) this.part(message, { type: 'step-finish', reason: finish, tokens });
    const ending = {
      ...(error ? { error } : { finish, tokens }),
      time: { streamed: start, completed: this.tick() },
    };
    this.message('assistant', { ...head, ...ending, ...(!isOlder && { content }) }, message);
    return this;
  }

  /** A reply that starts a subagent, which does `work`. */
  delegate(work = (child) => child.reply([words()]).idle()) {
    const child = new Session(this.major, { shared: this.shared, parent: this.id });
    const call =
      this.major === 1
        ? tool('task', { subagent_type: 'general' }, { metadata: { sessionId: child.id } })
        : tool('subagent', { agent: 'general' }, { metadata: { sessionID: child.id } });
    return this.reply([thought('Why.'), call], { during: () => work(child.prompt()) });
  }

  /** Its copies have new ids and old times. */
  fork() {
    const earlier = [...this.writes];
    const fork = new Session(this.major, { shared: this.shared });
    for (const [table, row] of earlier) {
      if (row.session_id === this.id)
        this.writes.push([table, { ...row, id: `${row.id}f`, session_id: fork.id }]);
      if (table === 'part')
        this.writes.push([table, { ...row, id: `${row.id}f`, message_id: `${row.message_id}f` }]);
    }
    return fork;
  }
}

const SESSION = 'id text PRIMARY KEY, parent_id, directory, version, time_created, time_updated';
const MESSAGE = 'id text PRIMARY KEY, session_id, time_created, time_updated, data';
const SCHEMA = `PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
  CREATE TABLE credential (value); INSERT INTO credential VALUES ('${CREDENTIAL}');
  CREATE TABLE session (${SESSION}); CREATE TABLE session_v2 (${SESSION});
  CREATE TABLE message (${MESSAGE}); CREATE TABLE session_message (${MESSAGE}, type, seq);
  CREATE TABLE part (id text PRIMARY KEY, message_id, time_updated, data);
  CREATE TABLE session_part (message_id, ordinal, time_updated, data, PRIMARY KEY (message_id, ordinal));`;

/** A database that stays open, as a running agent's does, so that its rows are only in the write-ahead log. */
export function openDatabase(writes = [], path = join(scratch(), 'opencode.db')) {
  const isNew = !existsSync(path);
  const database = new sqlite.DatabaseSync(path);
  database.exec('PRAGMA busy_timeout = 60000');
  if (isNew) database.exec(SCHEMA);
  let isOpen = true;
  const close = () => {
    if (isOpen) database.close();
    isOpen = false;
  };
  onTestFinished(close);
  const apply = (some) => {
    for (const [table, row] of some) {
      if (row.data?.content?.length)
        database.prepare('DELETE FROM session_part WHERE message_id = ?').run(row.id);
      const values = Object.values(row).map((value) =>
        value && typeof value === 'object' ? JSON.stringify(value) : value,
      );
      database
        .prepare(
          `INSERT OR REPLACE INTO ${table} (${Object.keys(row).join()}) VALUES (${values.map(() => '?').join()})`,
        )
        .run(...values);
    }
  };
  apply(writes);
  return { path, apply, close };
}

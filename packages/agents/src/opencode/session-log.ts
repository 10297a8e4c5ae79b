import { basename, dirname } from 'node:path';
import { attempt, messageOf, type JsonObject, type OnProblem } from '@thinkspan/helpers';
import type { LogOptions, LogReader } from '../store.js';
import { messagesInDatabase, sessionsInDatabase, subagentsChangedAt } from './database.js';
import type { Message, SessionInfo } from './messages.js';
import { isSessionFile, messagesInFiles, sessionInFile } from './storage.js';

/** What the parser is given. A message that is not done comes again at each read. */
export interface LogRecord extends JsonObject {
  session: SessionInfo;
  message: Message;
  /** For a reply that is not done, when work on it was last seen elsewhere. */
  activeAt?: number | undefined;
}

const isBroken = (message: Message) =>
  message.kind === 'broken' ||
  (message.kind === 'reply' && message.steps.some(({ parts }) => parts.some(({ type }) => !type)));

/** Reads a session's messages in order, up to the first that can still change. */
export class SessionLog implements LogReader {
  readonly path: string;
  readonly modifiedAt = undefined;
  readonly changesInPlace = true;

  readonly #onProblem: OnProblem;
  readonly #done = new Set<string>();
  #session: SessionInfo | undefined;
  /** A fork begins with copies, which are older than its start. Once its own work begins, only a clock can be. */
  #isPastCopies = false;

  constructor(path: string, { onProblem }: LogOptions) {
    this.path = path;
    this.#onProblem = onProblem;
  }

  /** A message that is undone is deleted, and those after it have new ids. */
  wasRewritten(): boolean {
    return false;
  }

  *read(): Generator<LogRecord, void> {
    const [messages, session] = [this.#load(), this.#session];
    if (!session) return;
    // What a killed agent left unfinished stays so.
    const lastStart = messages.findLastIndex(({ kind }) => kind === 'reply' || kind === 'idle');
    for (const [index, message] of messages.entries()) {
      this.#isPastCopies ||= message.at >= session.createdAt;
      message.isDone ||= index < lastStart || !this.#isPastCopies;
      if (this.#isPastCopies) {
        const reason = `message ${message.id}, or a part of it, is not JSON`;
        if (isBroken(message)) this.#onProblem({ path: this.path, line: this.#done.size + 1, reason });
        const activeAt = message.isDone ? undefined : attempt(() => subagentsChangedAt(this.path));
        yield { session, message, activeAt };
      }
      if (!message.isDone) return;
      this.#done.add(message.id);
    }
  }

  #load(): Message[] {
    const { path } = this;
    const pick = (ids: string[]) => ids.filter((id) => !this.#done.has(id));
    try {
      if (isSessionFile(path)) {
        this.#session ??= sessionInFile(path);
        return messagesInFiles(path, pick);
      }
      // A whole database is opened only to report why it could not be listed.
      const database = basename(path).startsWith('ses_') ? dirname(path) : path;
      this.#session ??= sessionsInDatabase(database, basename(path))[0];
      return this.#session ? messagesInDatabase(path, pick) : [];
    } catch (error) {
      this.#onProblem({ path, reason: messageOf(error) });
      return [];
    }
  }
}

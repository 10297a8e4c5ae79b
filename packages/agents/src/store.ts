import type { Environment, LogPosition } from '@thinkspan/core';
import type { JsonObject, OnProblem } from '@thinkspan/helpers';

/** Where an agent keeps its sessions: files, or a database. */
export interface Store {
  /** The folders or files that hold it, whether or not they exist. */
  roots(env: Environment): string[];
  /** For a store that is not JSON, whether a file is part of it. It is asked of every file that is found. */
  claims?(file: string): boolean;
  /** Whether one of the first records of a JSON file shows that it is a log of this store. */
  recognizes?(record: JsonObject, isDocument: boolean): boolean;
  /** Whether a file is one that the agent keeps among its logs, and that holds no turns. */
  isBookkeeping?(file: string): boolean;
  /** The files to read and watch along with one that is named: its subagents' logs, or a write-ahead log. */
  companionsOf(file: string): string[];
  /** The sessions that these files hold, in the order in which to read them. */
  sessionsIn(files: string[]): Session[];
  /** The sessions that may have changed, given that this file has. */
  changedBy(file: string): Session[];
  /** The session that a log belongs to, with the subagents that it has now. */
  sessionOf(log: string): Session;
  /** Roughly how many bytes there are to read. */
  sizeOf(session: Session): number;
  /** In epoch milliseconds, or 0 if it is gone. */
  modifiedAt(session: Session): number;
  /** Whether it is sure, without reading the session, that nothing in it is this late. */
  endedBefore(session: Session, time: number): boolean;
  /** The files that may be digested, and copied into a bag. One that holds anything else must never be among them. */
  filesOf(session: Session): string[];
  /**
   * Every file whose state bears on what is read of a session, whether or not it exists: for a database,
   * its write-ahead log too. The audit keeps a session's rows until one changes, and without this keeps none.
   */
  dependenciesOf?(session: Session): string[];
  open(log: string, options: LogOptions): LogReader;
}

/** A log is one thread's records. It is named by its file's path, or by any text that its store can find it by. */
export interface Session {
  agent: string;
  /** The id by which a fork names it as its origin. */
  id?: string;
  /** Where the main log is, or would be. */
  path: string;
  hasMain: boolean;
  subagents: string[];
  /** Why nothing can be read of it, where that is known already. */
  unreadable?: string;
}

/** How a log names its own thread and, if it is a subagent's, the thread that started it. */
export interface ThreadIds {
  id: string;
  parentId?: string | undefined;
}

export interface LogOptions {
  onProblem: OnProblem;
  /** How many bytes to read of a file, if not all that it has by then. */
  lengths?: ReadonlyMap<string, number>;
  /** Each log is read once, so nothing need tell later whether it was rewritten. */
  once?: boolean;
}

export interface LogReader {
  readonly path: string;
  /** Where the record that was read last ends, if there are bytes to vouch for. */
  readonly position?: LogPosition;
  readonly modifiedAt: number | undefined;
  /** A rewrite is how this log grows, and does not mean that anything was dropped. */
  readonly changesInPlace: boolean;
  /** Whether the last record is not whole yet. */
  readonly isMidLine?: boolean;
  /** The records that were added since the last call. */
  read(): Iterable<JsonObject>;
  /** Whether a record that was read has changed or gone. If so, the session is read again from its start. */
  wasRewritten(): boolean;
  /** Reports the record that was waited for, if there is one. */
  giveUpOnLine?(): void;
}

import { hash } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { exportStateFolder, type Destination } from '@thinkspan/exporter';
import { asCount, asObject, asString, parseJson, type JsonObject } from '@thinkspan/helpers';
import { listNames, PRIVATE_FILE, PRIVATE_FOLDER, readIfPresent } from '@thinkspan/helpers/files';
import writeFileAtomic from 'write-file-atomic';

/** A folder with one small JSON file for each log, which several hooks read and write at once. */
abstract class NotesOnLogs<Note extends { path: string }> {
  readonly #folder: string;

  constructor(home: string, destination: Destination, name: string) {
    this.#folder = join(exportStateFolder(home, destination), name);
  }

  list(): Note[] {
    return listNames(this.#folder)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => this.#read(join(this.#folder, name)) ?? []);
  }

  get(path: string): Note | undefined {
    return this.#read(this.#file({ path }));
  }

  claimPath(note: Note): string {
    return `${this.#file(note)}.claim`;
  }

  put(note: Note): void {
    mkdirSync(this.#folder, PRIVATE_FOLDER);
    writeFileAtomic.sync(this.#file(note), JSON.stringify(note), { ...PRIVATE_FILE, fsync: false });
  }

  delete(note: Note): void {
    rmSync(this.#file(note), { force: true });
  }

  protected abstract parse(path: string, stored: JsonObject): Note;

  #read(file: string): Note | undefined {
    const stored = asObject(parseJson(readIfPresent(file) ?? ''));
    return typeof stored.path === 'string' ? this.parse(stored.path, stored) : undefined;
  }

  #file({ path }: { path: string }): string {
    return join(this.#folder, `${hash('sha256', path).slice(0, 16)}.json`);
  }
}

export interface PendingSession {
  path: string;
  agent: string;
  /** When a hook last ran for it. */
  at: number;
  endedAt?: number;
  /** The agent's process, where it is known. */
  owner?: string;
  /** Why the last export failed, if it did. */
  failure?: string;
}

/** The sessions that a hook has not yet exported to their end, so that a later hook can. */
export class PendingSessions extends NotesOnLogs<PendingSession> {
  constructor(home: string, destination: Destination) {
    super(home, destination, 'pending');
  }

  protected parse(path: string, { agent, at, endedAt, owner, failure }: JsonObject): PendingSession {
    return {
      path,
      agent: asString(agent) ?? 'claude-code',
      at: asCount(at) ?? 0,
      endedAt: asCount(endedAt),
      owner: asString(owner),
      failure: asString(failure),
    };
  }
}

export interface Skipped {
  path: string;
  agent: string;
  count: number;
  /** The first thing that could not be read, and why. */
  first: string;
}

/** What a hook could not read. It has no terminal, so `doctor` tells the user. */
export class SkippedLines extends NotesOnLogs<Skipped> {
  constructor(home: string, destination: Destination) {
    super(home, destination, 'skipped');
  }

  protected parse(path: string, { agent, count, first }: JsonObject): Skipped {
    return { path, agent: asString(agent) ?? '', count: asCount(count) ?? 1, first: asString(first) ?? '' };
  }
}

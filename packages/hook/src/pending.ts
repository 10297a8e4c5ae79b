import { hash } from 'node:crypto';
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { exportStateFolder, type Destination } from '@thinkspan/exporter';
import { asCount, asObject, asString, parseJson, type JsonObject } from '@thinkspan/helpers';
import { hasExited, listNames, PRIVATE_FILE, PRIVATE_FOLDER, readIfPresent } from '@thinkspan/helpers/files';
import writeFileAtomic from 'write-file-atomic';
import { IDLE_MS } from '@thinkspan/agents';

/** A worker touches its claim, and sends an ended session, well within this time. */
const WORKER_MS = 60_000;

/** The state folders of all the destinations that were exported to. */
export function destinationFolders(home: string, destination: Destination): string[] {
  const root = dirname(exportStateFolder(home, destination));
  return listNames(root).map((name) => join(root, name));
}

/** A folder with one small JSON file for each log, which several hooks read and write at once. */
abstract class NotesOnLogs<Note extends { path: string }> {
  readonly #folder: string;

  /** `destination` can also be given as its state folder. */
  constructor(home: string, destination: Destination | string, name: string) {
    this.#folder = join(
      typeof destination === 'string' ? destination : exportStateFolder(home, destination),
      name,
    );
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
  /** Its own `OTEL_RESOURCE_ATTRIBUTES`, since the session that sends it later can be another team's. */
  resource?: string;
}

/** The sessions that a hook has not yet exported to their end, so that a later hook can. */
export class PendingSessions extends NotesOnLogs<PendingSession> {
  constructor(home: string, destination: Destination | string) {
    super(home, destination, 'pending');
  }

  /** Whether no worker of its own is going to send it. */
  isLeftOver(session: PendingSession): boolean {
    const { owner, failure, at, endedAt } = session;
    if (owner !== undefined && hasExited(owner)) return true;
    const followedAt = statSync(this.claimPath(session), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Math.abs(Date.now() - followedAt) < WORKER_MS) return false;
    // After a restart or a change of host name, a pid no longer says whether the agent runs.
    return failure !== undefined || Date.now() - at > (endedAt === undefined ? IDLE_MS : WORKER_MS);
  }

  protected parse(
    path: string,
    { agent, at, endedAt, owner, failure, resource }: JsonObject,
  ): PendingSession {
    return {
      path,
      agent: asString(agent) ?? 'claude-code',
      at: asCount(at) ?? 0,
      endedAt: asCount(endedAt),
      owner: asString(owner),
      failure: asString(failure),
      resource: asString(resource),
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

export interface LostSession {
  path: string;
  agent: string;
  at: number;
}

/** Sessions whose log was not there when a hook came to export it. */
export class LostSessions extends NotesOnLogs<LostSession> {
  constructor(home: string, destination: Destination) {
    super(home, destination, 'lost');
  }

  protected parse(path: string, { agent, at }: JsonObject): LostSession {
    return { path, agent: asString(agent) ?? '', at: asCount(at) ?? 0 };
  }
}

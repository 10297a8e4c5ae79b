import { hash } from 'node:crypto';
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { IDLE_MS, type Agent } from '@thinkspan/agents';
import type { Environment } from '@thinkspan/core';
import { exportStateFolder, type Destination } from '@thinkspan/exporter';
import { asCount, asObject, asString, parseJson } from '@thinkspan/helpers';
import { hasExited, listNames, PRIVATE_FILE, PRIVATE_FOLDER, readIfPresent } from '@thinkspan/helpers/files';
import writeFileAtomic from 'write-file-atomic';

/** A worker touches its claim, and writes an ended session, well within this time. */
const WORKER_MS = 60_000;

/** The state folders of all the destinations that were exported to. */
export function destinationFolders(home: string, destination: Destination): string[] {
  const root = dirname(exportStateFolder(home, destination));
  return listNames(root).map((name) => join(root, name));
}

export interface PendingSession {
  path: string;
  /** Only the agent whose commands do not name it can be absent. */
  agent: string | undefined;
  /** When a hook last ran for it. */
  at: number;
  endedAt?: number;
  /** The agent's process, where it is known. */
  owner?: string;
  /** Why the last export failed, if it did. */
  failure?: string;
  /** It did work, and its log was not there when a hook came to read it. */
  isLost?: boolean;
  /** Its own `OTEL_RESOURCE_ATTRIBUTES`, since the session that writes it later can be another team's. */
  resource?: string;
  /** Likewise its own variables that say what to record. */
  recording?: Environment;
}

export const wasKilled = ({ owner }: PendingSession) => owner !== undefined && hasExited(owner);
export const endOf = (session: PendingSession) =>
  session.endedAt ?? (wasKilled(session) ? Infinity : undefined);

/** The sessions that are not yet in the journal to their end. Each is a file, since several hooks run at once. */
export class PendingSessions {
  readonly #folder: string;

  /** `destination` can also be given as its state folder. */
  constructor(home: string, destination: Destination | string) {
    this.#folder = join(
      typeof destination === 'string' ? destination : exportStateFolder(home, destination),
      'pending',
    );
  }

  list({ name, hook }: Agent): PendingSession[] {
    return listNames(this.#folder)
      .filter((file) => file.endsWith('.json'))
      .flatMap((file) => readNote(join(this.#folder, file)) ?? [])
      .filter(({ agent }) => (agent === undefined ? hook.isUnnamed : agent === name));
  }

  get(path: string): PendingSession | undefined {
    return readNote(this.#file(path));
  }

  claimPath({ path }: PendingSession): string {
    return `${this.#file(path)}.claim`;
  }

  put(session: PendingSession): void {
    mkdirSync(this.#folder, PRIVATE_FOLDER);
    writeFileAtomic.sync(this.#file(session.path), JSON.stringify(session), {
      ...PRIVATE_FILE,
      fsync: false,
    });
  }

  delete({ path }: PendingSession): void {
    rmSync(this.#file(path), { force: true });
  }

  /** Whether no worker of its own is going to write it. */
  isLeftOver(session: PendingSession): boolean {
    const { failure, at, endedAt } = session;
    if (wasKilled(session)) return true;
    const followedAt = statSync(this.claimPath(session), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Math.abs(Date.now() - followedAt) < WORKER_MS) return false;
    // After a restart or a change of host name, a pid no longer says whether the agent runs.
    return failure !== undefined || Date.now() - at > (endedAt === undefined ? IDLE_MS : WORKER_MS);
  }

  #file(path: string): string {
    return join(this.#folder, `${hash('sha256', path).slice(0, 16)}.json`);
  }
}

function readNote(file: string): PendingSession | undefined {
  const { path, agent, at, endedAt, owner, failure, isLost, resource, recording } = asObject(
    parseJson(readIfPresent(file) ?? ''),
  );
  if (typeof path !== 'string') return undefined;
  return {
    path,
    agent: asString(agent),
    at: asCount(at) ?? 0,
    endedAt: asCount(endedAt),
    owner: asString(owner),
    failure: asString(failure),
    isLost: isLost === true,
    resource: asString(resource),
    recording: asObject(recording) as Environment,
  };
}

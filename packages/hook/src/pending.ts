import { hash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_AGENT, IDLE_MS, type Agent } from '@thinkspan/agents';
import type { Environment } from '@thinkspan/core';
import { asCount, asObject, asString } from '@thinkspan/helpers';
import { hasExited, listNames, modifiedAt, readJsonIfPresent } from '@thinkspan/helpers/files';
import { writePrivateJson } from './stored-variables.js';

/** A worker touches its claim, and writes an ended session, well within this time. */
const WORKER_MS = 60_000;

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
  /** Where 0.1 noted the sessions whose log was gone. */
  readonly #lostFolder: string;

  constructor(stateFolder: string) {
    this.#folder = join(stateFolder, 'pending');
    this.#lostFolder = join(stateFolder, 'lost');
  }

  list({ name }: Agent): PendingSession[] {
    const notesIn = (folder: string) =>
      listNames(folder)
        .filter((file) => file.endsWith('.json'))
        .flatMap((file) => readNote(join(folder, file)) ?? []);
    return [
      ...notesIn(this.#folder),
      ...notesIn(this.#lostFolder).map((note) => ({ ...note, isLost: true })),
    ].filter(({ agent }) => agent === name);
  }

  get(path: string): PendingSession | undefined {
    return readNote(this.#file(path));
  }

  claimPath({ path }: PendingSession): string {
    return `${this.#file(path)}.claim`;
  }

  put(session: PendingSession): void {
    writePrivateJson(this.#file(session.path), session);
  }

  delete({ path }: PendingSession): void {
    for (const folder of [this.#folder, this.#lostFolder]) rmSync(this.#file(path, folder), { force: true });
  }

  /** Whether no worker of its own is going to write it. */
  isLeftOver(session: PendingSession): boolean {
    const { failure, at, endedAt } = session;
    if (wasKilled(session)) return true;
    const followedAt = modifiedAt(this.claimPath(session)) ?? 0;
    if (Math.abs(Date.now() - followedAt) < WORKER_MS) return false;
    // After a restart or a change of host name, a pid no longer says whether the agent runs.
    return failure !== undefined || Date.now() - at > (endedAt === undefined ? IDLE_MS : WORKER_MS);
  }

  #file(path: string, folder = this.#folder): string {
    return join(folder, `${hash('sha256', path).slice(0, 16)}.json`);
  }
}

function readNote(file: string): PendingSession | undefined {
  const { path, agent, at, endedAt, owner, failure, isLost, resource, recording } = asObject(
    readJsonIfPresent(file),
  );
  if (typeof path !== 'string') return undefined;
  return {
    path,
    agent: asString(agent) ?? DEFAULT_AGENT,
    at: asCount(at) ?? 0,
    endedAt: asCount(endedAt),
    owner: asString(owner),
    failure: asString(failure),
    isLost: isLost === true,
    resource: asString(resource),
    recording: asObject(recording) as Environment,
  };
}

import { hash } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { exportStateFolder, type Destination } from '@thinkspan/exporter';
import { asCount, asObject, asString, parseJson } from '@thinkspan/helpers';
import { listNames, PRIVATE_FILE, PRIVATE_FOLDER, readIfPresent } from '@thinkspan/helpers/files';
import writeFileAtomic from 'write-file-atomic';

export interface PendingSession {
  path: string;
  /** When a hook last ran for it. */
  at: number;
  endedAt?: number;
  /** Why the last export failed, if it did. */
  failure?: string;
}

/** The sessions that a hook has not yet exported to their end, so that a later hook can. */
export class PendingSessions {
  readonly #folder: string;

  constructor(home: string, destination: Destination) {
    this.#folder = join(exportStateFolder(home, destination), 'pending');
  }

  list(): PendingSession[] {
    return listNames(this.#folder)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => {
        const { path, at, endedAt, failure } = asObject(
          parseJson(readIfPresent(join(this.#folder, name)) ?? ''),
        );
        return typeof path === 'string'
          ? [{ path, at: asCount(at) ?? 0, endedAt: asCount(endedAt), failure: asString(failure) }]
          : [];
      });
  }

  put(session: PendingSession): void {
    mkdirSync(this.#folder, PRIVATE_FOLDER);
    writeFileAtomic.sync(this.#file(session), JSON.stringify(session), { ...PRIVATE_FILE, fsync: false });
  }

  delete(session: PendingSession): void {
    rmSync(this.#file(session), { force: true });
  }

  #file({ path }: PendingSession): string {
    return join(this.#folder, `${hash('sha256', path).slice(0, 16)}.json`);
  }
}

// Keeps what each session gave, so that the next audit need not read it again. It is no stored format:
// only the very build that wrote an entry finds it, and any fault here just means that the log is read.

import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { storeOf, type Session } from '@thinkspan/agents';
import { attempt } from '@thinkspan/helpers';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import type { PackedReading, Reading, Task } from './session-rows.js';

/** Enough for the rows of some 10 GB of logs. */
const MAX_BYTES = 256 * 1024 * 1024;
/** The least that a file takes of a disk. */
const BLOCK_BYTES = 4096;
/** An entry this old goes at the next audit that has no use for it, so that a deleted log leaves no lasting trace. */
const MAX_AGE_MS = 30 * 86_400_000;
/** Some file systems keep times this coarsely, so a file that changed this recently can change again unseen. */
const SETTLE_MS = 2000;
/** An entry is named for its session and then for all that it depends on, and opens with a checksum. */
const ENTRY = /^[0-9a-f]{32}-[0-9a-f]{32}$/;
const CHECKSUM_BYTES = 4;

export interface CachePlace {
  folder: string;
  /** The folder of Thinkspan's own code. */
  codeFolder: string;
  maxBytes?: number;
}

const digest = (value: unknown) => hash('sha256', JSON.stringify(value)).slice(0, 32);
const subjectOf = (entry: string) => entry.slice(0, 32);
const statsOf = (path: string) => statSync(path, { throwIfNoEntry: false });
/** Anyone can set a modification time, but not a change time. */
const stampOf = (file: Stats | undefined) => file && [file.ino, file.size, file.mtimeMs, file.ctimeMs];

export class SessionCache {
  readonly #folder: string;
  readonly #maxBytes: number;
  readonly #sessionIds: ReadonlySet<string>;
  readonly #stored: Set<string>;
  /** The entry of each session as its files were before any was read. One that has just changed has none. */
  readonly #entries = new Map<Session, string>();
  readonly #used = new Set<string>();
  #usedBytes = 0;

  /** Throws if the folder cannot be made or listed. */
  constructor(place: CachePlace, sessions: Session[], { settings, by, brief, sessionIds }: Task['options']) {
    this.#folder = place.folder;
    this.#maxBytes = place.maxBytes ?? MAX_BYTES;
    this.#sessionIds = sessionIds;
    mkdirSync(place.folder, PRIVATE_FOLDER);
    this.#stored = new Set(readdirSync(place.folder).filter((name) => ENTRY.test(name)));
    const code = readdirSync(place.codeFolder).map((name) => stampOf(statsOf(join(place.codeFolder, name))));
    // A log's time that names no zone is read as local.
    const zone = ['2026-01-01T00:00', '2026-07-01T00:00'].map((time) => Date.parse(time));
    const shared = digest([code, process.version, zone, settings]);
    const settledAt = Date.now() - SETTLE_MS;
    for (const session of sessions) {
      const files = attempt(() => storeOf(session).dependenciesOf?.(session).map(statsOf));
      if (!files?.every((file) => !file || file.ctimeMs < settledAt)) continue;
      const subject = digest([session.agent, session.path, by, brief]);
      this.#entries.set(session, `${subject}-${digest([shared, session, files.map(stampOf)])}`);
    }
    // Outdated entries go first, so that audits which are interrupted cannot pile them up.
    const current = new Map([...this.#entries.values()].map((entry) => [subjectOf(entry), entry]));
    for (const entry of this.#stored)
      if ((current.get(subjectOf(entry)) ?? entry) !== entry) this.#remove(entry);
  }

  /** Whether `get` is likely to have an answer. */
  has(session: Session): boolean {
    return this.#stored.has(this.#entries.get(session) ?? '');
  }

  get(session: Session): Reading | undefined {
    const entry = this.#entries.get(session) ?? '';
    return attempt(() => {
      const bytes = readFileSync(join(this.#folder, entry));
      const json = bytes.subarray(CHECKSUM_BYTES);
      if (bytes.readUInt32LE() !== crc32(json)) return undefined;
      const reading = JSON.parse(json.toString()) as Reading;
      if (reading.origins.some(([id, isRead]) => this.#sessionIds.has(id) !== isRead)) return undefined;
      this.#use(entry, bytes.length);
      return reading;
    });
  }

  set(session: Session, { json, isRepeatable }: PackedReading): void {
    const entry = this.#entries.get(session);
    if (entry === undefined || !isRepeatable) return;
    const bytes = Buffer.from(' '.repeat(CHECKSUM_BYTES) + json);
    if (!this.#use(entry, bytes.length)) return;
    bytes.writeUInt32LE(crc32(bytes.subarray(CHECKSUM_BYTES)));
    // The checksum also catches an entry that is half written, or that two audits wrote at once.
    attempt(() => {
      writeFileSync(join(this.#folder, entry), bytes, PRIVATE_FILE);
    });
  }

  /** Of the entries that this audit did not use, removes those that are old or past the limit. */
  prune(): void {
    const others = [...this.#stored]
      .filter((entry) => !this.#used.has(entry))
      .flatMap((entry) => attempt(() => ({ entry, file: statSync(join(this.#folder, entry)) })) ?? [])
      .sort((left, right) => right.file.mtimeMs - left.file.mtimeMs);
    for (const { entry, file } of others)
      if (Date.now() - file.mtimeMs >= MAX_AGE_MS || !this.#use(entry, file.size)) this.#remove(entry);
  }

  #remove(entry: string): void {
    this.#stored.delete(entry);
    attempt(() => {
      rmSync(join(this.#folder, entry));
    });
  }

  /** Counts an entry against the limit, and returns whether it fits. */
  #use(entry: string, size: number): boolean {
    const total = this.#usedBytes + Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;
    if (total > this.#maxBytes) return false;
    this.#usedBytes = total;
    this.#used.add(entry);
    return true;
  }
}

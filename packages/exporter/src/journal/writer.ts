import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  existsSync,
  renameSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { attempt } from '@thinkspan/helpers';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import type { Destination } from '../otlp/destination.js';
import type { DestinationStore } from './layout.js';
import { segmentBytes, type JournalLimits } from './limits.js';
import { tidy } from './retention.js';
import { listSegments, MAX_SEGMENT_AGE_MS, segmentName, writeCursor, type Segment } from './segments.js';

type OnSegment = (path: string, isFirst: boolean) => void;

/** A writer to one of a store's folders, which keeps the store within its limits. */
export function openWriter(
  store: DestinationStore,
  folder: string,
  limits: JournalLimits,
  destination?: Destination,
): SegmentWriter {
  return new SegmentWriter(folder, segmentBytes(limits), (path, isFirst) => {
    if (destination) {
      store.describe(destination, limits.retentionMs);
      // Made now, so that delivery can be recorded after the disk has filled up.
      writeCursor(path, 0);
    }
    tidy(store, limits, isFirst);
  });
}

/** Appends lines to segments of its own, so that writers never have to wait for each other. */
export class SegmentWriter {
  readonly id = randomBytes(6).toString('hex');
  readonly #folder: string;
  readonly #maxBytes: number;
  readonly #onSegment: OnSegment;
  #current: { path: string; file: number; started: number; bytes: number; bytesInPlace: number } | undefined;
  #sequence = 0;

  /** `onSegment` is called for each new segment, before its first line. */
  constructor(folder: string, maxBytes: number, onSegment: OnSegment = () => undefined) {
    this.#folder = folder;
    this.#maxBytes = maxBytes;
    this.#onSegment = onSegment;
  }

  /** Its folder's segments. Its own come first, so that a run makes progress however much earlier runs have left. */
  segments(): Segment[] {
    const segments = listSegments(this.#folder);
    const own = segments.filter(({ writer }) => writer === this.id);
    for (const segment of own) segment.knownClosed = segment.path !== this.#current?.path;
    return [...own, ...segments.filter(({ writer }) => writer !== this.id)];
  }

  /** The line is with the operating system when this returns, and so outlives the process. */
  append(line: Uint8Array): void {
    const now = Date.now();
    if (
      this.#current &&
      (this.#current.bytes >= this.#maxBytes || now - this.#current.started > MAX_SEGMENT_AGE_MS)
    ) {
      this.close();
    }
    try {
      const segment = this.#current ?? this.#open(now);
      appendFileSync(segment.file, line);
      segment.bytes += line.length;
    } catch (error) {
      // Part of the line may have been written. If that stays, the next line must not be joined to it.
      if (this.#current) attempt(ftruncateSync.bind(undefined, this.#current.file, this.#current.bytes));
      this.close();
      throw error;
    }
  }

  /** Waits until the open segment is on the disk. */
  sync(): void {
    if (this.#current) fsyncSync(this.#current.file);
  }

  /** Leaves a segment that someone deleted, and returns whether that was so. */
  leaveIfDeleted(): boolean {
    const deleted = this.#current !== undefined && fstatSync(this.#current.file).nlink === 0;
    if (deleted) this.close();
    return deleted;
  }

  /** A process whose clock is ahead takes an open segment for finished, and files it once all of it is sent. */
  takeBackFrom(delivered: string): void {
    const segment = this.#current;
    if (!segment) return;
    if (existsSync(segment.path)) {
      segment.bytesInPlace = segment.bytes;
      return;
    }
    renameSync(join(delivered, basename(segment.path)), segment.path);
    writeCursor(segment.path, segment.bytesInPlace);
    this.close();
  }

  close(): void {
    const file = this.#current?.file;
    this.#current = undefined;
    if (file !== undefined) closeSync(file);
  }

  #open(started: number) {
    mkdirSync(this.#folder, PRIVATE_FOLDER);
    const path = join(this.#folder, segmentName(this.id, this.#sequence++, started));
    this.#current = {
      path,
      file: openSync(path, 'ax', PRIVATE_FILE.mode),
      started,
      bytes: 0,
      bytesInPlace: 0,
    };
    this.#onSegment(path, this.#sequence === 1);
    return this.#current;
  }
}

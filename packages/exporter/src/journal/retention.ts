import { mkdirSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, counted } from '@thinkspan/helpers';
import { countNames, modifiedAt, PRIVATE_FILE, PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import { DestinationStore } from './layout.js';
import { DEFAULT_RETENTION_MS, warn, type JournalLimits } from './limits.js';
import { noteLoss } from './losses.js';
import { countSpans, listSegments, readCursor, removeCursor, type Segment } from './segments.js';

/** Looking at this many files takes a few milliseconds. With more, starting processes look only once an hour. */
const CROWD = 500;
const CROWDED_EVERY_MS = 3_600_000;

interface Stored {
  segment: Segment;
  state: 'waiting' | 'delivered' | 'refused';
  bytes: number;
  ageMs: number;
}

/** Keeps a process's own store within its limits, and clears those of destinations that are no longer used. */
export function tidy(own: DestinationStore, limits: JournalLimits, isStarting: boolean): void {
  if (!isStarting || isDue([own], own.waiting)) keepLimits(own, limits);
  const others = DestinationStore.all(own.root).filter(({ id }) => id !== own.id);
  if (isDue(others, own.root)) for (const store of others) ageOut(store);
}

function isDue(stores: DestinationStore[], stampFolder: string): boolean {
  let room = CROWD;
  for (const folder of stores.flatMap(({ folders }) => folders))
    if (room > 0) room -= 1 + countNames(folder, room);
  if (room > 0) return true;
  const stamp = join(stampFolder, 'tidied');
  const last = modifiedAt(stamp);
  if (last !== undefined && Math.abs(Date.now() - last) < CROWDED_EVERY_MS) return false;
  mkdirSync(stampFolder, PRIVATE_FOLDER);
  writeFileSync(stamp, '', PRIVATE_FILE);
  return last !== undefined;
}

function survey(store: DestinationStore): Stored[] {
  return (['delivered', 'refused', 'waiting'] as const).flatMap((folder) =>
    listSegments(store[folder]).flatMap((segment) => {
      const stats = statSync(segment.path, { throwIfNoEntry: false });
      if (!stats) return [];
      const isSent = folder === 'waiting' && readCursor(segment.path) >= stats.size && segment.closed;
      return {
        segment,
        state: isSent ? 'delivered' : folder,
        bytes: stats.size,
        ageMs: Date.now() - stats.mtimeMs,
      };
    }),
  );
}

/** Removes what has expired, and then the oldest until the store is under its cap: delivered first, waiting last. */
function keepLimits(store: DestinationStore, { maxBytes, retentionMs }: JournalLimits): void {
  const all = survey(store);
  const isExpired = ({ state, ageMs }: Stored) => state !== 'waiting' && ageMs > retentionMs;
  remove(store, all.filter(isExpired), 'they were refused, and not sent again in time');

  const kept = all.filter((stored) => !isExpired(stored));
  let excess = kept.reduce((sum, { bytes }) => sum + bytes, -maxBytes);
  const overCap = [];
  for (const stored of kept.sort(
    (left, right) => Number(right.state === 'delivered') - Number(left.state === 'delivered'),
  )) {
    if (excess <= 0) break;
    if (stored.state === 'waiting' && !stored.segment.closed) continue;
    overCap.push(stored);
    excess -= stored.bytes;
  }
  remove(store, overCap, 'the journal reached its cap. Deliver sooner, or raise THINKSPAN_JOURNAL_MAX_MB');
}

/** Another app's spans go by that app's retention, and its undelivered ones only once it has been idle for that long. */
function ageOut(store: DestinationStore): void {
  const all = survey(store);
  const { retentionMs = DEFAULT_RETENTION_MS } = store;
  const isUnused = all.length > 0 && all.every(({ ageMs }) => ageMs > retentionMs);
  const expired = all.filter(
    ({ state, ageMs }) => isUnused || (state === 'delivered' && ageMs > retentionMs),
  );
  remove(store, expired, `${store.name} has not been used for longer than its retention`);
  if (!isUnused || listSegments(store.waiting).length > 0) return;
  for (const folder of [store.delivered, store.refused]) attempt(rmdirSync.bind(undefined, folder));
  rmSync(store.waiting, { recursive: true, force: true });
}

function remove(store: DestinationStore, files: Stored[], why: string): void {
  let lost = 0;
  for (const { segment, state } of files) {
    if (state !== 'delivered') lost += countSpans(segment.path);
    rmSync(segment.path, { force: true });
    removeCursor(segment.path);
  }
  if (lost === 0) return;
  warn(`DATA LOST: deleted ${counted(lost, 'undelivered span')}, because ${why}.`);
  noteLoss(store.root, lost, 'limits');
}

import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, hasExited, listNames, processId, readLines } from '@thinkspan/helpers/files';

// The journal's layout on disk. docs/journal.md describes it; a change needs a new version.

export const LOCAL_FOLDER = 'local';
export const DELIVERED_FOLDER = 'delivered';
export const REFUSED_FOLDER = 'refused';
export const DESTINATION_FILE = 'destination.json';
export const LOSS_LOG = 'lost.log';

/** No writer appends to an older segment, so that any process can tell when one is finished. */
export const MAX_SEGMENT_AGE_MS = 3_600_000;
const CLOCK_SLACK_MS = 600_000;

const SEGMENT_NAME = /^(?<started>\d+)-(?<process>[0-9a-f]+-\d+)-(?<writer>[0-9a-f]+)-\d+\.jsonl$/;

export interface Segment {
  path: string;
  writer: string;
  started: number;
  /** Nothing more will be appended. */
  closed: boolean;
}

export function newWriterId(): string {
  return randomBytes(6).toString('hex');
}

export function segmentName(writer: string, sequence: number, started: number): string {
  return `${String(started)}-${processId()}-${writer}-${String(sequence).padStart(6, '0')}.jsonl`;
}

/** The segments of a folder, oldest first. */
export function listSegments(folder: string): Segment[] {
  const newest = new Map<string, string>();
  const found = listNames(folder).flatMap((name) => {
    const { started, process = '', writer = '' } = SEGMENT_NAME.exec(name)?.groups ?? {};
    if (started === undefined) return [];
    // By sequence number and not by time, since a clock can be set back.
    const sequence = name.slice(name.lastIndexOf('-'));
    if (sequence > (newest.get(writer) ?? '')) newest.set(writer, sequence);
    return [{ name, sequence, process, writer, started: Number(started) }];
  });
  return found.map(({ name, sequence, process, writer, started }) => ({
    path: join(folder, name),
    writer,
    started,
    closed:
      newest.get(writer) !== sequence ||
      Date.now() - started > MAX_SEGMENT_AGE_MS + CLOCK_SLACK_MS ||
      hasExited(process),
  }));
}

/** Zero for a segment that another process has just moved or removed. */
export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

export function cursorPath(segment: string): string {
  return `${segment}.sent`;
}

/** How many of a segment's bytes are dealt with. A cursor that cannot be read only costs duplicates. */
export function readCursor(segment: string): number {
  try {
    return Number(readFileSync(cursorPath(segment), 'utf8')) || 0;
  } catch {
    return 0;
  }
}

export function removeCursor(segment: string): void {
  rmSync(cursorPath(segment), { force: true });
}

/** The journal holds one span a line. */
export function countSpans(segment: string, from = readCursor(segment)): number {
  let count = 0;
  try {
    for (const line of readLines(segment, from)) if (line.terminated) count++;
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
  }
  return count;
}

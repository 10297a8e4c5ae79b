import { constants, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  errorCode,
  hasExited,
  listNames,
  PRIVATE_FILE,
  processId,
  readIfPresent,
  readLines,
} from '@thinkspan/helpers/files';

/** No writer appends to an older segment, so that any process can tell when one is finished. */
export const MAX_SEGMENT_AGE_MS = 3_600_000;
const CLOCK_SLACK_MS = 600_000;

const SEGMENT_NAME = /^(\d+)-([0-9a-f]+-\d+)-([0-9a-f]+)-(\d+)\.jsonl$/;
const CURSOR_DIGITS = 12;

/** One writer's file. Only what is asked for is worked out, since a folder can hold many thousands. */
export class Segment {
  /** Set where its writer is known to have left it, or to be using it. */
  knownClosed: boolean | undefined;

  constructor(
    private readonly folder: string,
    private readonly name: string,
    private readonly process: string,
    readonly writer: string,
    readonly sequence: number,
    private readonly started: number,
  ) {}

  get path(): string {
    return join(this.folder, this.name);
  }

  /** Nothing more will be appended. */
  get closed(): boolean {
    return (
      this.knownClosed ??
      (Date.now() - this.started > MAX_SEGMENT_AGE_MS + CLOCK_SLACK_MS || hasExited(this.process))
    );
  }
}

export function segmentName(writer: string, sequence: number, started: number): string {
  return `${String(started)}-${processId()}-${writer}-${String(sequence).padStart(6, '0')}.jsonl`;
}

/** The segments of a folder, oldest first. */
export function listSegments(folder: string): Segment[] {
  const newest = new Map<string, number>();
  const segments: Segment[] = [];
  for (const name of listNames(folder)) {
    const [, started, process = '', writer = '', digits] = SEGMENT_NAME.exec(name) ?? [];
    if (started === undefined) continue;
    // By sequence number and not by time, since a clock can be set back.
    const sequence = Number(digits);
    if (sequence > (newest.get(writer) ?? 0)) newest.set(writer, sequence);
    segments.push(new Segment(folder, name, process, writer, sequence, Number(started)));
  }
  for (const segment of segments)
    if (segment.sequence < (newest.get(segment.writer) ?? 0)) segment.knownClosed = true;
  return segments;
}

/** Zero for a segment that another process has just moved or removed. */
export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** How many of a segment's bytes are dealt with. A cursor that cannot be read only costs duplicates. */
export function readCursor(segment: string): number {
  return Number(readIfPresent(`${segment}.sent`)) || 0;
}

/** Overwrites in place and at one width, so that a cursor which exists needs no free space. */
export function writeCursor(segment: string, offset: number): void {
  const flag = (constants.O_WRONLY | constants.O_CREAT) as unknown as string;
  writeFileSync(`${segment}.sent`, String(offset).padStart(CURSOR_DIGITS, '0'), { ...PRIVATE_FILE, flag });
}

export function removeCursor(segment: string): void {
  rmSync(`${segment}.sent`, { force: true });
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

export function countSpansIn(folder: string): number {
  return listSegments(folder).reduce((sum, { path }) => sum + countSpans(path), 0);
}

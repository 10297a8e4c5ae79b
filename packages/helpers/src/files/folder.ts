import { opendirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../attempt.js';
import { parseJson } from '../json.js';
import { decodeText } from './lines.js';

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** The names in a folder, in order. A folder that was never made is empty. */
export function listNames(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return [];
    throw error;
  }
}

/** The paths in a folder at any depth, in order. A folder that cannot be read is empty. */
export function listPaths(folder: string): string[] {
  const names = attempt(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [];
  return names.sort().map((name) => join(folder, name));
}

/** Counts the names in a folder, and stops at `most`, so that a huge folder costs no more than a small one. */
export function countNames(folder: string, most: number): number {
  const listing = attempt(() => opendirSync(folder));
  let count = 0;
  while (count < most && listing?.readSync()) count++;
  listing?.closeSync();
  return count;
}

/** The text of a small file, or nothing if it is not there. */
export function readIfPresent(path: string): string | undefined {
  return attempt(() => decodeText(readFileSync(path)));
}

export const readJsonIfPresent = (path: string) => parseJson(readIfPresent(path) ?? '');

/** In epoch milliseconds, or nothing for a file that is not there. */
export const modifiedAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

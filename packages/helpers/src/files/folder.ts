import { opendirSync, readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../attempt.js';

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
  return attempt(() => readFileSync(path, 'utf8'));
}

import { chmodSync, lstatSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt, UsageError } from '@thinkspan/helpers';

/** A link is judged by what it points to, unless that is gone. */
const entryAt = (path: string) => attempt(() => statSync(path)) ?? attempt(() => lstatSync(path));

/** The folders that a path names: for `a/b/c`, they are `a/b` and `a`. */
function parentsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === '.' || parent === path ? [] : [parent, ...parentsOf(parent)];
}

/** Throws if something is in the way of a file, so that a run does not fail halfway. */
export function requireRoomFor(file: string): void {
  const notFolder = parentsOf(file).find((parent) => entryAt(parent)?.isDirectory() === false);
  if (notFolder) throw new UsageError(`nothing was written, because ${notFolder} is not a folder.`);
  if (entryAt(file)?.isDirectory())
    throw new UsageError(`nothing was written, because ${file} is a folder, and must be a file.`);
}

function addMode(path: string, bits: number): void {
  const { mode } = statSync(path);
  if ((mode & bits) !== bits) chmodSync(path, mode | bits);
}

/** Each container runs as a user of its own, whom a strict umask would lock out. */
export function openToContainers(folder: string, path: string): void {
  addMode(join(folder, path), 0o044);
  for (const parent of parentsOf(path)) addMode(join(folder, parent), 0o055);
}

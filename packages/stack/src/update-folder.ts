import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { asObject, isObject, parseJson, UsageError } from '@thinkspan/helpers';
import type { Files } from './files.js';
import { openToContainers, requireRoomFor } from './paths.js';

/** Holds a digest of each file as it was last written. A file that no longer matches was edited. */
export const DIGESTS = '.thinkspan-digests.json';

export interface FolderUpdate {
  written: string[];
  /** Files that the user changed, and that needed no update. */
  kept: string[];
  /** Files that the user changed and `force` replaced, each with the copy that holds their text. */
  replaced: { path: string; copy: string }[];
}

/** Git may change line endings on checkout, which is not an edit. */
const digest = (text: string) => createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('hex');

const readIfThere = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);

function stateOf(wanted: string, found: string | undefined, lastMade: unknown) {
  if (found === undefined) return 'outdated';
  if (digest(found) === digest(wanted)) return 'current';
  if (digest(found) === lastMade) return 'outdated';
  return digest(wanted) === lastMade ? 'edited' : 'conflict';
}

/** Copies a file to a name that no earlier copy has. */
function backUp(folder: string, path: string): string {
  let copy = `${path}.bak`;
  for (let number = 2; existsSync(join(folder, copy)); number++) copy = `${path}.${String(number)}.bak`;
  copyFileSync(join(folder, path), join(folder, copy));
  return copy;
}

/** Brings a folder up to date. If that would undo an edit, it writes nothing, unless forced. */
export function updateFolder(folder: string, files: Files, force: boolean): FolderUpdate {
  for (const path of [DIGESTS, ...Object.keys(files)]) requireRoomFor(join(folder, path));
  const stored = parseJson(readIfThere(join(folder, DIGESTS)) ?? '');
  const lastMade = asObject(stored);
  const plan = Object.entries(files).map(([path, text]) => ({
    path,
    text,
    state: stateOf(text, readIfThere(join(folder, path)), lastMade[path]),
  }));
  const pathsIn = (wanted: ReturnType<typeof stateOf>) =>
    plan.filter(({ state }) => state === wanted).map(({ path }) => path);

  const conflicts = pathsIn('conflict');
  if (conflicts.length > 0 && !force) {
    const names = `${conflicts.join(', ')} in ${folder}`;
    const loss = isObject(stored)
      ? `your changes to ${names}`
      : `${names}, and ${DIGESTS}, which shows whether you changed them, is missing or damaged`;
    throw new UsageError(
      `nothing was written, because it would overwrite ${loss}. Add --force to replace them and keep a copy of each.`,
    );
  }
  const replaced = conflicts.map((path) => ({ path, copy: backUp(folder, path) }));
  const due = plan.filter(({ state }) => state === 'outdated' || state === 'conflict');
  for (const { path, text } of due) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  // An edited file may hold a secret, so its mode is left to the user.
  for (const { path, state } of plan) if (state !== 'edited') openToContainers(folder, path);
  const digests = Object.fromEntries(plan.map(({ path, text }) => [path, digest(text)]));
  writeFileSync(join(folder, DIGESTS), `${JSON.stringify(digests, null, 2)}\n`);
  return { written: due.map(({ path }) => path), kept: pathsIn('edited'), replaced };
}

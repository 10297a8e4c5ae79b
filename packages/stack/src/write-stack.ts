import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '@thinkspan/helpers';
import { stackFiles } from './files.js';
import { requireRoomFor } from './paths.js';
import { readSettings } from './settings-file.js';
import { DEFAULT_SETTINGS } from './settings.js';
import { DIGESTS, updateFolder, type FolderUpdate } from './update-folder.js';

export const SETTINGS_FILE = 'thinkspan.json';

/** Writes the stack that the folder's settings describe, and those settings if the stack is new. */
export function writeStack(
  folder: string,
  options: { packageRoot: string; force: boolean },
): FolderUpdate & { warnings: string[] } {
  const path = join(folder, SETTINGS_FILE);
  requireRoomFor(path);
  const isNew = !existsSync(path);
  if (isNew && existsSync(join(folder, DIGESTS)))
    throw new UsageError(
      `nothing was written, because ${folder} holds a stack and its ${SETTINGS_FILE} is missing. Restore that file, or put {} in it to go back to the defaults.`,
    );
  const { settings, warnings } = isNew ? { settings: DEFAULT_SETTINGS, warnings: [] } : readSettings(path);
  const update = updateFolder(folder, stackFiles(settings, options.packageRoot), options.force);
  if (!isNew) return { ...update, warnings };
  writeFileSync(path, `${JSON.stringify(settings, null, 2)}\n`);
  return { ...update, warnings, written: [SETTINGS_FILE, ...update.written] };
}

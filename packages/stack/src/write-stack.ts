import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UsageError } from '@thinkspan/helpers';
import { stackFiles } from './files.js';
import { DEFAULT_SETTINGS, parseSettings, type StackSettings } from './settings.js';
import { updateFolder, type FolderUpdate } from './update-folder.js';

export const SETTINGS_FILE = 'thinkspan.json';

function readSettings(path: string): StackSettings {
  // The decoder drops the byte order mark that some Windows editors write.
  const text = new TextDecoder().decode(readFileSync(path));
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${path} is not valid JSON: ${messageOf(error)}`);
  }
  return parseSettings(value, path);
}

/** Writes the stack that the folder's settings describe, and those settings if it has none. */
export function writeStack(folder: string, options: { packageRoot: string; force: boolean }): FolderUpdate {
  const path = join(folder, SETTINGS_FILE);
  const isNew = !existsSync(path);
  const settings = isNew ? DEFAULT_SETTINGS : readSettings(path);
  const update = updateFolder(folder, stackFiles(settings, options.packageRoot), options.force);
  if (!isNew) return update;
  writeFileSync(path, `${JSON.stringify(settings, null, 2)}\n`);
  return { ...update, written: [SETTINGS_FILE, ...update.written] };
}

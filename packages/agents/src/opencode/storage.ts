// Before it had a database, opencode kept each session, message and part in a JSON file under storage/.

import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { asCount, asName, asObject, asText, attempt } from '@thinkspan/helpers';
import { listNames, readJsonIfPresent } from '@thinkspan/helpers/files';
import type { Activity } from './database.js';
import { fromVersion1, type Message, type SessionInfo } from './messages.js';

export const isSessionFile = (path: string) => /[\\/]session[\\/][^\\/]+[\\/]ses_\w+\.json$/.test(path);

const idOf = (file: string) => basename(file, '.json');
const changedAt = (file: string) => Math.floor(attempt(() => statSync(file).mtimeMs) ?? 0);

const filesIn = (folder: string) =>
  listNames(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(folder, name));

const filesFor = (log: string, kind: 'message' | 'part', id: string) =>
  filesIn(join(log, '../../..', kind, id));

export function sessionInFile(log: string): SessionInfo {
  const { parentID, directory, version, time } = asObject(readJsonIfPresent(log));
  return {
    id: idOf(log),
    log,
    parentId: asName(parentID),
    directory: asText(directory),
    version: asName(version),
    createdAt: asCount(asObject(time).created) ?? 0,
  };
}

/** The sessions of the same project. */
export const sessionsBeside = (log: string) => filesIn(dirname(log)).filter(isSessionFile).map(sessionInFile);

export function activityInFiles(log: string): Activity {
  const files = filesFor(log, 'message', idOf(log));
  return { changedAt: Math.max(...[log, ...files.slice(-2)].map(changedAt)), messages: files.length };
}

export function messagesInFiles(log: string, pick: (ids: string[]) => string[]): Message[] {
  const files = filesFor(log, 'message', idOf(log));
  const picked = new Set(pick(files.map(idOf)));
  return files
    .filter((file) => picked.has(idOf(file)))
    .map((file) => {
      const [id, data] = [idOf(file), readJsonIfPresent(file)];
      const { created, completed } = asObject(asObject(data).time);
      const at = asCount(created) ?? changedAt(file);
      const parts = filesFor(log, 'part', id).map(readJsonIfPresent);
      return fromVersion1({ id, at, changedAt: asCount(completed) ?? at, data, parts });
    })
    .sort((left, right) => left.at - right.at);
}

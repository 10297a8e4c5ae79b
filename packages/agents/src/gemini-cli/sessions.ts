// Which files make up a session. A subagent's file is in a folder that is named for its parent.

import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { asName } from '@thinkspan/helpers';
import { listNames, listPaths, readIfPresent } from '@thinkspan/helpers/files';
import { rememberFirst } from '../files/log-file.js';
import { threadStore } from '../files/file-store.js';
import type { ThreadIds } from '../store.js';
import { projectName } from '../engine/project.js';

const CHAT = /\.jsonl?$/;
/** A main file's name ends with this much of its session's id. */
const ID_CHARS = 8;

/** A file's first record never changes its id, and an older file has to be parsed whole to read that. */
const namedThread = rememberFirst(({ sessionId, kind }, path): ThreadIds => {
  const folder = dirname(path);
  return {
    id: asName(sessionId) ?? basename(path).replace(CHAT, ''),
    parentId: kind === 'subagent' || basename(dirname(folder)) === 'chats' ? basename(folder) : undefined,
  };
});

export const threadOf = (path: string): ThreadIds => namedThread(path) ?? { id: basename(path) };

export function geminiFolder(env: Environment): string {
  return join(env.GEMINI_CLI_HOME?.trim() ? env.GEMINI_CLI_HOME : homedir(), '.gemini');
}

function chatsFolder(file: string): string {
  const { parentId } = threadOf(file);
  return parentId === undefined || parentId === 'chats' ? dirname(file) : dirname(dirname(file));
}

function relativesOf(file: string): string[] {
  const folder = chatsFolder(file);
  const { id, parentId } = threadOf(file);
  const rootId = parentId ?? id;
  const mains =
    parentId === undefined
      ? []
      : listNames(folder).filter((name) => name.replace(CHAT, '').endsWith(`-${rootId.slice(0, ID_CHARS)}`));
  const files = [...mains.map((name) => join(folder, name)), ...listPaths(join(folder, basename(rootId)))];
  return files.filter((path) => CHAT.test(path));
}

const rootFileOf = (file: string) => join(dirname(chatsFolder(file)), '.project_root');

/** The log does not name its project. Its folder has the project's name, or in older versions a digest. */
export function projectOf(file: string): string | undefined {
  const folder = chatsFolder(file);
  if (basename(folder) !== 'chats') return undefined;
  const root = readIfPresent(rootFileOf(file))?.trim();
  return root ? projectName(root) : basename(dirname(folder)).replace(/^([0-9a-f]{12})[0-9a-f]{52}$/, '$1');
}

export const store = threadStore('gemini-cli', {
  roots: (env) => [join(geminiFolder(env), 'tmp')],
  recognizes: ({ type, sessionId, startTime }) =>
    type === 'gemini' ||
    (type === undefined && typeof sessionId === 'string' && typeof startTime === 'string'),
  isBookkeeping: (path) => basename(path) === 'logs.json',
  sideFilesOf: ({ path, subagents }) => [path, ...subagents].map(rootFileOf),
  threadOf,
  relativesOf,
});

// Which files make up a session. A subagent has a file of its own, whose first line names its parent.

import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { asName, asObject, isObject, type JsonObject } from '@thinkspan/helpers';
import { listNames, listPaths } from '@thinkspan/helpers/files';
import { rememberFirst } from '../files/log-file.js';
import { threadStore } from '../files/file-store.js';
import type { ThreadIds } from '../store.js';

const IN_HOME = /^(.*)[\\/](?:sessions[\\/]\d+[\\/]\d+[\\/]\d+|archived_sessions)$/;
const ROLLOUT = /\.jsonl(\.zst)?$/;

const foldersIn = (home: string) => ['sessions', 'archived_sessions'].map((name) => join(home, name));

export function codexHome(env: Environment): string {
  return env.CODEX_HOME?.trim() ? resolve(env.CODEX_HOME) : join(homedir(), '.codex');
}

function readThread(meta: JsonObject, path: string): ThreadIds {
  const spawn = asObject(asObject(asObject(meta.source).subagent).thread_spawn);
  return {
    id: asName(meta.id) ?? basename(path).replace(ROLLOUT, ''),
    parentId: asName(meta.parent_thread_id ?? spawn.parent_thread_id),
  };
}

const namedThread = rememberFirst((record, path) =>
  readThread(asObject(record.type === 'session_meta' ? record.payload : record), path),
);

export const threadOf = (path: string) => namedThread(path) ?? readThread({}, path);

function relativesOf(file: string): string[] {
  const home = IN_HOME.exec(dirname(file))?.[1];
  const paths =
    home === undefined
      ? listNames(dirname(file)).map((name) => join(dirname(file), name))
      : foldersIn(home).flatMap(listPaths);
  const all = paths.filter((path) => ROLLOUT.test(path));
  // Names begin with the time, so a main thread's subagents are among those after it.
  const isMain = threadOf(file).parentId === undefined;
  return all.filter(
    (path) => home === undefined || !isMain || basename(path).slice(0, 18) >= basename(file).slice(0, 18),
  );
}

export const store = threadStore('codex', {
  roots: (env) => foldersIn(codexHome(env)),
  // The oldest files have bare items, and state records among them.
  recognizes: ({ type, payload, record_type: recordType }, isDocument) =>
    !isDocument &&
    (recordType === 'state' ||
      (isObject(payload) && /^(session_meta|turn_context|response_item|event_msg)$/.test(String(type)))),
  isBookkeeping: (path) => ['history.jsonl', 'session_index.jsonl'].includes(basename(path)),
  threadOf,
  relativesOf,
});

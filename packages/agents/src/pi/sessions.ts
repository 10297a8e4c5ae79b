// A session is one file. pi has no subagents of its own.

import { basename } from 'node:path';
import { asName } from '@thinkspan/helpers';
import { fileStore } from '../files/file-store.js';
import { groupByParent, sessionHolding } from '../files/group-by-parent.js';
import { firstOf } from '../files/log-file.js';
import { sessionsFolder } from './folders.js';

export function sessionIdOf(path: string): string {
  const named = firstOf(path, ({ type, id }) => (type === 'session' ? asName(id) : undefined), 1);
  return named ?? basename(path).replace(/^[\dT-]+Z_|\.jsonl.*$/g, '');
}

const threadOf = (path: string) => ({ id: sessionIdOf(path), parentId: undefined });

export const store = fileStore({
  roots: (env) => [sessionsFolder(env)],
  recognizes: ({ type, id, cwd, parentId, message }) =>
    typeof id === 'string' &&
    (type === 'session'
      ? typeof cwd === 'string'
      : parentId !== undefined && (type === 'model_change' || (type === 'message' && message !== undefined))),
  sessionsIn: (files) => groupByParent('pi', files, threadOf),
  sessionOf: (file) => sessionHolding(file, 'pi', [], threadOf),
});

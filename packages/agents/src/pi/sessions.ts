// A session is one file. pi has no subagents of its own.

import { basename } from 'node:path';
import { asName } from '@thinkspan/helpers';
import { threadStore } from '../files/file-store.js';
import { firstOf } from '../files/log-file.js';
import type { ThreadIds } from '../store.js';
import { sessionsFolder } from './folders.js';

export function threadOf(path: string): ThreadIds {
  const named = firstOf(path, ({ type, id }) => (type === 'session' ? asName(id) : undefined), 1);
  return { id: named ?? basename(path).replace(/^[\dT-]+Z_|\.jsonl.*$/g, '') };
}

export const store = threadStore('pi', {
  roots: (env) => [sessionsFolder(env)],
  recognizes: ({ type, id, cwd, parentId, message }) =>
    typeof id === 'string' &&
    (type === 'session'
      ? typeof cwd === 'string'
      : parentId !== undefined && (type === 'model_change' || (type === 'message' && message !== undefined))),
  threadOf,
});

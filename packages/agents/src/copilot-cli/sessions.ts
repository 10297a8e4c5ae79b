// A session is one file, which its subagents share.

import { basename, dirname } from 'node:path';
import { asName, asObject, isObject } from '@thinkspan/helpers';
import { fileStore } from '../files/file-store.js';
import { groupByParent, sessionHolding } from '../files/group-by-parent.js';
import { firstOf } from '../files/log-file.js';
import { sessionsFolder } from './folders.js';

const OWN_EVENT = /^(session\.start|(user|assistant)\.message)$/;
/** A session's folder also holds snapshots, and any files that the agent makes for itself. */
const BESIDE_A_LOG = /[\\/]session-state[\\/][^\\/]+[\\/](?!events\.jsonl(\.zst)?$)/;

export function sessionIdOf(path: string): string {
  return firstOf(path, ({ data }) => asName(asObject(data).sessionId), 1) ?? basename(dirname(path));
}

const threadOf = (path: string) => ({ id: sessionIdOf(path), parentId: undefined });

export const store = fileStore({
  roots: (env) => [sessionsFolder(env)],
  recognizes: ({ type, data }) => isObject(data) && typeof type === 'string' && OWN_EVENT.test(type),
  isBookkeeping: (path) => BESIDE_A_LOG.test(path),
  sessionsIn: (files) => groupByParent('copilot-cli', files, threadOf),
  sessionOf: (file) => sessionHolding(file, 'copilot-cli', [], threadOf),
});

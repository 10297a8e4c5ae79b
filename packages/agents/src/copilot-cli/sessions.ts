// A session is one file, which its subagents share.

import { basename, dirname } from 'node:path';
import { asName, asObject, isObject } from '@thinkspan/helpers';
import { threadStore } from '../files/file-store.js';
import { firstOf } from '../files/log-file.js';
import type { ThreadIds } from '../store.js';
import { sessionsFolder } from './folders.js';

const OWN_EVENT = /^(session\.start|(user|assistant)\.message)$/;
/** A session's folder also holds snapshots, and any files that the agent makes for itself. */
const BESIDE_A_LOG = /[\\/]session-state[\\/][^\\/]+[\\/](?!events\.jsonl(\.zst)?$)/;

export function threadOf(path: string): ThreadIds {
  return { id: firstOf(path, ({ data }) => asName(asObject(data).sessionId), 1) ?? basename(dirname(path)) };
}

export const store = threadStore('copilot-cli', {
  roots: (env) => [sessionsFolder(env)],
  recognizes: ({ type, data }) => isObject(data) && typeof type === 'string' && OWN_EVENT.test(type),
  isBookkeeping: (path) => BESIDE_A_LOG.test(path),
  threadOf,
});

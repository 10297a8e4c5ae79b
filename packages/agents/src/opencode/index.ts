import { existsSync } from 'node:fs';
import type { Agent } from '../agent.js';
import type { Check } from '../check.js';
import { databasesOf } from './folders.js';
import { hook } from './hook.js';
import { openSession } from './parser.js';
import { remedies } from './remedies.js';
import { store } from './sessions.js';
import { LACKS_SQLITE, loadSqlite } from './sqlite.js';
import { tools } from './tools.js';

const checkNode: Check = (env) =>
  databasesOf(env).some(existsSync) && !loadSqlite() ? [{ status: 'note', finding: `${LACKS_SQLITE}.` }] : [];

export const opencode: Agent = {
  name: 'opencode',
  title: 'opencode',
  tools,
  isResponseId: (id) => !id.startsWith('opencode-'),
  remedies,
  store,
  checks: () => Promise.resolve({ checks: [checkNode] }),
  open: openSession,
  hook,
};

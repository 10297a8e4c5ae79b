// Which files make up a session. Subagents are in `<session>/subagents/`, or in older versions beside it.

import { existsSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { asName, asObject, asString } from '@thinkspan/helpers';
import { listNames, listPaths, readJsonIfPresent } from '@thinkspan/helpers/files';
import { lastTimestamp } from '../files/log-tail.js';
import { rememberFirst } from '../files/log-file.js';
import { fileStore } from '../files/file-store.js';
import type { Session } from '../store.js';
import { configFolder } from './folders.js';

const agent = 'claude-code';
const AGENT_FILE = /^agent-.*\.jsonl$/;
const SUBAGENTS = `${sep}subagents${sep}`;

/** The session of each older subagent file, which only its lines name. */
const namedSession = rememberFirst((record) => asName(record.sessionId));

/** The path of the main transcript that a file belongs to. */
function mainPathOf(file: string): string {
  if (!AGENT_FILE.test(basename(file))) return file;
  if (file.includes(SUBAGENTS)) return `${file.slice(0, file.lastIndexOf(SUBAGENTS))}.jsonl`;
  const sessionId = namedSession(file);
  return sessionId === undefined ? file : join(dirname(file), `${basename(sessionId)}.jsonl`);
}

/** A main transcript with the subagents that it has now. */
function sessionAt(path: string): Session {
  const folder = dirname(path);
  const nested = join(folder, basename(path, '.jsonl'), 'subagents');
  const candidates = [
    ...listNames(folder)
      .filter((name) => AGENT_FILE.test(name))
      .map((name) => join(folder, name)),
    ...listPaths(nested),
  ];
  const subagents = candidates.filter((file) => file !== path && mainPathOf(file) === path);
  return { agent, id: basename(path, '.jsonl'), path, hasMain: existsSync(path), subagents };
}

/**
 * Groups files into sessions, with the one that ended first in front. Older versions copy history
 * into a resumed session without naming its origin, and the first to be read gets those turns.
 */
function groupSessions(files: Iterable<string>): Session[] {
  const sessions = new Map<string, Session>();
  for (const file of [...files].sort()) {
    const path = mainPathOf(file);
    const session = sessions.get(path) ?? {
      agent,
      id: basename(path, '.jsonl'),
      path,
      hasMain: false,
      subagents: [],
    };
    sessions.set(path, session);
    if (file === path) session.hasMain = true;
    else session.subagents.push(file);
  }
  return [...sessions.values()]
    .map((session) => ({ session, endedAt: lastTimestamp(session.path) ?? 0 }))
    .sort((left, right) => left.endedAt - right.endedAt)
    .map(({ session }) => session);
}

export interface AgentFacts {
  id: string;
  type?: string;
  /** The tool call that started the agent. */
  callId?: string;
}

const metaFileOf = (subagent: string) => subagent.replace(/\.jsonl$/, '.meta.json');

export function readAgentFacts(file: string): AgentFacts {
  const id = basename(file, '.jsonl').replace('agent-', '');
  // Older versions write no such file.
  const meta = asObject(readJsonIfPresent(metaFileOf(file)));
  return { id, type: asString(meta.agentType), callId: asString(meta.toolUseId) };
}

export const store = fileStore({
  roots: (env) => [join(configFolder(env), 'projects')],
  recognizes: (
    { type, sessionId, session_id: streamId, leafUuid, messageId, message, timestamp },
    isDocument,
  ) =>
    !isDocument &&
    typeof type === 'string' &&
    Boolean(sessionId ?? streamId ?? leafUuid ?? messageId ?? (message && timestamp)),
  isBookkeeping: (path) =>
    path.endsWith('.meta.json') ||
    (basename(path) === 'journal.jsonl' && path.includes(`${sep}workflows${sep}`)),
  sideFilesOf: ({ subagents }) => subagents.map(metaFileOf),
  sessionsIn: groupSessions,
  sessionOf: (file) => sessionAt(mainPathOf(file)),
});

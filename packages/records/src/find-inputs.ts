import { existsSync, readdirSync, realpathSync, statSync, type Dirent } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { messageOf, UsageError, type OnProblem } from '@thinkspan/helpers';
import { errorCode } from '@thinkspan/helpers/files';
import { agentsOf, AGENTS, DEFAULT_AGENT, type Agent, type Session } from '@thinkspan/agents';
import { agentTitles, isCandidate, isLog, kindOf, ownerOf, type FileKind } from './file-kind.js';

export interface Inputs {
  sessions: Session[];
  /** Journal segments, and other files of OTLP/JSON lines. */
  spanFiles: string[];
  /** Sealed records, of which only the spans are taken. */
  bags: string[];
}

/** Finds the logs and span files at `paths`. A path that is named must be usable; one that is found need not be. */
export function findInputs(paths: string[], onProblem: OnProblem, onVisit?: (path: string) => void): Inputs {
  const logs = new Map(agentsOf('all').map((agent) => [agent, new Set<string>()]));
  const spanFiles = new Set<string>();
  const add = (path: string, kind: Exclude<FileKind, { unusable: string }>) => {
    if (kind === 'spans') spanFiles.add(path);
    // Any reader waits for a first line to end, or reports it.
    else if (kind !== 'empty') logs.get(isLog(kind) ? kind : AGENTS[DEFAULT_AGENT])?.add(path);
  };
  const bags: string[] = [];
  const visited = new Set<string>();

  const visit = (path: string, listed?: Dirent) => {
    onVisit?.(path);
    try {
      const type = listed && !listed.isSymbolicLink() ? listed : statSync(path);
      if (type.isDirectory()) {
        // Links can lead in a circle.
        const real = realpathSync.native(path);
        if (visited.has(real)) return;
        visited.add(real);
        const entries = readdirSync(path, { withFileTypes: true });
        const sealedSpans = join(path, 'data', 'spans.jsonl');
        if (entries.some(({ name }) => name === 'bagit.txt') && existsSync(sealedSpans)) {
          bags.push(path);
          spanFiles.add(sealedSpans);
          return;
        }
        for (const entry of entries) visit(join(path, entry.name), entry);
      } else if (isCandidate(path) && type.isFile()) {
        const kind = kindOf(path);
        if (!isLog(kind) && agentsOf('all').some(({ store }) => store.isBookkeeping?.(path))) return;
        if (typeof kind === 'string' || isLog(kind)) add(path, kind);
        // Many .json files are neither logs nor spans.
        else if (!kind.isOther || !/\.json(\.zst)?$/i.test(path)) onProblem({ path, reason: kind.unusable });
      }
    } catch (error) {
      onProblem({ path, reason: messageOf(error) });
    }
  };

  for (const path of paths.map((each) => resolve(each))) {
    const kind = namedKind(path);
    if (kind === 'folder') visit(path);
    else add(path, kind);
    if (kind !== 'folder' && isLog(kind)) for (const file of kind.store.companionsOf(path)) add(file, kind);
  }
  return {
    sessions: [...logs].flatMap(([{ store }, files]) => store.sessionsIn([...files])),
    spanFiles: [...spanFiles].sort(),
    bags,
  };
}

/** The sessions in an agent's own store that have changed since a time. */
export function sessionsSince(
  { name, store }: Agent,
  env: Environment,
  since: number,
  onProblem: OnProblem = () => undefined,
): Session[] {
  const { sessions } = findInputs(store.roots(env).filter(existsSync), onProblem);
  return sessions.filter((session) => session.agent === name && store.modifiedAt(session) >= since);
}

function namedKind(path: string) {
  let kind;
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) return 'folder';
    kind = stats.isFile() ? kindOf(path) : { unusable: 'it is not a regular file. Save it to one first' };
  } catch (error) {
    // A session in a database is named as if it were a file in it.
    const owner = errorCode(error) === 'ENOTDIR' && ownerOf(path);
    if (owner) return owner;
    kind = { unusable: errorCode(error) === 'ENOENT' ? 'there is no such file or folder' : messageOf(error) };
  }
  if (typeof kind !== 'string' && 'unusable' in kind)
    throw new UsageError(`Cannot read ${path}: ${kind.unusable}.`);
  return kind;
}

/** A store that cannot be read is only skipped where there is something else to read. */
export function requireUsable({ sessions, spanFiles }: Inputs, paths: string[], mayBeEmpty: boolean): void {
  const [first] = sessions;
  if (first?.unreadable && spanFiles.length === 0 && sessions.every(({ unreadable }) => unreadable))
    throw new UsageError(`Cannot read ${first.path}: ${first.unreadable}.`);
  if (mayBeEmpty || sessions.length + spanFiles.length > 0) return;
  throw new UsageError(
    `Found nothing to read in ${paths.join(', ')}. Looked at any depth for logs of ${agentTitles()}, and OTLP/JSON lines, that are not empty.`,
  );
}

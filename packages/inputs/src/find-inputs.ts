import { readdirSync, realpathSync, statSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { groupSessions, mainPathOf, sessionAt, type Session } from '@thinkspan/claude-code/read';
import { messageOf, UsageError, type OnProblem } from '@thinkspan/helpers';
import { errorCode } from '@thinkspan/helpers/files';
import { kindOf } from './file-kind.js';

export interface Inputs {
  sessions: Session[];
  /** Journal segments, and other files of OTLP/JSON lines. */
  spanFiles: string[];
}

/** Finds the transcripts and span files at `paths`. A path that is named must be usable; one that is found need not be. */
export function findInputs(paths: string[], onProblem: OnProblem): Inputs {
  const found = { transcript: new Set<string>(), spans: new Set<string>(), empty: new Set<string>() };
  const visited = new Set<string>();

  const visit = (path: string) => {
    try {
      if (statSync(path).isDirectory()) {
        // Links can lead in a circle.
        const real = realpathSync.native(path);
        if (visited.has(real)) return;
        visited.add(real);
        for (const entry of readdirSync(path, { withFileTypes: true })) {
          if (!entry.isFile() || isCandidate(entry.name)) visit(join(path, entry.name));
        }
      } else if (isCandidate(path) && statSync(path).isFile()) {
        const kind = kindOf(path);
        if (typeof kind === 'string') found[kind].add(path);
        // Plenty of .json files are none of Thinkspan's business.
        else if (extname(path) !== '.json') onProblem({ path, reason: kind.unusable });
      }
    } catch (error) {
      onProblem({ path, reason: messageOf(error) });
    }
  };

  for (const path of paths.map((each) => resolve(each))) {
    const kind = namedKind(path);
    if (kind === 'folder') visit(path);
    else found[kind].add(path);
    if (kind === 'transcript' && mainPathOf(path) === path)
      for (const agent of sessionAt(path).agents) found.transcript.add(agent);
  }
  return { sessions: groupSessions(found.transcript), spanFiles: [...found.spans].sort() };
}

function isCandidate(name: string): boolean {
  return /\.(jsonl|ndjson|json)$/i.test(name) && !name.endsWith('.meta.json');
}

function namedKind(path: string) {
  let kind;
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) return 'folder';
    kind = stats.isFile() ? kindOf(path) : { unusable: 'it is not a regular file. Save it to one first' };
  } catch (error) {
    kind = { unusable: errorCode(error) === 'ENOENT' ? 'there is no such file or folder' : messageOf(error) };
  }
  if (typeof kind !== 'string') throw new UsageError(`Cannot read ${path}: ${kind.unusable}.`);
  return kind;
}

export function requireAny(inputs: Inputs, paths: string[]): void {
  if (inputs.sessions.length + inputs.spanFiles.length > 0) return;
  throw new UsageError(
    `Found nothing to read in ${paths.join(', ')}. Looked at any depth for Claude Code transcripts and OTLP/JSON lines (*.jsonl) that are not empty.`,
  );
}

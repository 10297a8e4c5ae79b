import { statSync } from 'node:fs';
import { attempt } from '@thinkspan/helpers';
import type { Session, Store, ThreadIds } from '../store.js';
import { groupByParent, sessionHolding } from './group-by-parent.js';
import { LogFile } from './log-file.js';
import { lastTimestamp } from './log-tail.js';

interface Layout extends Pick<Store, 'roots' | 'recognizes' | 'isBookkeeping' | 'sessionsIn' | 'sessionOf'> {
  /** The files other than its logs that a session's parser looks at. */
  sideFilesOf?(session: Session): string[];
}

const filesOf = ({ path, hasMain, subagents }: Session) => (hasMain ? [path, ...subagents] : subagents);
const statOf = (path: string) => attempt(() => statSync(path));

/** The store of an agent that keeps each log in a JSON file of its own. */
export function fileStore(layout: Layout): Store {
  return {
    ...layout,
    filesOf,
    dependenciesOf: (session) => [...filesOf(session), ...(layout.sideFilesOf?.(session) ?? [])],
    companionsOf(file) {
      const { path, hasMain, subagents } = layout.sessionOf(file);
      return hasMain && path === file ? subagents : [];
    },
    changedBy: (file) => [layout.sessionOf(file)],
    sizeOf: (session) => filesOf(session).reduce((sum, path) => sum + (statOf(path)?.size ?? 0), 0),
    modifiedAt: ({ path }) => statOf(path)?.mtimeMs ?? 0,
    // A file's own time is not enough, since an archive can lose it.
    endedBefore: (session, time) =>
      filesOf(session).every(
        (path) =>
          (statOf(path)?.mtimeMs ?? Infinity) < time &&
          !path.endsWith('.zst') &&
          (lastTimestamp(path) ?? Infinity) < time,
      ),
    open: (path, options) => new LogFile(path, options),
  };
}

interface ThreadLayout extends Omit<Layout, 'sessionsIn' | 'sessionOf'> {
  threadOf: (file: string) => ThreadIds;
  /** The files that may be of the same session as this one, for an agent whose subagents have their own. */
  relativesOf?: (file: string) => string[];
}

/** The store of an agent whose files each name their own thread. */
export function threadStore(
  agent: string,
  { threadOf, relativesOf = () => [], ...layout }: ThreadLayout,
): Store {
  const sessionsIn = (files: string[]) => groupByParent(agent, files, threadOf);
  const sessionOf = (file: string) =>
    sessionHolding(file, sessionsIn([...new Set([file, ...relativesOf(file)])])) ?? {
      agent,
      path: file,
      hasMain: true,
      subagents: [],
    };
  return fileStore({ ...layout, sessionsIn, sessionOf });
}

import { groupBy } from '@thinkspan/helpers';
import type { Session, ThreadIds } from '../store.js';

/** Groups files that each name their own thread and their parent's. A subagent whose parent is absent stands alone. */
export function groupByParent(
  agent: string,
  files: string[],
  threadOf: (log: string) => ThreadIds,
): Session[] {
  const sorted = files.toSorted();
  const threads = new Map(sorted.map((path) => [path, threadOf(path)]));
  const pathById = new Map([...threads].map(([path, { id }]) => [id, path]));
  const sessions = new Map<string, Session>();
  for (const file of sorted) {
    // A set, since damaged files could name each other.
    const chain = new Set([file]);
    for (const path of chain) chain.add(pathById.get(threads.get(path)?.parentId ?? '') ?? path);
    const path = [...chain].at(-1) ?? file;
    const session = sessions.get(path) ?? {
      agent,
      id: threads.get(path)?.id,
      path,
      hasMain: threads.get(path)?.parentId === undefined,
      subagents: [],
    };
    sessions.set(path, session);
    if (file !== path || !session.hasMain) session.subagents.push(file);
  }
  // Copies of a session are read one after the other, so that the fuller can win.
  return [...groupBy([...sessions.values()], ({ id }) => id).values()].flat();
}

export const sessionHolding = (log: string, sessions: Session[]) =>
  sessions.find(({ path, subagents }) => path === log || subagents.includes(log));

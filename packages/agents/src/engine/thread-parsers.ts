import type { FileParser, SessionParser } from '../agent.js';
import type { ThreadIds } from '../store.js';
import type { SessionContext } from './run.js';
import { ThreadSpans } from './thread-spans.js';

/** Opens the sessions of an agent that keeps each thread in a log of its own. */
export function parserPerThread(
  threadOf: (log: string) => ThreadIds,
  Parser: new (spans: ThreadSpans, log: string) => FileParser,
) {
  return (context: SessionContext): SessionParser => ({
    knowsCallOf: (log) => context.subagents.has(threadOf(log).id),
    openFile(log, isMain) {
      const { id, parentId } = threadOf(log);
      const spans = new ThreadSpans(isMain ? {} : (context.subagents.get(id) ?? { id }), context);
      spans.origin = { sessionId: spans.agent.parent?.sessionId ?? parentId ?? id };
      return new Parser(spans, log);
    },
  });
}

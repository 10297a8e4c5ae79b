import { groupBy } from '@thinkspan/helpers';
import { remedyFor } from '../../remedies.js';
import { agentOf, isLoggedSubagent, type Row } from '../../row.js';

/** A row as the page shows it, without the fields that the page has no use for or shows once for the session. */
export type Step = Omit<Row, 'session' | 'parentSpanId' | 'source' | 'api' | 'provider'> & {
  agent: string;
  /** The name of the subagent that took this step. */
  subagent?: string;
  depth: number;
  /** An index into the timeline's `remedies`. */
  remedy?: number;
};

export interface Timeline {
  session?: string;
  start: number;
  remedies: string[];
  steps: Step[];
}

/** One timeline for each session, newest first. An app that names no session has one for its service. */
export function toTimelines(rows: Row[]): Timeline[] {
  const timelines = new Map<string, Timeline>();
  const subagentAtDepth: (string | undefined)[] = [];
  for (const [
    { session, parentSpanId, source, api, provider, line, isIncompleteCopy, ...row },
    depth,
  ] of inTreeOrder(rows)) {
    const key = JSON.stringify(session ?? [row.project]);
    const timeline = timelines.get(key) ?? {
      session,
      start: row.start,
      remedies: [],
      steps: [],
    };
    timelines.set(key, timeline);
    const remedy = row.cause && remedyFor(row.cause, { api, source }).remedy;
    if (remedy && !timeline.remedies.includes(remedy)) timeline.remedies.push(remedy);
    const subagent = row.kind === 'agent' && depth > 0 ? row.name : subagentAtDepth[depth - 1];
    subagentAtDepth[depth] = subagent;
    timeline.steps.push({
      ...row,
      agent: agentOf({ source }),
      subagent,
      depth,
      remedy: remedy ? timeline.remedies.indexOf(remedy) : undefined,
    });
  }
  return [...timelines.values()].sort((left, right) => right.start - left.start);
}

/** Each trace's rows together and in order of time, with a subagent's work under the call that started it. */
function* inTreeOrder(rows: Row[]): Generator<[Row, number]> {
  const byTime = rows.toSorted((left, right) => left.start - right.start || left.end - right.end);
  const containers = new Set(
    rows.filter(({ kind }) => kind === 'agent' || kind === 'tool').map(({ spanId }) => spanId),
  );
  const traces = new Set(byTime.map(({ traceId }) => traceId));
  const children = groupBy(byTime, ({ parentSpanId, traceId }) =>
    parentSpanId !== undefined && containers.has(parentSpanId) ? parentSpanId : traceId,
  );

  // Filters let every agent's span through, and its prompt must not outlast the steps that they took away.
  const leadsToSteps = ({ spanId }: Row) =>
    children.get(spanId)?.some(({ kind }) => kind !== 'agent') === true;
  const take = (parent: string, depth: number) => {
    const taken = children.get(parent) ?? [];
    children.delete(parent);
    return taken.reverse().map((row): [Row, number] => [row, Math.max(depth, isLoggedSubagent(row) ? 1 : 0)]);
  };
  // The second round is for rows whose parents form a circle, which no trace leads to.
  for (const root of [...traces, ...containers]) {
    const stack = take(root, 0);
    for (let next = stack.pop(); next; next = stack.pop()) {
      const [row, depth] = next;
      // A prompt's own span is shown only for its text, and does not indent its work.
      const isRoot = row.kind === 'agent' && depth === 0;
      if (row.kind !== 'agent' || (leadsToSteps(row) && (!isRoot || row.prompt))) yield next;
      for (const child of take(row.spanId, isRoot ? depth : depth + 1)) stack.push(child);
    }
  }
}

import { ATTR, SEMCONV, type Attributes } from '@thinkspan/core';
import { asString, IdSet } from '@thinkspan/helpers';
import { AGENT_NAMES } from '@thinkspan/agents';

export interface Filters {
  /** Epoch milliseconds. */
  since?: number;
  until?: number;
  /** The start of a session's id. */
  session?: string;
  project?: string;
  /** A part of a model's name. */
  model?: string;
}

export interface Subject {
  session?: string;
  /** The project's folder, or for an app its service. */
  project?: string;
  model?: string;
}

export function subjectOf(attributes: Attributes): Subject {
  const isFromLog = AGENT_NAMES.some((name) => name === attributes[ATTR.SOURCE]);
  return {
    session: asString(attributes[SEMCONV.CONVERSATION_ID] ?? attributes[SEMCONV.SESSION_ID]),
    project: asString(attributes[ATTR.PROJECT] ?? (isFromLog ? undefined : attributes[SEMCONV.SERVICE_NAME])),
    model: asString(attributes[SEMCONV.RESPONSE_MODEL] ?? attributes[SEMCONV.REQUEST_MODEL]),
  };
}

export function isInRange(time: number, { since = -Infinity, until = Infinity }: Filters = {}): boolean {
  return time >= since && time < until;
}

export function matchesSubject(subject: Subject, { session, project, model }: Filters): boolean {
  return (
    (session === undefined || subject.session?.startsWith(session) === true) &&
    (project === undefined || subject.project === project) &&
    (model === undefined || subject.model?.toLowerCase().includes(model.toLowerCase()) === true)
  );
}

/** Chooses the spans of an export. One with no model, such as a root, comes with the spans of its trace that ended before it. */
export class SpanFilter {
  readonly #filters: Filters;
  readonly #takenTraces = new IdSet();

  constructor(filters: Filters = {}) {
    this.#filters = filters;
  }

  takes({ traceId, attributes }: { traceId: string; attributes: Attributes }): boolean {
    const { session, project, model } = this.#filters;
    if ((session ?? project ?? model) === undefined) return true;
    const subject = subjectOf(attributes);
    if (!matchesSubject(subject, this.#filters))
      return subject.model === undefined && this.#takenTraces.has(traceId);
    this.#takenTraces.add(traceId);
    return true;
  }
}

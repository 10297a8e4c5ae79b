import { ATTR, SEMCONV, type Attributes, type SpanRecord } from '@thinkspan/core';
import { asString, IdSet } from '@thinkspan/helpers';
import { AGENT_NAMES, storeOf, type Session } from '@thinkspan/agents';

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

/** The one rule: a turn or a call is judged by when it ended, and by its own session, project and model. */
export function matches(subject: Subject, end: number, filters: Filters): boolean {
  const { since = -Infinity, until = Infinity, session, project, model } = filters;
  return (
    end >= since &&
    end < until &&
    (session === undefined || subject.session?.startsWith(session) === true) &&
    (project === undefined || subject.project === project) &&
    (model === undefined || subject.model?.toLowerCase().includes(model.toLowerCase()) === true)
  );
}

export const hasFilter = (filters: Filters) => Object.values(filters).some((value) => value !== undefined);

/** Whether a session need not be read at all. */
export const isTooOld = (session: Session, { since }: Filters) =>
  since !== undefined && storeOf(session).endedBefore(session, since);

/** Applies the rule to spans. One that is no turn or call, such as a prompt's root, also comes with the work before it in its trace. */
export function spanFilter(filters: Filters): (span: SpanRecord) => boolean {
  if (!hasFilter(filters)) return () => true;
  const takenTraces = new IdSet();
  return ({ traceId, end, attributes }) => {
    if (matches(subjectOf(attributes), end, filters)) {
      takenTraces.add(traceId);
      return true;
    }
    const operation = attributes[SEMCONV.OPERATION];
    return operation !== 'chat' && operation !== 'execute_tool' && takenTraces.has(traceId);
  };
}

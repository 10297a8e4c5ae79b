// The messages of 1.x and of 2.x, brought to one shape.

import { asArray, asCount, asName, asObject, asString, isObject, type JsonObject } from '@thinkspan/helpers';

export interface SessionInfo {
  id: string;
  /** The name by which the store finds it. */
  log: string;
  parentId: string | undefined;
  directory: string | undefined;
  version: string | undefined;
  createdAt: number;
}

/** One request to the model. A part that cannot be read is an empty object. */
export interface Step {
  parts: JsonObject[];
  tokens: JsonObject;
  finish: string | undefined;
  /** The HTTP status or the kind of the error that ended it. */
  error?: string | undefined;
}

interface Stamped {
  id: string;
  at: number;
  changedAt: number;
  /** The agent will not change it any more. */
  isDone: boolean;
}

export interface Reply extends Stamped {
  kind: 'reply';
  steps: Step[];
  model: string | undefined;
  provider: string | undefined;
  variant: string | undefined;
  responseId?: string | undefined;
  streamedAt?: number | undefined;
  /** The agent does not go on from it. 2.x has a message that says so. */
  endsPrompt?: boolean;
}

export type Message =
  | Reply
  | (Stamped & { kind: 'prompt'; text: string })
  | (Stamped & { kind: 'compaction'; trigger: 'auto' | 'manual' })
  | (Stamped & { kind: 'idle' | 'other' | 'broken' });

/** A message as it is stored. `data` and each part are undefined where they are not JSON. */
export interface Stored {
  id: string;
  at: number;
  changedAt: number;
  data: unknown;
  parts: unknown[];
}

export const ABORTED = 'aborted';
const CONTENT = new Set<unknown>(['reasoning', 'text', 'tool', undefined]);

export function fromVersion1({ data, parts: stored, ...stamp }: Stored): Message {
  if (!isObject(data)) return { ...stamp, kind: 'broken', isDone: true };
  const parts = stored.map(asObject);
  if (data.role === 'assistant') {
    const steps = stepsOf(data, parts);
    const hasCalls = steps.at(-1)?.parts.some(({ type }) => type === 'tool');
    return {
      ...stamp,
      kind: 'reply',
      isDone: asObject(data.time).completed !== undefined,
      steps,
      model: asName(data.modelID),
      provider: asName(data.providerID),
      variant: asName(data.variant),
      endsPrompt: isObject(data.error) || (data.finish === 'stop' && !hasCalls),
    };
  }
  // Its parts are written after it.
  const user = { ...stamp, isDone: false };
  const compaction = parts.find(({ type }) => type === 'compaction');
  if (compaction) return { ...user, kind: 'compaction', trigger: compaction.auto ? 'auto' : 'manual' };
  const own = parts.filter(({ synthetic }) => synthetic !== true);
  if (own.length === 0 && parts.length > 0) return { ...user, kind: 'other' };
  return { ...user, kind: 'prompt', text: own.flatMap(({ text }) => asString(text) ?? []).join('\n') };
}

function stepsOf(data: JsonObject, parts: JsonObject[]): Step[] {
  const steps: Step[] = [];
  const begin = () => steps.push({ parts: [], tokens: {}, finish: undefined });
  // A command that the user ran is a reply with a call and no step.
  const wasAsked = isObject(data.error) || parts.some(({ type }) => type !== 'tool' && CONTENT.has(type));
  if (wasAsked && !parts.some(({ type }) => type === 'step-start')) begin();
  const early: JsonObject[] = [];
  for (const part of parts) {
    if (part.type === 'step-start') begin();
    const step = steps.at(-1);
    if (CONTENT.has(part.type)) (step?.parts ?? early).push(part);
    else if (step && part.type === 'step-finish')
      Object.assign(step, {
        tokens: asObject(part.tokens),
        finish: asName(part.reason ?? data.finish) ?? 'stop',
      });
  }
  steps[0]?.parts.unshift(...early);
  for (const step of steps.slice(0, -1)) if (!step.finish) step.error = '_OTHER';
  const last = steps.at(-1);
  const { name, data: details } = asObject(data.error);
  if (last)
    last.error = name === 'MessageAbortedError' ? ABORTED : errorOf(asObject(details).statusCode, name);
  if (last && steps.length === 1 && !last.finish)
    Object.assign(last, { tokens: asObject(data.tokens), finish: asName(data.finish) });
  return steps;
}

export function fromVersion2(type: unknown, { data, parts, ...times }: Stored): Message {
  const stamp = { ...times, isDone: true };
  if (!isObject(data)) return { ...stamp, kind: 'broken' };
  if (type === 'user') return { ...stamp, kind: 'prompt', text: asString(data.text) ?? '' };
  if (type === 'idle') return { ...stamp, kind: 'idle' };
  if (type === 'compaction' && data.status === 'completed') {
    return { ...stamp, kind: 'compaction', trigger: data.reason === 'manual' ? 'manual' : 'auto' };
  }
  if (type !== 'assistant') return { ...stamp, kind: 'other', isDone: type !== 'compaction' };
  const [time, model, error] = [asObject(data.time), asObject(data.model), asObject(data.error)];
  const step = {
    // Where a reply has parts in rows of their own, its content is left empty.
    parts: (parts.length > 0 ? parts : asArray(data.content)).map(asObject),
    tokens: asObject(data.tokens),
    finish: asName(data.finish),
    error: errorOf(error.status, error.type),
  };
  return {
    ...stamp,
    kind: 'reply',
    // A retry can take up a reply that has failed.
    isDone: time.completed !== undefined && step.error === undefined,
    steps: [step],
    model: asName(model.id),
    provider: asName(model.providerID),
    variant: asName(model.variant),
    responseId: asName(asObject(data.native).responseId),
    streamedAt: asCount(time.streamed),
  };
}

const errorOf = (status: unknown, kind: unknown) => (Number(status) >= 400 ? String(status) : asName(kind));

import {
  ATTR,
  CAUSE_NAMES,
  EFFECTS,
  SEMCONV,
  VISIBILITY_NAMES,
  type Carried,
  type Cause,
  type Effect,
  type Settings,
  type SpanRecord,
  type Visibility,
} from '@thinkspan/core';
import { effectByRule, effectsInName, judgeCall } from '@thinkspan/effects';
import { asCount, asString, LOOPBACK } from '@thinkspan/helpers';
import { agentsOf, type Agent } from '@thinkspan/agents';
import { subjectOf, type Subject } from '@thinkspan/records';
import { contentOf, type RowContent } from './row-content.js';

/** What the audit keeps of a span. Every finding and every report is made from rows. */
export interface Row extends Subject, RowContent, Pick<SpanRecord, 'isIncompleteCopy' | 'line'> {
  /** An `agent` row is only a parent for other rows. A `failure` is a request that got no response. */
  kind: 'turn' | 'tool' | 'failure' | 'agent';
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  start: number;
  end: number;
  timing?: string;
  source?: string;
  api?: string;
  provider?: string;
  /** The model's server was on the same machine, or at Ollama's port. */
  isLocal?: true;
  user?: string;
  host?: string;
  clientVersion?: string;
  /** The value of the attribute that `--by` names. */
  attribute?: string;
  /** The tool's or the agent's name. */
  name?: string;
  /** The response's id. For a tool, that of the turn that asked for it. */
  turnId?: string;
  callId?: string;
  visibility: Visibility;
  cause?: Cause;
  outcome?: string;
  /** A script made the call, and not the model. */
  isNested?: boolean;
  /** The vendor ran the call, within its response. */
  isRemote?: true;
  /** A script whose calls have rows of their own, which are judged in its place. */
  hasNestedCalls?: boolean;
  effect?: Effect;
  sensitive?: boolean;
  /** It is taken as `run` only because its name says nothing. */
  unrecognized?: boolean;
  programs?: string[];
  targets?: string[];
  approval?: string;
  /** Not known for a span that has no effect of its own, which is from before this was recorded. */
  afterFetch?: boolean;
  /** The length of a stated reason, if there is one. */
  reasonChars?: number;
  carried?: Carried;
  /** Its absence does not prove that the asked model answered. */
  swapped?: true;
  /** Only for a turn that another model answered. */
  askedModel?: string;
  effort?: string;
  incomplete: boolean;
  inputTokens?: number;
  outputTokens?: number;
  /** The output count is what the response had reached, and not its final one. */
  outputIsPartial?: boolean;
  reasoningTokens?: number;
  digests?: string[];
  /** The price of the turn's reasoning, if that is missing and has one. */
  hiddenUsd?: number;
}

export interface RowOptions {
  settings: Settings;
  /** The attribute to break down by. */
  by?: string;
}

const LONGEST_VALUE = 200;
const OLLAMA_PORT = 11434;

const AGENT_OF_SOURCE = new Map<string | undefined, Agent>(
  agentsOf('all').map((agent) => [agent.name, agent]),
);
const agentFor = (source: string | undefined) => AGENT_OF_SOURCE.get(source);

/** The coding agent that a row is from, or `apps`. */
export const agentOf = ({ source }: Pick<Row, 'source'>): string => agentFor(source)?.name ?? 'apps';

/** In a log only a subagent has a parent, so this holds even where a filter has left out the call that started it. */
export const isLoggedSubagent = ({ kind, parentSpanId, source }: Row): boolean =>
  kind === 'agent' && parentSpanId !== undefined && agentFor(source) !== undefined;

export const hasResponseId = ({ source, turnId }: Row): boolean =>
  turnId !== undefined && (agentFor(source)?.isResponseId?.(turnId) ?? true);

const CARRIED: readonly Carried[] = ['kept', 'dropped', 'cleared'];

const KINDS = new Map<unknown, Row['kind']>([
  ['chat', 'turn'],
  ['execute_tool', 'tool'],
  ['invoke_agent', 'agent'],
]);

/** Returns `undefined` for a span of another kind, or one that Thinkspan has not marked. */
export function toRow(
  { traceId, spanId, parentSpanId, start, end, attributes, failed, isIncompleteCopy, line }: SpanRecord,
  { settings, by }: RowOptions,
): Row | undefined {
  const kind = KINDS.get(attributes[SEMCONV.OPERATION]);
  const marked = attributes[ATTR.VISIBILITY];
  if (!kind || (kind !== 'agent' && marked === undefined)) return undefined;
  const turnId = asString(attributes[kind === 'tool' ? ATTR.TURN_ID : SEMCONV.RESPONSE_ID]);
  const cause = attributes[ATTR.CAUSE];
  const digests = attributes[ATTR.SIGNATURE_DIGESTS];
  // Some formats give no response an id, so a turn that failed midway is known by being incomplete.
  const gotNothing =
    (failed === true || cause === 'request_failed') && attributes[ATTR.TURN_INCOMPLETE] !== true;
  const source = asString(attributes[ATTR.SOURCE]);
  const { session, project, model } = subjectOf(attributes);
  const row: Row = {
    kind: kind === 'turn' && turnId === undefined && gotNothing ? 'failure' : kind,
    traceId,
    spanId,
    parentSpanId,
    start,
    end,
    isIncompleteCopy,
    line,
    timing: asString(attributes[ATTR.TIMING]),
    source,
    api: asString(attributes[ATTR.API]),
    provider: asString(attributes[SEMCONV.PROVIDER]),
    session,
    project,
    clientVersion: asString(attributes[ATTR.CLIENT_VERSION]),
    model,
    name: asString(attributes[kind === 'tool' ? SEMCONV.TOOL_NAME : SEMCONV.AGENT_NAME]),
    turnId,
    callId: asString(attributes[SEMCONV.TOOL_CALL_ID]),
    // A later release can write values that this one does not know.
    visibility: VISIBILITY_NAMES.find((name) => name === marked) ?? 'unknown',
    cause: cause === undefined ? undefined : CAUSE_NAMES.find((name) => name === cause),
    outcome: asString(attributes[ATTR.TOOL_OUTCOME] ?? attributes[SEMCONV.ERROR_TYPE]),
    reasonChars: asCount(attributes[ATTR.REASON_CHARS]),
    incomplete: attributes[ATTR.TURN_INCOMPLETE] === true,
    inputTokens: asCount(attributes[SEMCONV.INPUT_TOKENS]),
    // Totals are lower bounds, so what a cut turn had reached counts. The row is marked incomplete.
    outputTokens: asCount(attributes[SEMCONV.OUTPUT_TOKENS] ?? attributes[ATTR.TURN_PARTIAL_OUTPUT_TOKENS]),
    outputIsPartial: attributes[ATTR.TURN_PARTIAL_OUTPUT_TOKENS] === undefined ? undefined : true,
    reasoningTokens: asCount(attributes[SEMCONV.REASONING_TOKENS]),
    digests: Array.isArray(digests) ? digests.map(String) : undefined,
  };
  if (SEMCONV.USER_NAME in attributes) row.user = asString(attributes[SEMCONV.USER_NAME]);
  if (SEMCONV.HOST_NAME in attributes) row.host = asString(attributes[SEMCONV.HOST_NAME]);
  if (kind === 'turn') {
    const server = asString(attributes[SEMCONV.SERVER_ADDRESS]);
    if (server && (LOOPBACK.test(server) || attributes[SEMCONV.SERVER_PORT] === OLLAMA_PORT))
      row.isLocal = true;
    row.carried = CARRIED.find((name) => name === attributes[ATTR.CARRIED]);
    row.swapped = attributes[ATTR.MODEL_SWAPPED] === true || undefined;
    row.askedModel = row.swapped ? asString(attributes[SEMCONV.REQUEST_MODEL]) : undefined;
    row.effort = asString(attributes[SEMCONV.REQUEST_REASONING_LEVEL])?.slice(0, LONGEST_VALUE);
  }
  if (attributes[ATTR.TOOL_NESTED] === true) row.isNested = true;
  if (attributes[SEMCONV.TOOL_TYPE] === 'extension') row.isRemote = true;
  if (asCount(attributes[ATTR.TOOL_NESTED_CALLS])) row.hasNestedCalls = true;
  else if (kind === 'tool') {
    // The user's current rules override the span's effect. A span that has none is judged by its name.
    const name = row.name ?? '';
    const recorded = EFFECTS.find((effect) => effect === attributes[ATTR.TOOL_EFFECT]);
    row.effect = recorded
      ? (effectByRule(name, settings.sensitiveTools, recorded) ?? recorded)
      : judgeCall({ name }, settings, agentFor(source)?.tools).effect;
    row.sensitive = row.effect !== 'read';
    const programs = attributes[ATTR.TOOL_PROGRAMS];
    row.programs = Array.isArray(programs) ? programs.map(String) : undefined;
    const targets = attributes[ATTR.TOOL_TARGETS];
    if (Array.isArray(targets)) row.targets = targets.map(String);
    const isKnown = row.effect !== 'run' || row.programs !== undefined || agentFor(source)?.tools.has(name);
    if (!isKnown && effectsInName(name).length === 0 && !effectByRule(name, settings.sensitiveTools, 'run'))
      row.unrecognized = true;
    row.approval = asString(attributes[ATTR.TOOL_APPROVAL]);
    row.afterFetch = recorded && attributes[ATTR.TOOL_AFTER_FETCH] === true;
  }
  if (by !== undefined && Object.hasOwn(attributes, by))
    row.attribute = attributes[by]?.toString().slice(0, LONGEST_VALUE);
  return settings.captureContent ? Object.assign(row, contentOf(attributes)) : row;
}

import {
  ATTR,
  CAUSE_NAMES,
  isSensitive,
  SEMCONV,
  sensitiveByRule,
  VISIBILITY_NAMES,
  type Cause,
  type Settings,
  type SpanRecord,
  type Visibility,
} from '@thinkspan/core';
import { asArray, asCount, asObject, asString, hasText, parseJson } from '@thinkspan/helpers';
import { AGENT_NAMES } from '@thinkspan/logs';

/** What the audit keeps of a span. Every finding and every report is made from rows. */
export interface Row extends Pick<SpanRecord, 'isPoorCopy' | 'line'> {
  /** An `agent` only gives the others their place. A `failure` is a request that got no response. */
  kind: 'turn' | 'tool' | 'failure' | 'agent';
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  start: number;
  end: number;
  timing?: string;
  source?: string;
  api?: string;
  session?: string;
  /** The project's folder, or for an app its service. */
  project?: string;
  clientVersion?: string;
  model?: string;
  /** The tool's or the agent's name. */
  name?: string;
  /** The response's id. For a tool, that of the turn that asked for it. */
  turnId?: string;
  callId?: string;
  visibility: Visibility;
  cause?: Cause;
  outcome?: string;
  sensitive?: boolean;
  /** The length of a stated reason, if there is one. */
  reasonChars?: number;
  incomplete: boolean;
  inputTokens?: number;
  outputTokens?: number;
  /** The output count is what the response had reached, and not its final one. */
  outputIsPartial?: boolean;
  reasoningTokens?: number;
  digests?: string[];
  /** A turn's thinking text, or a tool's arguments. Present only when asked for. */
  content?: string;
}

const KINDS = new Map<unknown, Row['kind']>([
  ['chat', 'turn'],
  ['execute_tool', 'tool'],
  ['invoke_agent', 'agent'],
]);

/** Returns `undefined` for a span of another kind, or one that Thinkspan has not marked. */
export function toRow(
  { traceId, spanId, parentSpanId, start, end, attributes, failed, isPoorCopy, line }: SpanRecord,
  settings: Settings,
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
  const isFromLog = AGENT_NAMES.some((name) => name === source);
  const row: Row = {
    kind: kind === 'turn' && turnId === undefined && gotNothing ? 'failure' : kind,
    traceId,
    spanId,
    parentSpanId,
    start,
    end,
    isPoorCopy,
    line,
    timing: asString(attributes[ATTR.TIMING]),
    source,
    api: asString(attributes[ATTR.API]),
    session: asString(attributes[SEMCONV.CONVERSATION_ID]),
    project: asString(attributes[ATTR.PROJECT] ?? (isFromLog ? undefined : attributes[SEMCONV.SERVICE_NAME])),
    clientVersion: asString(attributes[ATTR.CLIENT_VERSION]),
    model: asString(attributes[SEMCONV.RESPONSE_MODEL] ?? attributes[SEMCONV.REQUEST_MODEL]),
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
  if (kind === 'tool') {
    // Today's rules come before the mark, which older spans lack.
    const [name = '', mark] = [row.name, attributes[ATTR.TOOL_SENSITIVE]];
    row.sensitive =
      typeof mark === 'boolean'
        ? (sensitiveByRule(name, settings.sensitiveTools) ?? mark)
        : isSensitive(name, source, settings.sensitiveTools);
  }
  if (settings.captureContent)
    row.content =
      asString(attributes[SEMCONV.TOOL_ARGUMENTS]) ?? thinkingText(attributes[SEMCONV.OUTPUT_MESSAGES]);
  return row;
}

function thinkingText(messages: unknown): string | undefined {
  const text = asArray(parseJson(asString(messages) ?? ''))
    .flatMap((message) => asArray(asObject(message).parts).map(asObject))
    .flatMap(({ type, content }) => (type === 'reasoning' ? (asString(content) ?? []) : []))
    .join('\n\n');
  return hasText(text) ? text : undefined;
}

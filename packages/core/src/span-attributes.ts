import { hash } from 'node:crypto';
import { ATTR, SEMCONV, type Attributes, type Carried, type ToolOutcome } from './attributes.js';
import type { Verdict } from './classify.js';
import type { Approval, Effect } from './effect.js';
import type { Turn } from './turn.js';

export interface Usage {
  /** Includes cache reads and writes. */
  input?: number;
  /** Includes reasoning. */
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** A turn, with the facts that go on its span but play no part in the verdict. */
export interface TurnRecord extends Turn {
  id?: string;
  finishReason?: string;
  /** The output limit ended the turn. */
  hitLimit?: boolean;
  /** Something of the response is known to be lost. */
  incomplete?: boolean;
  usage: Usage;
  /** The output count is the placeholder from the start of the response. */
  usageIsPartial?: boolean;
  /** Thinking blocks that the API dropped from the request. */
  droppedBlocks?: number;
  /** Left out when there was no reasoning to carry, or it cannot be told. */
  carried?: Carried;
  /** Another model answered than was asked for. */
  swapped?: boolean;
  /** The length of the reason that its JSON answer states. */
  reasonChars?: number;
}

export interface ToolCall {
  /** Some formats give none, and some servers repeat one. */
  id?: string;
  name: string;
  /** The group that the tool is in, where two groups can have tools of one name. */
  namespace?: string;
  /** The id of the program or the approval request that this call comes from, which an earlier response can hold. */
  plannedIn?: string;
  /** The vendor runs the tool, not the app. */
  remote?: boolean;
  /** The tool is an MCP server's, though its name does not show that. */
  isMcp?: boolean;
  /** The arguments. They reach a span only when content is captured. */
  input?: unknown;
}

export interface JudgedCall extends ToolCall {
  effect: Effect;
  programs: string[] | undefined;
  targets: string[] | undefined;
  /** It brings in content that anyone could have written: it has a `fetch` part, or is an MCP tool. */
  bringsContent: boolean;
  /** An earlier call of the same prompt or loop did so. */
  afterFetch?: boolean;
  approval?: Approval;
  /** The length of the reason that its arguments state. */
  reasonChars: number | undefined;
}

/** What a tool's span repeats of the turn that asked for it. */
export interface AskingTurn {
  id?: string;
  model?: string;
  verdict: Verdict;
}

/** The attributes of a `chat` span that come from the response. Every source builds them here. */
export function turnAttributes(turn: TurnRecord, verdict: Verdict): Attributes {
  const signatures = turn.blocks.map(({ signature = '' }) => signature).filter(Boolean);
  const signed = signatures.length > 0;
  // Until the response says why it stopped, its output count is a placeholder.
  const usageIsFinal = !turn.usageIsPartial && (!turn.cutShort || turn.finishReason !== undefined);
  return {
    [SEMCONV.RESPONSE_ID]: turn.id,
    [SEMCONV.RESPONSE_MODEL]: turn.model,
    [SEMCONV.FINISH_REASONS]: turn.finishReason === undefined ? undefined : [turn.finishReason],
    [SEMCONV.INPUT_TOKENS]: turn.usage.input,
    [SEMCONV.CACHE_READ_TOKENS]: turn.usage.cacheRead,
    [SEMCONV.CACHE_WRITE_TOKENS]: turn.usage.cacheWrite,
    [SEMCONV.OUTPUT_TOKENS]: usageIsFinal ? turn.usage.output : undefined,
    [SEMCONV.REASONING_TOKENS]: turn.reasoningTokens,
    [ATTR.TURN_PARTIAL_OUTPUT_TOKENS]: usageIsFinal ? undefined : turn.usage.output,
    [ATTR.TURN_INCOMPLETE]: isIncomplete(turn) || undefined,
    [ATTR.TURN_HIT_LIMIT]: turn.hitLimit ? true : undefined,
    [ATTR.VISIBILITY]: verdict.visibility,
    [ATTR.MISSING]: verdict.missing,
    [ATTR.CAUSE]: verdict.cause,
    [ATTR.DISPLAY]: turn.request?.display,
    [ATTR.CARRIED]: turn.carried,
    [ATTR.MODEL_SWAPPED]: turn.swapped ? true : undefined,
    [ATTR.BLOCKS_READABLE]: verdict.blocks.readable,
    [ATTR.BLOCKS_ENCRYPTED]: verdict.blocks.encrypted,
    [ATTR.BLOCKS_REDACTED]: verdict.blocks.redacted,
    [ATTR.BLOCKS_NOTES]: verdict.blocks.notes,
    [ATTR.BLOCKS_DROPPED]: turn.droppedBlocks,
    [ATTR.READABLE_CHARS]: verdict.readableChars,
    [ATTR.REASON_STATED]: turn.reasonChars ? true : undefined,
    [ATTR.REASON_CHARS]: turn.reasonChars,
    [ATTR.SIGNATURE_LENGTHS]: signed ? signatures.map((signature) => signature.length) : undefined,
    [ATTR.SIGNATURE_DIGESTS]: signed ? signatures.map((signature) => hash('sha256', signature)) : undefined,
  };
}

/** A request that failed never began, and a body that nobody watched may well have been whole. */
function isIncomplete(turn: TurnRecord): boolean {
  const began = turn.id !== undefined || turn.hasOtherOutput === true || turn.blocks.length > 0;
  return (
    turn.incomplete === true || turn.cutShort === 'interrupted' || (turn.cutShort !== undefined && began)
  );
}

/** The attributes that identify an `execute_tool` span. */
export function toolCallAttributes(call: ToolCall): Attributes {
  return {
    [SEMCONV.OPERATION]: 'execute_tool',
    [SEMCONV.TOOL_NAME]: call.name,
    [SEMCONV.TOOL_CALL_ID]: call.id,
    [SEMCONV.TOOL_TYPE]: call.remote ? 'extension' : 'function',
  };
}

/** The marks of an `execute_tool` span: how the call went, and the reasoning on record behind it. */
export function toolMarks(call: JudgedCall, turn: AskingTurn, outcome: ToolOutcome): Attributes {
  return {
    [ATTR.TURN_ID]: turn.id,
    [SEMCONV.RESPONSE_MODEL]: turn.model,
    [ATTR.VISIBILITY]: turn.verdict.visibility,
    [ATTR.MISSING]: turn.verdict.missing,
    [ATTR.CAUSE]: turn.verdict.cause,
    [ATTR.TOOL_OUTCOME]: outcome,
    [ATTR.TOOL_SENSITIVE]: call.effect !== 'read',
    [ATTR.TOOL_EFFECT]: call.effect,
    [ATTR.TOOL_PROGRAMS]: call.programs,
    [ATTR.TOOL_TARGETS]: call.targets,
    [ATTR.TOOL_AFTER_FETCH]: call.afterFetch ? true : undefined,
    [ATTR.TOOL_APPROVAL]: call.approval,
    [ATTR.REASON_STATED]: call.reasonChars ? true : undefined,
    [ATTR.REASON_CHARS]: call.reasonChars,
    [SEMCONV.ERROR_TYPE]: outcome === 'error' ? 'tool_error' : undefined,
  };
}

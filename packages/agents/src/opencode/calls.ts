// What a tool's part says of its call.

import type { ToolCall, ToolOutcome } from '@thinkspan/core';
import { asArray, asCount, asName, asObject, asString, type JsonObject } from '@thinkspan/helpers';
import type { Step } from './messages.js';
import { tools } from './tools.js';

export interface StoredCall {
  call: ToolCall;
  /** Absent while it runs. */
  outcome: ToolOutcome | undefined;
  result: unknown;
  askedAt: number | undefined;
  answeredAt: number | undefined;
  /** The session of the subagent that it started. */
  subagent: string | undefined;
  /** The calls that its script made. */
  nested: { call: ToolCall; outcome: ToolOutcome | undefined }[];
}

const REFUSED =
  /^(Error: )?(The user (rejected permission|has specified a rule|declined|dismissed)|Thinkspan held this call)/;
const SCRIPT_FETCHES = /\bfetch\b/;

export function callOf(id: unknown, tool: unknown, input: unknown): ToolCall {
  const name = asName(tool) ?? 'unknown';
  // An MCP tool is named SERVER_TOOL, and nothing else marks it. A script that fetches brings in content as one does.
  const isMcp =
    name === 'execute'
      ? SCRIPT_FETCHES.test(asString(asObject(input).code) ?? '')
      : !tools.has(name) && name.includes('_');
  return { id: asName(id), name, input, isMcp };
}

export const callsOf = ({ parts }: Step) => parts.filter(({ type }) => type === 'tool').map(readCall);

function readCall(part: JsonObject): StoredCall {
  const state = asObject(part.state);
  const [time, metadata] = [asObject(state.time ?? part.time), asObject(state.metadata)];
  const call = callOf(part.callID ?? part.id, part.tool ?? part.name, state.input);
  call.remote = (part.executed ?? asObject(part.metadata).providerExecuted) === true || undefined;
  const error = asString(asObject(state.error).message ?? state.error);
  const subagent = metadata.sessionId ?? metadata.sessionID ?? /sessionID: (\w+)/.exec(error ?? '')?.[1];
  return {
    call,
    outcome: outcomeOf(call.name, state, error),
    result: error ?? state.output ?? state.content,
    askedAt: asCount(time.start ?? time.ran ?? time.created),
    answeredAt: asCount(time.end ?? time.completed),
    subagent: call.name === 'task' || call.name === 'subagent' ? asName(subagent) : undefined,
    nested: (call.name === 'execute' ? asArray(metadata.toolCalls) : []).map(asObject).map((each) => ({
      // The hook, and 1.x, call SERVER.TOOL by this name.
      call: callOf(undefined, asString(each.tool)?.replaceAll('.', '_'), each.input),
      outcome: outcomeOf('', each),
    })),
  };
}

function outcomeOf(
  tool: string,
  { status, error, metadata }: JsonObject,
  message = '',
): ToolOutcome | undefined {
  if (status === 'error')
    return asObject(error).type === 'permission.rejected' || REFUSED.test(message) ? 'denied' : 'error';
  if (status !== 'completed') return undefined;
  // A command is `completed` however it ended. One that was stopped has a status of null.
  const { exit = 0, timeout, error: threw } = asObject(metadata);
  const isCommand = typeof tools.get(tool) === 'object';
  const failed = isCommand ? exit !== 0 || timeout === true : tool === 'invalid' || threw === true;
  return failed ? 'error' : 'ok';
}

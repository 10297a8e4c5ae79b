// What single events say of prompts and calls.

import type { Approval, ToolCall, ToolOutcome } from '@thinkspan/core';
import { readToolCall } from '@thinkspan/dialects/openai-responses';
import { asArray, asName, asObject, asString, parseJson, type JsonObject } from '@thinkspan/helpers';
import { tools } from './tools.js';

/** The line with which Copilot CLI closes a command's output. */
const EXIT_LINE = /exit code (-?\d+)>\s*$/;
const APPROVERS = new Map<unknown, Approval>([
  ['human_response', 'person'],
  ['assisted_approval', 'model'],
  ['host_policy', 'rule'],
]);

/** The subagent that an event belongs to. Older logs name it only by the call that started it. */
export const agentOf = ({ agentId, data }: JsonObject) => asName(agentId ?? asObject(data).parentToolCallId);

/** Skills, autopilot and a user who steers all add to the work on a prompt in the user's name. */
export function isPrompt({ type, data }: JsonObject): boolean {
  const { source, delivery, isAutopilotContinuation } = asObject(data);
  return (
    type === 'user.message' &&
    delivery !== 'steering' &&
    isAutopilotContinuation !== true &&
    !/^(skill|system)/.test(asString(source) ?? '')
  );
}

/** Arguments can come as JSON in a string. A patch is a string that is no JSON. */
export const argumentsOf = (value: unknown) =>
  typeof value === 'string' ? (parseJson(value) ?? value) : value;

export function callsOf({ toolRequests }: JsonObject): ToolCall[] {
  return asArray(toolRequests)
    .map(asObject)
    .map((request) => ({
      id: asName(request.toolCallId),
      name: asName(request.name) ?? 'unknown',
      input: argumentsOf(request.arguments),
      // Older logs mark an MCP tool only by its name, SERVER-TOOL.
      isMcp: typeof request.mcpServerName === 'string' || asName(request.name)?.includes('-'),
    }));
}

/** Calls that the vendor ran within a response, such as a web search. No other event tells of them. */
export function hostedCallsOf({ serverTools }: JsonObject): { call: ToolCall; outcome: ToolOutcome }[] {
  return asArray(asObject(serverTools).items)
    .map(asObject)
    .flatMap((item) => {
      const call = readToolCall(item);
      return call?.remote ? [{ call, outcome: item.status === 'failed' ? 'error' : 'ok' }] : [];
    });
}

/** A command that fails still has `success`. */
export function outcomeOf(tool: string, { success, error, shellExecution, result }: JsonObject): ToolOutcome {
  if (success !== true)
    return /^(denied|rejected)$/.test(asString(asObject(error).code) ?? '') ? 'denied' : 'error';
  if (typeof tools.get(tool) !== 'object') return 'ok';
  const exitCode =
    asObject(shellExecution).exitCode ?? EXIT_LINE.exec(asString(asObject(result).content) ?? '')?.[1];
  return Number(exitCode ?? 0) === 0 ? 'ok' : 'error';
}

/** Without a source, a hook's answer to a request for permission looks the same as a person's. */
export const approverOf = ({ result, decisionSource }: JsonObject) =>
  asString(asObject(result).kind)?.startsWith('approved') ? APPROVERS.get(decisionSource) : undefined;

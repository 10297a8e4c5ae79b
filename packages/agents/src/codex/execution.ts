// The record that Codex writes when a command, a patch or an MCP call ends.

import type { ToolCall, ToolOutcome } from '@thinkspan/core';
import { asArray, asCount, asName, asObject, asString, parseJson, type JsonObject } from '@thinkspan/helpers';
import { isDenial } from './outcome.js';

export interface Execution {
  call: ToolCall;
  /** `undefined` where the record does not say. */
  outcome: ToolOutcome | undefined;
  output: unknown;
  startedAt: number | undefined;
  /** Text that the script which made the call is likely to hold. */
  mention: string;
}

type Details = Pick<Execution, 'call' | 'output' | 'mention'>;

function readCommand({ command, aggregated_output: output }: JsonObject): Details {
  const words = asArray(command).map(String);
  // Codex wraps what the model wrote in a call to the shell.
  const isWrapped = /^(-l?c|-Command|\/c)$/.test(words.at(-2) ?? '');
  const cmd = asString(command) ?? (isWrapped ? words.slice(-1) : words).join(' ');
  return {
    call: { name: 'exec_command', input: { cmd } },
    output,
    mention: JSON.stringify(cmd).slice(1, -1),
  };
}

function readPatch({ changes, stdout }: JsonObject): Details {
  return { call: { name: 'apply_patch', input: { changes } }, output: stdout, mention: 'apply_patch' };
}

function readMcpCall({ server, tool, arguments: input, result, error }: JsonObject): Details {
  // The model is given these names with underscores for all other punctuation.
  const spelled = (name: unknown) => (asName(name) ?? 'unknown').replaceAll(/\W/g, '_');
  const call = { namespace: `mcp__${spelled(server)}`, name: spelled(tool), input };
  return { call, output: result ?? error, mention: call.name };
}

/** By the type of a completed item, or of the event that older versions write in its place. */
const READERS = new Map<unknown, (record: JsonObject) => Details>([
  ['CommandExecution', readCommand],
  ['exec_command_end', readCommand],
  ['FileChange', readPatch],
  ['patch_apply_end', readPatch],
  ['McpToolCall', readMcpCall],
  ['mcp_tool_call_end', readMcpCall],
]);

function recordedOutcome(record: JsonObject): ToolOutcome | undefined {
  const { status, success, exit_code: exitCode } = record;
  const result = asObject(record.result);
  const error = result.Err ?? asObject(record.error).message;
  if (status === 'declined' || isDenial(error)) return 'denied';
  const { isError, is_error: olderIsError } = asObject(result.Ok ?? result);
  if (status === 'failed' || success === false || exitCode || error || isError || olderIsError)
    return 'error';
  return status === 'completed' || success || exitCode === 0 || result.Ok ? 'ok' : undefined;
}

export function readExecution(event: JsonObject): Execution | undefined {
  const record = event.type === 'item_completed' ? asObject(event.item) : event;
  const details = READERS.get(record.type)?.(record);
  if (!details) return undefined;
  details.call.id = asName(record.call_id ?? record.id);
  const startedAt = event.started_at_ms ? asCount(event.started_at_ms) : undefined;
  return { ...details, outcome: recordedOutcome(record), startedAt };
}

const COMMAND_LITERAL = /\bcmd"?\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*")\s*[,}]/g;

/** A script's one command that has not run, if it spells out each of its commands. */
function commandLeft(source: string, ran: unknown[]): unknown {
  const commands = [...source.matchAll(COMMAND_LITERAL)].map(([, literal = '']) => parseJson(literal));
  const left = commands.filter((command) => !ran.includes(command));
  return left.length === 1 && commands.length === source.match(/\bexec_command\b/g)?.length
    ? left[0]
    : undefined;
}

/** A call that was stopped before it began has no record, so only the denial and its script tell what it was. */
export function deniedCall(denial: string, source: string, ran: unknown[]): ToolCall {
  const tool = /^Tool call blocked .* Tool: (\S+)$/s.exec(denial)?.[1];
  if (tool) return { name: tool };
  if (denial.startsWith('patch ')) return { name: 'apply_patch' };
  if (!/^(Command|exec.command)/.test(denial)) return { name: 'unknown' };
  // A hook's denial of a patch also begins with "Command".
  const cmd = source.includes('apply_patch') ? undefined : commandLeft(source, ran);
  return { name: 'exec_command', input: cmd === undefined ? undefined : { cmd } };
}

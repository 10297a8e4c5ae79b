// How a call went, by the text of its result. This is for calls whose end has no record of its own.

import type { ToolOutcome } from '@thinkspan/core';
import { asArray, asObject, asString, parseJson } from '@thinkspan/helpers';

const startsWithAny = (...patterns: RegExp[]) =>
  new RegExp(`^(?:${patterns.map(({ source }) => source).join('|')})`, 's');

const DENIAL = startsWithAny(
  /(Command|Tool call) blocked by PreToolUse hook/,
  /((exec command|patch) )?rejected( by |: )/,
  /`.*` rejected: /,
  /\w+ failed(: | for `.*?`: )(CreateProcess \{ message: ")?Rejected\((?!\\?"Failed to)/,
  /This action was rejected/,
  /approval (policy is|required by policy)/,
  /blocked by policy/,
  /user (rejected|cancelled) MCP tool call/,
  /MCP tool call (blocked by|cancelled before approval|requires approval)/,
);
const FAILURE_OF_ANY_TOOL = startsWithAny(
  /unsupported (custom tool )?call/,
  /(command )?aborted( by user|$)/,
  /failed to parse function arguments/,
  /tool call (error|failed)/,
  /err: /,
);
const FAILURE_OF_OWN_TOOL = startsWithAny(
  /([a-z_/]+ ){1,3}failed\b/,
  /([Ff]ailed|[Uu]nable) to /,
  /(execution error|error:|invalid|unsupported|command timed out)/,
  /exec cell \S+ not found/,
);
/** These answer in JSON, unless they fail. */
const AGENT_TOOLS = /^((spawn|wait|resume|close)_agent|send_input)$/;

/** Codex's own lines, above what a tool printed. */
const HEADER =
  /^(?:(?:Chunk ID:|Wall time|Exit code:|Process (?:exited|running)|Original token count:|Total output lines:|Script (?:completed|failed|running|terminated)).*(?:\n|$))+/;
/** Some versions first repeat the command, which can have any length and any lines. */
const REPEATED_COMMAND = /^Command: .*?\n(?=(Chunk ID: \w+\n)?Wall time: [\d.]+ seconds\n)/s;
const FAILED_HEADER = /^(Script (failed|terminated)|(Process exited with code|Exit code:) (?!0\b))/m;
const ABORTED = /^Wall time: .*\naborted by user/;
const SCRIPT_ERROR = 'Script error:\n';

export const isDenial = (message: unknown): boolean => DENIAL.test(asString(message) ?? '');

function piecesOf(output: unknown): string[] {
  if (!Array.isArray(output)) return [asString(output) ?? asString(asObject(output).content) ?? ''];
  return asArray(output).map((piece) => asString(asObject(piece).text) ?? '');
}

export function outcomeOf(tool: string, output: unknown): ToolOutcome {
  const [first = ''] = piecesOf(output);
  if (first.startsWith('{"output"'))
    return asObject(asObject(parseJson(first)).metadata).exit_code ? 'error' : 'ok';
  const header = HEADER.exec(first.replace(REPEATED_COMMAND, ''))?.[0];
  if (header) return FAILED_HEADER.test(header) || ABORTED.test(first) ? 'error' : 'ok';
  if (isDenial(first)) return 'denied';
  const failed =
    asObject(output).success === false ||
    FAILURE_OF_ANY_TOOL.test(first) ||
    (!tool.startsWith('mcp__') && FAILURE_OF_OWN_TOOL.test(first)) ||
    (AGENT_TOOLS.test(tool) && /^[^{]/.test(first));
  return failed ? 'error' : 'ok';
}

/** The cell in which a script goes on, if this result came before its end. */
export function runningCellOf(output: unknown): string | undefined {
  return /^Script running with cell ID (\S+)/.exec(piecesOf(output)[0] ?? '')?.[1];
}

/** The denial that ended a script. It follows whatever the script had printed. */
export function denialOfScript(output: unknown): string | undefined {
  const pieces = piecesOf(output);
  if (!pieces[0]?.startsWith('Script failed')) return undefined;
  const last = pieces.at(-1) ?? '';
  const at = last.lastIndexOf(SCRIPT_ERROR);
  const message = at < 0 ? undefined : last.slice(at + SCRIPT_ERROR.length);
  return isDenial(message) ? message : undefined;
}

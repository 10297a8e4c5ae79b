import type { ToolOutcome } from '@thinkspan/core';
import { asArray, asObject, asString, parseJson } from '@thinkspan/helpers';

const DENIED = /^(Script error:\n)?(Command blocked by PreToolUse hook|[\w -]{0,40}rejected by user)/;
const FAILED =
  /^(Script failed|aborted by user|(Process exited with code|Exit code:) (?!0\b)|\w+ (verification )?failed)/m;
/** Codex's own words come before this, and what the tool printed after it. */
const OUTPUT = /^Output:$/m;
const HEAD_CHARS = 400;

/** Codex records how a call went only as text. `ranCommand` says that a script had run something before it was stopped. */
export function outcomeOf(output: unknown, ranCommand: boolean): ToolOutcome {
  const pieces =
    typeof output === 'string'
      ? [output]
      : asArray(output).map((piece) => asString(asObject(piece).text) ?? '');
  const [first = asString(asObject(output).content) ?? '', second = ''] = pieces;
  if (first.startsWith('{"output"'))
    return asObject(asObject(parseJson(first)).metadata).exit_code ? 'error' : 'ok';
  const [head = ''] = first.slice(0, HEAD_CHARS).split(OUTPUT);
  if (!ranCommand && (DENIED.test(head) || (head.startsWith('Script failed') && DENIED.test(second))))
    return 'denied';
  return FAILED.test(head) || DENIED.test(head) ? 'error' : 'ok';
}

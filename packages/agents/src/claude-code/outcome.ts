import type { ToolOutcome } from '@thinkspan/core';
import { asObject, type JsonObject } from '@thinkspan/helpers';

/** How a refusal begins. A command's own output can say the same, so only the first words count. */
const DENIALS = [
  /^The user doesn['’]t want to (proceed|take this action)/,
  /^(Permission (for this|to (use|read|edit|write)) |Claude requested permissions to )/,
  /^(PreToolUse:\S+ hook |Hook PreToolUse:|Execution stopped by PreToolUse hook|\S+ operation blocked by hook)/,
  /^This (\w+ )?command (requires approval|contains multiple operations)/,
  /^[^\n]* was blocked\. For security, Claude Code /,
  /^[^\n]*auto mode (cannot determine the safety|could not evaluate)/i,
  /^File is [^\n]* denied by your permission settings/,
];

/** Goes by what the result's line records. Older versions record no decision, and only `text` tells a denial from a failure. */
export function outcomeOf(record: JsonObject, failed: boolean, text: string): ToolOutcome {
  const { decision } = asObject(record.permissionDecision);
  if (decision === 'reject') return 'denied';
  if (!failed) {
    const { interrupted, success } = asObject(record.toolUseResult ?? record.tool_use_result);
    return interrupted === true || success === false ? 'error' : 'ok';
  }
  // A call that was allowed, and then interrupted, may have run.
  if (decision === 'accept' && record.toolDenialKind === 'interrupted') return 'error';
  if (record.toolDenialKind) return 'denied';
  const opening = text.slice(0, 1000).replace(/^<tool_use_error>/, '');
  return decision !== 'accept' && DENIALS.some((denial) => denial.test(opening)) ? 'denied' : 'error';
}

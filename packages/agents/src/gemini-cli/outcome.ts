import type { ToolOutcome } from '@thinkspan/core';
import { asArray, asObject, asString, type JsonObject } from '@thinkspan/helpers';

const REFUSED =
  /^(Tool execution (blocked|denied|for .* (denied|requires user confirmation))|Agent execution stopped by hook)/;
const STOPPED_WHILE_RUNNING = /cancelled tool execution|cancelled by (the )?user/i;
const NEVER_STARTED = /^Command (injection detected|was cancelled by user before it could start)/;
const CUT_SHORT = /^Command was (automatically )?cancelled/;
const WRAPPER = /^<untrusted_context>\n|\n<\/untrusted_context>$/g;
/** Gemini CLI's own lines, below what a command printed. Older versions write them all, with `0` or `(none)`. */
const FOOTER = /(\nExit Code: .*)?(\nSignal: .*)?(\nBackground PIDs: .*)?(\nProcess Group PGID: .*)?$/;
const FAILED_FOOTER = /^(Exit Code|Signal): (?!0$|\(none\)$)/m;

export function responseOf(result: unknown): JsonObject {
  return asObject(asObject(asObject(asArray(result)[0]).functionResponse).response);
}

/** How a call went, or `undefined` while it runs. */
export function outcomeOf({ name, status, result, resultDisplay }: JsonObject): ToolOutcome | undefined {
  const response = responseOf(result);
  const error = asString(response.error) ?? '';
  if (status === 'cancelled') return STOPPED_WHILE_RUNNING.test(error) ? 'error' : 'denied';
  if (status === 'error') return REFUSED.test(error) ? 'denied' : 'error';
  if (status !== 'success') return undefined;
  return name === 'run_shell_command' ? outcomeOfCommand(response.output, resultDisplay) : 'ok';
}

/** A command has the status `success` however it ended. `shown` is what the user saw of its output. */
function outcomeOfCommand(output: unknown, shown: unknown): ToolOutcome {
  const [beforeHooks = ''] = (asString(output) ?? '').split('\n\n<hook_context>');
  const text = beforeHooks.replaceAll(WRAPPER, '').trimEnd();
  if (NEVER_STARTED.test(text)) return 'denied';
  // A command's own last line can look like the footer.
  const printed = `Output: ${asString(shown)?.trimEnd() ?? ''}`;
  const footer = FOOTER.exec(text.startsWith(printed) ? text.slice(printed.length) : text)?.[0] ?? '';
  return CUT_SHORT.test(text) || FAILED_FOOTER.test(footer) ? 'error' : 'ok';
}

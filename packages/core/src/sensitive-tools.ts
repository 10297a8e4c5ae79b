// Whether a tool can run commands, change state or send data out.

import { matchesWildcard, MAX_NAME_CHARS } from '@thinkspan/helpers';
import type { ToolTable } from './effect.js';
import { soundsSensitive } from './tool-words.js';

/** `tools` are those of the agent that made the call, and `rules` are the entries of `THINKSPAN_SENSITIVE_TOOLS`. It is `undefined` for a name that says nothing. */
export function judgeName(
  name: string,
  tools: ToolTable | undefined,
  rules: readonly string[],
): boolean | undefined {
  const own = tools?.get(name);
  return (
    sensitiveByRule(name, rules) ?? (own ? own !== 'read' : soundsSensitive(name.slice(0, MAX_NAME_CHARS)))
  );
}

export const isSensitive = (...args: Parameters<typeof judgeName>): boolean => judgeName(...args) ?? false;

/** What the user's rules say, if any matches. The rule with the most literal characters wins, or on a tie the last. */
export function sensitiveByRule(name: string, rules: readonly string[]): boolean | undefined {
  if (rules.length === 0) return undefined;
  const spelled = (rule: string) => rule.replace(/^!|\*/g, '').length;
  const winner = rules
    .filter((rule) => matchesWildcard(rule.replace(/^!/, ''), name.slice(0, MAX_NAME_CHARS)))
    .sort((left, right) => spelled(left) - spelled(right))
    .at(-1);
  return winner === undefined ? undefined : !winner.startsWith('!');
}

import { EFFECTS, higherEffect, type Effect } from '@thinkspan/core';
import { matchesWildcard, MAX_NAME_CHARS } from '@thinkspan/helpers';

/** What the rules of `THINKSPAN_SENSITIVE_TOOLS` make of a call. The rule with the most literal characters wins, or on a tie the last. */
export function effectByRule(name: string, rules: readonly string[], found: Effect): Effect | undefined {
  let winner: { spelled: number; effect: Effect } | undefined;
  for (const rule of rules) {
    const [pattern = '', named] = rule.replace(/^!/, '').split('=');
    const spelled = pattern.replaceAll('*', '').length;
    if (spelled < (winner?.spelled ?? 0) || !matchesWildcard(pattern, name.slice(0, MAX_NAME_CHARS)))
      continue;
    // A mistyped effect must not make a tool harmless.
    const effect = EFFECTS.find((each) => each === named?.toLowerCase()) ?? higherEffect(found, 'publish');
    winner = { spelled, effect: rule.startsWith('!') ? 'read' : effect };
  }
  return winner?.effect;
}

import type { GuardMode } from './guard-protocol.js';

/** There is no way to allow here: with no decision, the agent's own rules apply. */
export interface PreToolUseOutput {
  hookSpecificOutput?: {
    hookEventName: 'PreToolUse';
    permissionDecision: GuardMode;
    permissionDecisionReason: string;
  };
}

/** How several agents' `PreToolUse` hooks hold a call. */
export const answerPreToolUse = (mode: GuardMode, reason: string): PreToolUseOutput => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: mode,
    permissionDecisionReason: reason,
  },
});

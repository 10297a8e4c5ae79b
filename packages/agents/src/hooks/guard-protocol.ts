import type {
  Effect,
  Environment,
  Remedies,
  Settings,
  ToolCall,
  ToolOutcome,
  ToolTable,
  TurnRecord,
} from '@thinkspan/core';
import type { JsonObject } from '@thinkspan/helpers';

export type GuardMode = 'ask' | 'deny';

/** What the guard needs of an agent, as the export `guard` of `guard.ts` in its folder. The agent waits for it, so its imports stay small. */
export interface GuardProtocol<Answer extends object = object> {
  tools: ToolTable;
  remedies: Remedies;
  /** Whether the agent can put a call to its user. If not, `ask` refuses. */
  canAsk: boolean;
  /** How long to wait for a turn to reach the log, if not two seconds. */
  waitMs?: number;
  /** For an agent that often logs a turn only after the hook: the lowest effect to hold when the turn is not found. */
  holdsUnseenFrom?: Effect;
  readInput(input: JsonObject, env: Environment): PendingCall;
  /** What to print, as JSON, to hold a call. To let one pass, the guard prints nothing. Its exit status is always 0. */
  answer(mode: GuardMode, reason: string): Answer;
}

/** A call that is about to run. */
export interface PendingCall {
  /** Absent if the input names no tool. */
  call: ToolCall | undefined;
  /** Absent if the input does not say where the call is logged. */
  log: CallLog | undefined;
}

/** Either method may throw where the log cannot be read. */
export interface CallLog {
  /** The same for a session and its subagents. */
  session: string;
  /** The turn that made the call, if it is there yet. `reach` grows from 1 as the wait goes on, and says how far back to look. */
  findTurn(settings: Settings, reach: number): TurnRecord | undefined;
  readPrompt(): Prompt | Promise<Prompt>;
}

/** The user's latest prompt, and the work on it so far. */
export interface Prompt {
  /** Differs from that of the session's other prompts. */
  id: string;
  /** Its subagents' too, in any order. */
  calls(): LoggedCall[];
}

export interface LoggedCall {
  call: ToolCall;
  /** Absent until it has a result. */
  outcome?: ToolOutcome | undefined;
}

/** The bundler takes in every file that fits this path, and runs only the one that is asked for. */
export async function loadGuard(agent: string): Promise<GuardProtocol> {
  return ((await import(`../${agent}/guard.ts`)) as { guard: GuardProtocol }).guard;
}

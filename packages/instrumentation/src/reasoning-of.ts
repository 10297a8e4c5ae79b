// Lets an app decide on a tool call before it runs.

import { unseenTurn, type Cause, type Effect, type ToolCall, type Visibility } from '@thinkspan/core';
import { judgeCall } from '@thinkspan/effects';
import { readAnyToolCall } from '@thinkspan/dialects';
import { guard } from './guard.js';
import { contextManager, spanContextOf } from './otel-globals.js';
import type { KnownCall } from './recorder/tool-registry.js';
import { runtime } from './runtime.js';

export interface CallReasoning {
  /** Of the turn that asked for the call. It is `unknown` if that was not seen, or has not ended. */
  visibility: Visibility;
  cause: Cause | undefined;
  effect: Effect;
  /** The effect is any but `read`. */
  sensitive: boolean;
  /** The call's arguments have a reason field. That is not reasoning. */
  stated: boolean;
}

/** What the record holds behind a tool call. `toolCall` is the call as the response gave it, in any vendor's shape. */
export function reasoningOf(toolCall: object): CallReasoning {
  const call = readAnyToolCall(toolCall);
  const judged = judgeCall(call, runtime().recorder.settings);
  const seen = findSeen(call);
  const { visibility, cause } = (seen?.scope.turn.asking ?? unseenTurn()).verdict;
  // A stream's first event has the call without its arguments.
  const stated = (judged.reasonChars ?? seen?.span?.call.reasonChars) !== undefined;
  const { effect } = judged;
  return { visibility, cause, effect, sensitive: effect !== 'read', stated };
}

/** Records that the app refused to run a call, so that it does not count as an action. */
export function denyTool(toolCall: object): void {
  guard(() => findSeen(readAnyToolCall(toolCall))?.span?.ran('denied'));
}

function findSeen(call: ToolCall): KnownCall | undefined {
  const known = runtime().recorder.tools.find(call, spanContextOf(contextManager().active())?.traceId);
  // Some servers give every call the same id.
  return known?.name === call.name ? known : undefined;
}

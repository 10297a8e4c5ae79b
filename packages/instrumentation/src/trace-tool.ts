import { trace, type Context } from '@opentelemetry/api';
import { classify } from '@thinkspan/core';
import { guard } from './guard.js';
import type { Observer } from './observer.js';
import { activeContextOr, contextManager } from './otel-globals.js';
import { runtime } from './runtime.js';
import type { ToolSpan } from './tool-span.js';

/** The `tool_use` block that asked for a tool. */
export interface ToolUse {
  id: string;
  name: string;
  input?: unknown;
}

/**
 * Runs a tool of a hand-written loop inside its `execute_tool` span, so that its time is measured
 * and its own spans nest under it. It returns or throws whatever `run` does.
 */
export function traceTool<Result>(toolUse: ToolUse, run: () => Result): Result {
  const started = guard(() => startRun(runtime().observer, toolUse));
  if (!started) return run();

  const succeed = (value: unknown) => {
    started.tool.ran('ok', value);
    return value;
  };
  const fail = (error: unknown) => {
    started.tool.ran('error');
    throw error;
  };
  let result: Result;
  try {
    result = contextManager().with(started.context, run);
  } catch (error) {
    return fail(error);
  }
  return (result instanceof Promise ? result.then(succeed, fail) : succeed(result)) as Result;
}

function startRun(observer: Observer, toolUse: ToolUse): { tool: ToolSpan; context: Context } | undefined {
  if (!observer.enabled) return undefined;
  const tool = observer.tools.pending(toolUse.id) ?? unseenCall(observer, toolUse);
  // The SDK's tool runner is already timing this call.
  if (!tool || tool.isMeasured) return undefined;
  const parent = activeContextOr(tool.scope.loop);
  return { tool, context: trace.setSpan(parent, tool.startRun(parent)) };
}

/** A call whose turn ran in another process, or too long ago to be remembered. */
function unseenCall(observer: Observer, { id, name, input }: ToolUse): ToolSpan | undefined {
  const tracer = observer.tracer();
  if (!tracer) return undefined;
  const { deadlines, settings, tools } = observer;
  const { captureContent } = settings;
  const scope = {
    tracer,
    deadlines,
    captureContent,
    attributes: {},
    loop: tools.loopOf(id),
    chat: undefined,
  };
  const tool = tools.add({ id, name, input }, scope, Date.now());
  tool.turnEnded({ verdict: classify({ blocks: [], cutShort: 'not_observed' }) }, Date.now());
  return tool;
}

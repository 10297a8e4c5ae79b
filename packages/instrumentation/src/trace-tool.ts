import { trace, type Context } from '@opentelemetry/api';
import { ATTR, unseenTurn, type Source } from '@thinkspan/core';
import { readAnyToolCall, sourceOfShape } from '@thinkspan/dialects';
import { guard } from './guard.js';
import { contextManager, spanContextOf, withFallbackSpan } from './otel-globals.js';
import type { Recorder } from './recorder/recorder.js';
import type { ToolScope, ToolSpan } from './recorder/tool-span.js';
import { runtime } from './runtime.js';

/** The `tool_use` block that asked for a tool. */
export interface ToolUse {
  id: string;
  name: string;
  input?: unknown;
}

/**
 * Runs a tool of a hand-written loop inside its `execute_tool` span, so that its time is measured
 * and its own spans nest under it. It returns or throws whatever `run` does. `toolCall` is the call
 * as the response gave it, in any vendor's shape.
 */
export function traceTool<Result>(toolCall: ToolUse | object, run: () => Result): Result {
  const started = guard(() => startRun(runtime().recorder, toolCall));
  if (!started) return run();

  const { tool, context } = started;
  const succeed = (value: unknown) => {
    tool.ran('ok', value);
    return value;
  };
  const fail = (error: unknown) => {
    tool.ran('error');
    throw error;
  };
  let result: Result;
  try {
    result = contextManager().with(context, run);
  } catch (error) {
    return fail(error);
  }
  if (!isThenable(result)) return succeed(result) as Result;
  // A derived promise is the only way to leave a rejection unhandled if the app leaves it so.
  if (isPlainPromise(result)) return result.then(succeed, fail) as Result;
  guard(watchThenable.bind(undefined, result, tool, context));
  return result;
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return Object(value) === value && typeof (value as PromiseLike<unknown>).then === 'function';
}

function isPlainPromise(value: PromiseLike<unknown>): boolean {
  // Node's async hooks put keys of their own on every promise.
  const usual = Reflect.ownKeys(Promise.resolve());
  return value.constructor === Promise && Reflect.ownKeys(value).every((key) => usual.includes(key));
}

/** Times a value that must come back as it is. A query builder runs at each `then`, so only the app may call that. */
function watchThenable(value: PromiseLike<unknown>, tool: ToolSpan, context: Context): void {
  const then = value.then.bind(value);
  const own = Object.getOwnPropertyDescriptor(value, 'then');
  const watchedThen: typeof then = (onValue, onError) => {
    if (own) Object.defineProperty(value, 'then', own);
    else Reflect.deleteProperty(value, 'then');
    const settle =
      (outcome: 'ok' | 'error', next: ((result: unknown) => unknown) | null | undefined) =>
      (result: unknown) => {
        tool.ran(outcome, outcome === 'ok' ? result : undefined);
        if (next) return next(result);
        if (outcome === 'error') throw result;
        return result;
      };
    try {
      return contextManager().with(context, () =>
        then(settle('ok', onValue), settle('error', onError)),
      ) as never;
    } catch (error) {
      tool.ran('error');
      throw error;
    }
  };
  // A promise with the native `then` is running in any case, and `await` may not call that.
  if (value.constructor === Promise || value.then === Promise.prototype.then)
    void then(tool.ran.bind(tool, 'ok'), tool.ran.bind(tool, 'error', undefined));
  else Reflect.defineProperty(value, 'then', { value: watchedThen, configurable: true, writable: true });
}

function startRun(recorder: Recorder, toolCall: object): { tool: ToolSpan; context: Context } | undefined {
  if (!recorder.enabled) return undefined;
  const call = readAnyToolCall(toolCall);
  const active = contextManager().active();
  const known = recorder.tools.find(call, spanContextOf(active)?.traceId);
  // Another tracer, or an outer `traceTool`, is already timing this call.
  if (known?.span?.isMeasured) return undefined;
  // A retry, or a run after the wait limit, gets a second span with the same turn's verdict.
  const scope = known?.scope ?? scopeOfUnseenTurn(recorder, sourceOfShape(toolCall));
  if (!scope) return undefined;
  const tool =
    known?.span ?? recorder.tools.add({ ...call, id: known ? known.id : call.id }, scope, Date.now());
  const parent = withFallbackSpan(active, scope.turn.loop);
  return { tool, context: trace.setSpan(parent, tool.startRun(parent)) };
}

/** For a call whose turn ran in another process, or too long ago to be remembered. */
function scopeOfUnseenTurn(recorder: Recorder, source: Source): ToolScope | undefined {
  const output = recorder.output();
  if (!output) return undefined;
  const { deadlines, settings } = recorder;
  const turn = { historyLength: 0, argumentsPrint: 0, openCalls: 0, asking: unseenTurn() };
  return { output, deadlines, settings, marks: { [ATTR.SOURCE]: source }, turn };
}

import { readSettings } from '@thinkspan/core';
import { launchWorker } from '@thinkspan/hook/launch';
import { guardCall, type GuardMode, type GuardOutput } from './guard.js';

/** The fields of a hook's input that the export reads. */
interface HookInput {
  transcript_path: string;
  hook_event_name: string;
}

type Matchers<Output> = { hooks: ((input: HookInput) => Promise<Output>)[] }[];

export interface ExportHooksOptions {
  /** Asks for, or refuses, a sensitive tool call whose reasoning is missing. */
  guard?: GuardMode;
}

export interface ExportHooks {
  UserPromptSubmit: Matchers<Record<string, never>>;
  StopFailure: Matchers<Record<string, never>>;
  Stop: Matchers<Record<string, never>>;
  SessionEnd: Matchers<Record<string, never>>;
  PreToolUse?: Matchers<GuardOutput>;
}

/**
 * The `hooks` option of an Agent SDK `query()` that exports its session as it runs. The
 * destination comes from this process's `OTEL_*` variables.
 */
export function exportHooks({ guard }: ExportHooksOptions = {}): ExportHooks {
  const hook = ({ transcript_path, hook_event_name }: HookInput) => {
    const input = JSON.stringify({ transcript_path, hook_event_name });
    if (process.env.OTEL_SDK_DISABLED?.trim().toLowerCase() !== 'true')
      launchWorker(__dirname, { launcher: 'app', agent: 'claude-code', input }, process.env);
    return Promise.resolve({});
  };
  const hooks = {
    UserPromptSubmit: [{ hooks: [hook] }],
    Stop: [{ hooks: [hook] }],
    StopFailure: [{ hooks: [hook] }],
    SessionEnd: [{ hooks: [hook] }],
  };
  if (guard === undefined) return hooks;
  // A mistyped mode must not leave an app unguarded.
  if (!['ask', 'deny'].includes(guard)) throw new TypeError("guard must be 'ask' or 'deny'.");
  return {
    ...hooks,
    PreToolUse: [{ hooks: [(input) => guardCall(input, guard, readSettings(process.env))] }],
  };
}

/* eslint-disable no-restricted-imports -- This is an entry of the package, and nothing here imports it. */
import type { Effect } from '@thinkspan/core';
import { guardCall } from '@thinkspan/hook/guard';
import { GUARD_FLOORS } from '@thinkspan/hook/guard-setting';
import { launchWorker } from '../hooks/launch.js';
import type { GuardMode } from '../hooks/guard-protocol.js';
import type { PreToolUseOutput } from '../hooks/pre-tool-use.js';
import { guard as protocol } from './guard.js';

/** The fields of a hook's input that the export reads. */
interface HookInput {
  transcript_path: string;
  hook_event_name: string;
}

type Matchers<Output> = { hooks: ((input: HookInput) => Promise<Output>)[] }[];

export interface ExportHooksOptions {
  /** Asks for, or refuses, a call whose reasoning is missing, a `send` after a fetch, and a retry of either. */
  guard?: GuardMode;
  /** The lowest effect that the guard holds. By default, it is any but `read`. */
  guardFrom?: Exclude<Effect, 'read'>;
}

export interface ExportHooks {
  UserPromptSubmit: Matchers<Record<string, never>>;
  StopFailure: Matchers<Record<string, never>>;
  Stop: Matchers<Record<string, never>>;
  SessionEnd: Matchers<Record<string, never>>;
  PreToolUse?: Matchers<PreToolUseOutput>;
}

/**
 * The `hooks` option of an Agent SDK `query()` that exports its session as it runs. The
 * destination comes from this process's `OTEL_*` variables.
 */
export function exportHooks({ guard, guardFrom }: ExportHooksOptions = {}): ExportHooks {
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
  if (guard === undefined && guardFrom === undefined) return hooks;
  // A mistyped option must not leave an app unguarded.
  if (!guard || !['ask', 'deny'].includes(guard)) throw new TypeError("guard must be 'ask' or 'deny'.");
  if (guardFrom !== undefined && !GUARD_FLOORS.includes(guardFrom))
    throw new TypeError(`guardFrom must be one of ${GUARD_FLOORS.join(', ')}.`);
  const options = { mode: guard, floor: guardFrom, env: process.env };
  return {
    ...hooks,
    PreToolUse: [{ hooks: [async (input) => (await guardCall(protocol, input, options)) ?? {}] }],
  };
}

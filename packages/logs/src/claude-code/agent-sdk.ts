import { launchWorker, type HookInput } from '../shared/hook/launch.js';

type Matchers = { hooks: ((input: HookInput) => Promise<Record<string, never>>)[] }[];

/**
 * The `hooks` option of an Agent SDK `query()` that exports its session after each answer. The
 * destination comes from this process's `OTEL_*` variables.
 */
export function exportHooks(): { Stop: Matchers; SessionEnd: Matchers } {
  const hook = (input: HookInput) => {
    if (process.env.OTEL_SDK_DISABLED?.trim().toLowerCase() !== 'true')
      launchWorker(__dirname, 'claude-code', input, process.env);
    return Promise.resolve({});
  };
  return { Stop: [{ hooks: [hook] }], SessionEnd: [{ hooks: [hook] }] };
}

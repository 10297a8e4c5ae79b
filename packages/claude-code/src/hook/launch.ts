// Claude Code waits for the hook, so this file and its imports stay tiny.

import { spawn } from 'node:child_process';
import { join } from 'node:path';

/** Where `hook install` keeps the settings that Claude Code takes out of a hook's environment. */
export function hookSettingsPath(home: string): string {
  return join(home, 'hook', 'v1', 'settings.json');
}

/** The fields of a hook's input that Thinkspan reads. */
export interface HookInput {
  transcript_path: string;
  hook_event_name: string;
}

/** Starts the export in a process that outlives its caller. `folder` holds the built package. */
export function launchWorker(folder: string, input: HookInput, env: NodeJS.ProcessEnv): void {
  const endedAt = input.hook_event_name === 'SessionEnd' ? [String(Date.now())] : [];
  spawn(process.execPath, [join(folder, 'hook-worker.mjs'), input.transcript_path, ...endedAt], {
    // The app's own preloads have no business in the worker.
    env: { ...env, NODE_OPTIONS: undefined },
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  })
    .on('error', () => undefined)
    .unref();
}

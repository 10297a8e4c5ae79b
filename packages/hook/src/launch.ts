// The agent waits for the hook, so this file and its imports stay tiny.

import { spawn } from 'node:child_process';
import { join } from 'node:path';

/** The fields of a hook's input that Thinkspan reads. */
export interface HookInput {
  transcript_path: string;
  hook_event_name: string;
}

/** Starts the export in a process that outlives its caller. `folder` holds the built package. */
export function launchWorker(
  folder: string,
  agent: string,
  input: HookInput,
  env: NodeJS.ProcessEnv,
  more: string[] = [],
): void {
  spawn(
    process.execPath,
    [
      join(folder, 'hook-worker.mjs'),
      agent,
      input.transcript_path,
      input.hook_event_name,
      String(Date.now()),
      ...more,
    ],
    {
      // The app's own preloads must not run in the worker.
      env: { ...env, NODE_OPTIONS: undefined },
      detached: true,
      stdio: 'ignore',
      windowsHide: true,
    },
  )
    .on('error', () => undefined)
    .unref();
}

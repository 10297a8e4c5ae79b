// The agent waits for the hook, so this file and its imports stay tiny.

import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { HOOK_NOTE, leaveRunNote } from '@thinkspan/helpers/run-notes';
import { DEFAULT_AGENT } from '../default-agent.js';

/** What started a worker: a hook that `hook install` wrote, the plugin, or an app's own code. */
export type Launcher = 'installed' | 'plugin' | 'app';

export interface Launch {
  launcher: Launcher;
  /** Absent for the default agent, whose commands do not name it. */
  agent: string | undefined;
  /** The JSON that the agent gave its hook. */
  input: string;
}

/** Starts the export in a process that outlives its caller. `folder` holds the built package. */
export function launchWorker(
  folder: string,
  { launcher, agent = DEFAULT_AGENT, input }: Launch,
  env: NodeJS.ProcessEnv,
): void {
  leaveRunNote(HOOK_NOTE);
  const worker = spawn(
    process.execPath,
    [join(folder, 'hook-worker.mjs'), launcher, agent, String(Date.now())],
    {
      // The app's own preloads must not run in the worker.
      env: { ...env, NODE_OPTIONS: undefined },
      detached: true,
      // The input can hold a prompt, which other users could read among the arguments.
      stdio: ['pipe', 'ignore', 'ignore'],
      windowsHide: true,
    },
  );
  worker.on('error', () => undefined).unref();
  worker.stdin.on('error', () => undefined).end(input);
}

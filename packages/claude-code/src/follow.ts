import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, type OnProblem } from '@thinkspan/helpers';
import type { SessionExporter } from './session-exporter.js';
import { mainPathOf, sessionAt } from './transcript/sessions.js';

/** Running sessions are also read on this beat, because the passing of time can close a turn. */
const POLL_MS = 500;

export interface Watch {
  /** Exports what changes, until `signal` aborts. */
  follow(exporter: SessionExporter, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

/** Starts to watch files and folders. Call it before the first export, so that no change falls between. */
export async function watchTranscripts(paths: string[], onProblem: OnProblem): Promise<Watch> {
  const { watch } = await import('chokidar');
  const changed = new Set<string>();
  const watcher = watch(paths, {
    ignoreInitial: true,
    ignored: (path, stats) => stats?.isFile() === true && !path.endsWith('.jsonl') && !paths.includes(path),
  })
    .on('add', (file) => changed.add(file))
    .on('change', (file) => changed.add(file))
    .on('error', (error) => {
      onProblem({ path: paths.join(', '), reason: `cannot be watched: ${messageOf(error)}` });
    });
  await new Promise<void>((resolve) => watcher.once('ready', resolve));

  return {
    close: () => watcher.close(),
    async follow(exporter, signal) {
      while (!signal.aborted) {
        const due = new Set([...exporter.running, ...[...changed].map(mainPathOf)]);
        changed.clear();
        for (const path of due) await exporter.export(sessionAt(path));
        await exporter.flush();
        await sleep(POLL_MS, undefined, { signal }).catch(() => undefined);
      }
    },
  };
}

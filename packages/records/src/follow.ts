import { existsSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt, messageOf, type OnProblem } from '@thinkspan/helpers';
import { isCandidate, isLog, kindOf } from './file-kind.js';

const POLL_MS = 500;

export interface Watch {
  /** Calls `onBeat` with the files that have changed, until `signal` aborts. */
  follow(onBeat: (changed: string[]) => Promise<void>, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

function companionsOf(path: string): string[] {
  const kind = attempt(() => (statSync(path).isFile() ? kindOf(path) : undefined));
  return isLog(kind) ? kind.store.companionsOf(path) : [];
}

/** Starts to watch files and folders. Call it before the first export, so that no change falls between. */
export async function watchFiles(paths: string[], onProblem: OnProblem): Promise<Watch> {
  const { watch } = await import('chokidar');
  const changed = new Set<string>();
  const named = paths.flatMap((path) => [path, ...companionsOf(path)]);
  // A database that is made later is written through its write-ahead log too.
  const future = new Set(paths.filter((path) => !existsSync(path)));
  const onChange = (file: string) => {
    changed.add(file);
    const companions = future.has(file) ? companionsOf(file) : [];
    if (companions.length === 0) return;
    future.delete(file);
    watcher.add(companions);
  };
  const watcher = watch(named, {
    ignoreInitial: true,
    ignored: (path, stats) => stats?.isFile() === true && !isCandidate(path) && !named.includes(path),
  })
    .on('add', onChange)
    .on('change', onChange)
    .on('error', (error) => {
      onProblem({ path: paths.join(', '), reason: `cannot be watched: ${messageOf(error)}` });
    });
  await new Promise<void>((resolve) => watcher.once('ready', resolve));

  return {
    close: () => watcher.close(),
    async follow(onBeat, signal) {
      let previous: string[] = [];
      while (!signal.aborted) {
        const files = [...changed];
        changed.clear();
        // The watcher drops a change that comes right after another, so each file gets a second look.
        await onBeat([...new Set([...previous, ...files])]);
        previous = files;
        await sleep(POLL_MS, undefined, { signal }).catch(() => undefined);
      }
    },
  };
}

import { lstatSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UsageError } from '@thinkspan/helpers';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Fills a folder under another name, so that `path` appears whole or not at all. */
export async function writeWholeFolder<Result>(
  path: string,
  fill: (folder: string) => Promise<Result>,
): Promise<Result> {
  requireFree(path);
  mkdirSync(dirname(path), { recursive: true });
  const folder = mkdtempSync(join(dirname(path), `.${basename(path)}.partial-`));
  const cleanUp = () => {
    rmSync(folder, { recursive: true, force: true });
    for (const signal of SIGNALS) process.off(signal, stop);
  };
  const stop = (signal: NodeJS.Signals) => {
    cleanUp();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  try {
    const result = await fill(folder);
    requireFree(path);
    // This too replaces nothing but an empty folder.
    renameSync(folder, path);
    return result;
  } finally {
    cleanUp();
  }
}

function requireFree(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && !(stats.isDirectory() && readdirSync(path).length === 0))
    throw new UsageError(`${path} exists, and is not overwritten. Choose another name.`);
  // The user's shell would be left in the folder that was replaced, and show no bag.
  if (stats && realpathSync(path) === process.cwd())
    throw new UsageError(`${path} is the current folder. Name a new one.`);
}

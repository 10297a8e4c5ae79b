import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { PRIVATE_FILE } from './private.js';
import { errorCode } from './folder.js';
import { hasExited, processId } from './process-id.js';

/** A claim lasts for one request, so one this old was left by a process that cannot be asked. */
const STALE_MS = 120_000;
/** A claim with no owner in it belongs to a process that died between creating and writing it. */
const UNSIGNED_STALE_MS = 1000;

/**
 * Claims `path`, and returns the function that releases it, or `undefined` while another holds it.
 * A claim only spares the backend duplicates, so where none can be written the work goes ahead.
 * The lock libraries on npm install signal handlers, and signals are the app's to handle.
 */
export function claim(path: string): (() => void) | undefined {
  const release = () => {
    rmSync(path, { force: true });
  };
  try {
    if (isStale(path)) release();
    writeFileSync(path, processId(), { ...PRIVATE_FILE, flag: 'wx' });
    return release;
  } catch (error) {
    return errorCode(error) === 'EEXIST' ? undefined : () => undefined;
  }
}

function isStale(path: string): boolean {
  try {
    const age = Date.now() - statSync(path).mtimeMs;
    const owner = readFileSync(path, 'utf8');
    return owner ? age > STALE_MS || hasExited(owner) : age > UNSIGNED_STALE_MS;
  } catch {
    return false;
  }
}

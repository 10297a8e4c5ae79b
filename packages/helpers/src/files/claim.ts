import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { attempt } from '../attempt.js';
import { errorCode } from './folder.js';
import { PRIVATE_FILE } from './private.js';
import { hasExited, processId } from './process-id.js';

/** A pid proves nothing across containers, threads or reuse, so a holder shows that it lives by touching its claim. */
const TOUCH_EVERY_MS = 2000;
const STALE_MS = 10_000;
/** A claim with no owner in it belongs to a process that died between creating and writing it. */
const UNSIGNED_STALE_MS = 1000;

/**
 * Claims `path`, and returns the function that releases it, or `undefined` while another holds it.
 * A claim only spares duplicates, so where none can be written the work goes ahead.
 * The lock libraries on npm install signal handlers, and signals are the app's to handle.
 */
export function claim(path: string): (() => void) | undefined {
  const owner = `${processId()}-${randomUUID()}`;
  try {
    if (isStale(path)) rmSync(path, { force: true });
    writeFileSync(path, owner, { ...PRIVATE_FILE, flag: 'wx' });
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return undefined;
  }
  const touch = setInterval(attempt, TOUCH_EVERY_MS, () => {
    utimesSync(path, new Date(), new Date());
  }).unref();
  return () => {
    clearInterval(touch);
    attempt(() => {
      // A full disk leaves the file empty. One with another owner was taken over.
      if (owner.startsWith(readFileSync(path, 'utf8'))) rmSync(path);
    });
  };
}

function isStale(path: string): boolean {
  const stale = attempt(() => {
    // A time in the future is from before the clock was set back.
    const age = Math.abs(Date.now() - statSync(path).mtimeMs);
    const owner = readFileSync(path, 'utf8');
    return owner ? age > STALE_MS || hasExited(owner) : age > UNSIGNED_STALE_MS;
  });
  return stale ?? false;
}

import { hash } from 'node:crypto';
import { existsSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { errorCode } from './folder.js';

const PID_NAMESPACE = '/proc/self/ns/pid';
let ownPlace: string | undefined;

/** Names where a pid has meaning. Containers can share a folder and a host name, but not their pids. */
function place(): string {
  ownPlace ??= hash('sha256', hostname() + (existsSync(PID_NAMESPACE) ? readlinkSync(PID_NAMESPACE) : ''));
  return ownPlace.slice(0, 8);
}

/** Names this process among all that can share a folder. */
export function processId(pid = process.pid): string {
  return `${place()}-${String(pid)}`;
}

/** True only when the process is known to be gone. Of one in another place, nothing is known. */
export function hasExited(id: string): boolean {
  const [where, pid] = id.split('-');
  if (where !== place()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}

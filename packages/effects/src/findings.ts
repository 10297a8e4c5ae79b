import { higherEffect, type Effect } from '@thinkspan/core';

const MAX_LISTED = 32;
const MAX_TARGET_CHARS = 256;
/** `user:password@host` or `user@host:path`. */
const HAS_USER = /^[^/:@]*(:[^/@]*@|@[^/:]*:)/;
const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?)$/i;

/** What the parts of one call were found to do. The effect only ever rises. */
export class Findings {
  effect: Effect = 'read';
  /** A part brings in content from outside, even if another part has a higher effect. */
  fetches = false;
  readonly programs = new Set<string>();
  readonly targets = new Set<string>();

  add(effect: Effect): void {
    this.effect = higherEffect(this.effect, effect);
    if (effect === 'fetch') this.fetches = true;
  }

  /** `name` comes from Thinkspan's tables, and never from the call. */
  addProgram(name: string): void {
    if (this.programs.size < MAX_LISTED) this.programs.add(name);
  }

  addPath(path: string): void {
    if (path.includes('://') || HAS_USER.test(path)) this.addHost(hostOf(path));
    else if (path !== '-' && !path.includes('\n')) this.addHost(path.split(/\?[\w-]+=/, 1)[0]);
  }

  addHost(host: string | undefined): void {
    if (host && this.targets.size < MAX_LISTED) this.targets.add(host.slice(0, MAX_TARGET_CHARS));
  }

  /** A request to `host`. What a server on this machine does with one cannot be told. */
  reach(host: string | undefined, effect: Effect): void {
    this.addHost(host);
    this.add(host !== undefined && isLoopback(host) ? 'run' : effect);
  }
}

export const isLoopback = (host: string) => LOOPBACK.test(host);

/** The host of a URL, of `user@host:path`, or of a bare `host/path`. */
export function hostOf(address: string): string | undefined {
  const [start = '', authority = ''] = /^(?:[a-z][\w+.-]*:\/\/)?([^/?#]*)/i.exec(address) ?? [];
  // Clients disagree on whether a backslash ends the host.
  if (authority.includes('\\')) return undefined;
  const hostAndPort = authority.slice(authority.lastIndexOf('@') + 1);
  const host = /^(\[[\da-f:]+\]|[\w.-]+)(:|$)/i.exec(hostAndPort)?.[1]?.toLowerCase();
  if (host === undefined || isLoopback(host)) return host;
  // A password can hold a slash, and then what looks like a host is a user, or a part of the password.
  const mayBeLogin = authority.includes(':') && address.includes('@', start.length);
  return mayBeLogin && !(host.includes('.') && /^(:\d+)?$/.test(hostAndPort.slice(host.length)))
    ? undefined
    : host;
}

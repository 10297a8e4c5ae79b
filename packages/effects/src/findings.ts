import { higherEffect, type Effect } from '@thinkspan/core';

const MAX_LISTED = 32;
const MAX_TARGET_CHARS = 256;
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
    if (path.includes('://')) this.addHost(hostOf(path));
    else if (path !== '-' && !path.includes('\n')) this.addHost(path);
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
  const authority = /^(?:[a-z][\w+.-]*:\/\/)?([^/?#]*)/i.exec(address)?.[1] ?? '';
  return /^(\[[\da-f:]+\]|[\w.-]+)(:|$)/i
    .exec(authority.slice(authority.lastIndexOf('@') + 1))?.[1]
    ?.toLowerCase();
}

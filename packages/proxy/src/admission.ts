// Which requests the proxy turns away. It rewrites `Host`, so a local upstream can no longer tell a web page from an app.

import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { unescape } from 'node:querystring';
import { LOOPBACK } from '@thinkspan/helpers';
import { NOT_A_FORWARD_PROXY, type Refusal } from './refusals.js';

/** Clients are often given the address that was listened on. */
const EVERY_ADDRESS = ['0.0.0.0', '[::]'];
const PARENT_SEGMENT = /[/\\]\.\.([/\\;?#\s\0]|$)/;
const LONGEST_NAME = 253;

export interface Admission {
  /** The names of `--allow-host`, as `hostnameOf` gives them. */
  allowed: string[];
  /** The name or address of `--host`. */
  listensOn: string;
  isOnLoopback: boolean;
}

/** The name in `name` or `name:port`, as a URL has it. */
export function hostnameOf(host: string): string | undefined {
  const url = URL.parse(`http://${host}`);
  if (!url) return undefined;
  return url.href === `${url.origin}/` ? url.hostname : undefined;
}

export function refusalOf(
  { url = '', headers }: Pick<IncomingMessage, 'url' | 'headers'>,
  admission: Admission,
): Refusal | undefined {
  const { host, origin } = headers;
  if (!url.startsWith('/'))
    return { status: 400, what: 'a request that does not name a path', advice: NOT_A_FORWARD_PROXY };
  if (host !== undefined && !isOwnHost(hostnameOf(host) ?? '', admission))
    return { status: 403, what: 'a request for another host', advice: howToAllow(hostnameOf(host)) };
  const page = origin === undefined ? undefined : (URL.parse(origin)?.hostname ?? '');
  // A browser names no origin when it fetches an image or follows a link.
  if (page === undefined ? headers['sec-fetch-site'] === 'cross-site' : !isTrusted(page, admission))
    return { status: 403, what: "a request from another site's web page", advice: howToAllow(page) };
  // Each server on the way may decode the path once more.
  if (PARENT_SEGMENT.test(unescape(unescape(unescape(url.replace(/\?.*/, ''))))))
    return {
      status: 400,
      what: 'a path with ".." in it',
      advice: 'A request must stay under the path of --upstream.',
    };
  return undefined;
}

function isTrusted(name: string, { allowed }: Admission): boolean {
  return LOOPBACK.test(name) || allowed.includes(name);
}

function isOwnHost(name: string, admission: Admission): boolean {
  const { allowed, listensOn, isOnLoopback } = admission;
  if (isTrusted(name, admission) || [hostnameOf(listensOn), ...EVERY_ADDRESS].includes(name)) return true;
  // On a network it is reached by names that it cannot know, such as a Compose service's, until it is given some.
  return !isOnLoopback && (allowed.length === 0 || isIP(name.replace(/^\[|\]$/g, '')) !== 0);
}

function howToAllow(name = ''): string {
  if (!/^[\w.:[\]-]+$/.test(name) || name.length > LONGEST_NAME)
    return 'It gives no name that --allow-host could admit.';
  return `If it is yours, start the proxy with --allow-host ${name}`;
}

// The way out of a network that has a proxy, as HTTPS_PROXY and NO_PROXY describe it.

import type { Agent } from 'node:http';
import type { Socket } from 'node:net';
import { LOOPBACK, UsageError } from '@thinkspan/helpers';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';

/** Returns `undefined` where `url` is reached directly, as loopback and plain HTTP always are. */
export function tunnelTo(url: URL, connectLimitMs: number): Agent | undefined {
  if (url.protocol !== 'https:' || LOOPBACK.test(url.hostname) || isExempt(url)) return undefined;
  const { https_proxy, HTTPS_PROXY, all_proxy, ALL_PROXY } = process.env;
  const named = [https_proxy, HTTPS_PROXY, all_proxy, ALL_PROXY].find(Boolean) ?? '';
  // The library would take a bare host for HTTPS, where curl and Python take HTTP.
  const proxy = URL.parse(named.includes('://') ? named : `http://${named}`);
  if (proxy?.protocol === 'http:' || proxy?.protocol === 'https:') return new Tunnel(proxy, connectLimitMs);
  throw new UsageError(
    `HTTPS_PROXY or ALL_PROXY is not an http or https URL. Give one, or add ${url.hostname} to NO_PROXY.`,
  );
}

/** As in curl and Python, a domain in NO_PROXY covers the names under it. The library wants a leading dot for that. */
function isExempt({ host }: URL): boolean {
  const labels = host.split('.');
  const domains = labels.map((_, index) => `https://${labels.slice(index).join('.')}`);
  return domains.some((domain) => URL.canParse(domain) && getProxyForUrl(domain) === '');
}

/** The library would wait for a silent proxy for ever, and pass its refusal off as the server's answer. */
class Tunnel extends HttpsProxyAgent<string> {
  readonly #limitMs: number;

  constructor(proxy: URL, limitMs: number) {
    super(proxy);
    this.#limitMs = limitMs;
  }

  override async connect(...[request, options]: Parameters<HttpsProxyAgent<string>['connect']>) {
    const limit = new AbortController();
    const timer = setTimeout(limit.abort.bind(limit), this.#limitMs);
    Object.assign(this.connectOpts, { signal: limit.signal });
    let status = 0;
    request.once('proxyConnect', ({ statusCode }: { statusCode: number }) => (status = statusCode));
    let socket: Socket;
    try {
      socket = await super.connect(request, options);
    } catch (error) {
      throw failure(limit.signal.aborted ? 'ETIMEDOUT' : ((error as NodeJS.ErrnoException).code ?? 'closed'));
    } finally {
      clearTimeout(timer);
    }
    if (status === 200) return withHandshakeAllowed(socket);
    request.removeAllListeners('socket');
    throw failure(String(status));
  }
}

/**
 * Node.js 24.24 drops a socket with unread bytes, to guard the reuse of idle ones. A tunnel is new and is never reused,
 * but a quick server has already answered its TLS handshake. No public API turns that check off.
 */
function withHandshakeAllowed(socket: Socket): Socket {
  const handle = Reflect.get(socket, '_handle') as object | null;
  if (handle) Reflect.defineProperty(handle, 'hasPendingRead', { value: () => false });
  return socket;
}

function failure(reason: string): Error {
  const code = `HTTPS_PROXY: ${reason}`;
  return Object.assign(new Error(code), { code });
}

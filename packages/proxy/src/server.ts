import { once } from 'node:events';
import { createServer, IncomingMessage, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo, type Socket } from 'node:net';
import { LOOPBACK, UsageError } from '@thinkspan/helpers';
import { warnOnce } from '@thinkspan/instrumentation/for-taps';
import { refusalOf } from './admission.js';
import type { BaseUrl } from './base-urls.js';
import { Forwarder } from './forwarder.js';
import type { Recording } from './recording.js';
import { NOT_A_FORWARD_PROXY, NOT_HTTP_1, refuse, refuseOnSocket } from './refusals.js';

export interface ProxyOptions extends Pick<BaseUrl, 'mendPath' | 'refusalOfPath'> {
  upstream: URL;
  host: string;
  port: number;
  allowedHosts: string[];
}

export interface RunningProxy {
  url: string;
  isOnLoopback: boolean;
  /** How many requests have come, and how many of them are still open. */
  counts: { requests: number; open: number };
  /** Takes no more connections, and resolves when the open calls have finished. */
  drain(): Promise<void>;
  /** Ends the open calls now. */
  cut(): void;
}

/** Longer than clients keep a connection, so that none is closed just as it is used again. */
const KEEP_ALIVE_MS = 620_000;
/** A thousand clients can connect at once. */
const BACKLOG = 4096;
/** More than APIs take, so that the limit is the upstream's. */
const MAX_HEADER_BYTES = 256 * 1024;

/** Java's client offers `h2c` on each plain request. Node.js would take that for an upgrade, and not read the request. */
class Request extends IncomingMessage {
  get upgrade(): boolean {
    const isWebSocket = this.method === 'GET' && this.headers.upgrade?.toLowerCase() === 'websocket';
    return isWebSocket || this.method === 'CONNECT';
  }

  set upgrade(_offered: boolean) {
    // What Node.js sets is ignored, so that only the getter decides.
  }
}

export async function startProxy(
  { upstream, host, port, allowedHosts, mendPath, refusalOfPath }: ProxyOptions,
  recording: Recording,
): Promise<RunningProxy> {
  const forwarder = new Forwarder(upstream, recording);
  const counts = { requests: 0, open: 0 };
  const webSockets = new Set<Socket>();
  const server = createServer({
    IncomingMessage: Request,
    maxHeaderSize: MAX_HEADER_BYTES,
    requestTimeout: 0,
    keepAliveTimeout: KEEP_ALIVE_MS,
  });

  await once(server.listen({ host, port, backlog: BACKLOG }), 'listening');
  const { address, port: boundPort } = server.address() as AddressInfo;
  const url = new URL(`http://${isIPv6(address) ? `[${address}]` : address}:${String(boundPort)}`);
  if (
    upstream.port === url.port &&
    (upstream.hostname === url.hostname || LOOPBACK.test(upstream.hostname))
  ) {
    server.close();
    throw new UsageError("--upstream is the proxy's own address. Give the address of the model's API.");
  }
  const admission = { allowed: allowedHosts, listensOn: host, isOnLoopback: LOOPBACK.test(address) };

  const admits = (request: IncomingMessage, answer: (status: number, message: string) => void) => {
    const refusal = refusalOf(request, admission) ?? refusalOfPath?.(request.url ?? '');
    if (!refusal) return true;
    const message = `refused ${refusal.what}. ${refusal.advice}`;
    warnOnce(refusal.what, message);
    answer(refusal.status, `The Thinkspan proxy ${message}`);
    return false;
  };
  const cut = () => {
    server.closeAllConnections();
    for (const socket of webSockets) socket.destroy();
  };
  const closeWhatIsDone = () => {
    if (server.listening) return;
    if (counts.open === 0) cut();
    else server.closeIdleConnections();
  };
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    counts.requests++;
    counts.open++;
    response.sendDate = false;
    if (mendPath) request.url = mendPath(request.url ?? '');
    response.on('close', () => {
      counts.open--;
      closeWhatIsDone();
    });
    if (admits(request, refuse.bind(undefined, response))) forwarder.request(request, response);
  });
  server.on('upgrade', (request: IncomingMessage, socket: Socket, head: Buffer) => {
    counts.requests++;
    webSockets.add(socket.on('close', () => webSockets.delete(socket)));
    if (admits(request, refuseOnSocket.bind(undefined, socket))) forwarder.upgrade(request, socket, head);
  });
  server.on('connect', (_, socket) => {
    warnOnce('connect', `refused a CONNECT request. ${NOT_A_FORWARD_PROXY}`);
    refuseOnSocket(socket, 400, NOT_A_FORWARD_PROXY);
  });
  server.on('clientError', ({ code = '' }: NodeJS.ErrnoException, socket: Socket) => {
    // The rest are clients that left.
    const isMalformed = code.startsWith('HPE_') && code !== 'HPE_INVALID_EOF_STATE';
    if (isMalformed) warnOnce('malformed', `refused a request (${code}). ${NOT_HTTP_1}`);
    if (isMalformed && socket.writable && socket.bytesWritten === 0) refuseOnSocket(socket, 400, NOT_HTTP_1);
    else socket.destroy();
  });

  return {
    url: url.origin,
    isOnLoopback: admission.isOnLoopback,
    counts,
    cut,
    async drain() {
      const closed = once(server.close(), 'close');
      closeWhatIsDone();
      await closed;
      forwarder.close();
    },
  };
}

import { Agent as HttpAgent, type IncomingMessage, type ServerResponse } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { tunnelTo } from '@thinkspan/exporter';
import { asObject, asString } from '@thinkspan/helpers';
import { guard, warnOnce } from '@thinkspan/instrumentation/for-taps';
import { createProxyServer } from 'httpxy';
import { Exchange } from './exchange.js';
import { endToEndHeaders, stripRequestHeaders } from './headers.js';
import type { Recording } from './recording.js';
import { refuse, refuseOnSocket } from './refusals.js';

/** Only a connection that no call uses is closed after this, before most servers would close it themselves. */
const IDLE_CONNECTION_MS = 4000;
const TUNNEL_LIMIT_MS = 30_000;

/** Passes requests to the one upstream, and its responses back. */
export class Forwarder {
  readonly #upstream: URL;
  readonly #recording: Recording;
  readonly #agent: HttpAgent;
  readonly #proxy;
  readonly #exchanges = new WeakMap<IncomingMessage, Exchange>();
  readonly #awaitingResponse = new WeakMap<IncomingMessage, (incoming: IncomingMessage) => void>();

  constructor(upstream: URL, recording: Recording) {
    this.#upstream = upstream;
    this.#recording = recording;
    // The library's own agent would queue calls beyond 256.
    const Agent = upstream.protocol === 'https:' ? HttpsAgent : HttpAgent;
    this.#agent =
      tunnelTo(upstream, TUNNEL_LIMIT_MS) ?? new Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS });
    const { protocol, host, hostname, port, pathname } = upstream;
    // The library would look up an IPv6 address, brackets and all, as a name.
    const target = { protocol, host, port, pathname, hostname: hostname.replace(/^\[|\]$/g, '') };
    this.#proxy = createProxyServer({ target, changeOrigin: true, selfHandleResponse: true });
    this.#proxy.on('proxyRes', (incoming, request) => this.#awaitingResponse.get(request)?.(incoming));
    // Node.js would drop the connection with no error, and the client would wait for ever.
    this.#proxy.on('proxyReq', (outgoing, request, response) => {
      outgoing.on('upgrade', (_response, upstream) => {
        upstream.destroy();
        this.#fail(Object.assign(new Error(), { code: 'UNASKED_UPGRADE' }), request, response);
      });
    });
    // The library leaves the upstream's side open when the client's is destroyed.
    this.#proxy.on('proxyReqWs', (outgoing, _request, client) => {
      client.on('close', () => outgoing.destroy());
      outgoing.on('error', (error) => {
        if (client.writable && client.bytesWritten === 0)
          refuseOnSocket(client, 502, this.#describeFailure(error));
      });
      outgoing.on('upgrade', (_response, upstream) => client.on('close', () => upstream.destroy()));
    });
  }

  request(request: IncomingMessage, response: ServerResponse): void {
    const exchange = guard(() => Exchange.watch(this.#recording, request, this.#urlOf(request)));
    if (exchange) {
      this.#exchanges.set(request, exchange);
      response.on('close', () => {
        exchange.failed(undefined, true);
      });
    }
    stripRequestHeaders(request);
    const forward = (buffer?: Readable) =>
      new Promise<IncomingMessage>((resolve, reject) => {
        this.#awaitingResponse.set(request, resolve);
        this.#proxy.web(request, response, { agent: this.#agent, buffer }).catch(reject);
      });
    (exchange?.send(forward) ?? forward())
      .then((incoming) => {
        this.#respond(incoming, request, response);
      })
      .catch((error: unknown) => {
        this.#fail(error, request, response);
      });
  }

  upgrade(request: IncomingMessage, socket: Socket, head: Buffer): void {
    warnOnce('websocket', 'WebSockets pass through, and the model calls in them are not recorded.');
    stripRequestHeaders(request, true);
    this.#proxy.ws(request, socket, { agent: this.#agent }, head).catch(socket.destroySoon.bind(socket));
  }

  close(): void {
    this.#agent.destroy();
  }

  #urlOf(request: IncomingMessage): URL {
    return new URL(this.#upstream.href.replace(/\/$/, '') + (request.url ?? ''));
  }

  #respond(incoming: IncomingMessage, request: IncomingMessage, response: ServerResponse): void {
    try {
      response.writeHead(incoming.statusCode ?? 0, incoming.statusMessage, endToEndHeaders(incoming));
    } catch (error) {
      // Node.js reads some status lines that it will not write.
      this.#fail(error, request, response);
      incoming.destroy();
      return;
    }
    const body = guard(() => this.#exchanges.get(request)?.responded(incoming)) ?? incoming;
    // A model can think for minutes between its headers and its first event. Corked, so that what is here goes as one.
    response.cork();
    // flushHeaders() would encode a header's bytes a second time.
    response.write('', 'latin1');
    relay(body, response);
    setImmediate(response.uncork.bind(response));
  }

  #fail(error: unknown, request: IncomingMessage, response: ServerResponse): void {
    const clientLeft = request.socket.destroyed;
    const record = () => this.#exchanges.get(request)?.failed(error, clientLeft);
    if (clientLeft || response.headersSent) {
      record();
      return;
    }
    // The rest of the request names the model, and some clients read nothing until they have sent it all.
    const body = this.#exchanges.get(request)?.requestBody ?? request;
    const answer = () => {
      record();
      refuse(response, 502, this.#describeFailure(error));
    };
    if (body.readableEnded) answer();
    else body.unpipe().on('end', answer).resume();
  }

  /** An error's message can quote the request, keys included, so only its code is shown. */
  #describeFailure(error: unknown): string {
    const code = asString(asObject(error).code) ?? 'unknown error';
    const failure = `got no valid response from ${this.#upstream.origin} (${code}).`;
    warnOnce(failure, failure);
    return `The Thinkspan proxy ${failure}`;
  }
}

/** As `pipe`, but events that came together are read and written as one chunk, which costs far less. */
function relay(body: Readable, response: ServerResponse): void {
  const pass = () => {
    while (!response.writableNeedDrain) {
      const chunk = body.read() as Buffer | null;
      if (!chunk) return;
      response.write(chunk);
    }
  };
  body.on('readable', pass).on('end', () => response.end());
  response.on('drain', pass);
}

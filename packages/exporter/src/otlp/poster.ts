import { readFileSync } from 'node:fs';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { rootCertificates } from 'node:tls';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { context, ROOT_CONTEXT } from '@opentelemetry/api';
import { suppressTracing } from '@opentelemetry/core';
import { SCOPE } from '@thinkspan/core';
import { CONNECT_LIMIT_MS, inBackground } from './background-agent.js';
import { tunnelTo } from './company-proxy.js';
import type { Destination } from './destination.js';
import type { Transport } from './settings.js';

/** An answer is only a count or a reason. */
const MAX_ANSWER_BYTES = 1024 * 1024;
const CONTENT_TYPES = { 'http/json': 'application/json', 'http/protobuf': 'application/x-protobuf' };

export interface HttpReply {
  status: number;
  statusText: string;
  retryAfter: string | undefined;
  contentType: string;
  body: Buffer;
}

/**
 * Posts one request at a time. The standard exporter's transport will not do: it hides the status and
 * the backend's reason, its timeout covers only silence, and it adds the environment's headers to any URL.
 */
export class Poster {
  readonly #destination: Destination;
  readonly #transport: Transport;
  readonly #background: boolean;
  readonly #client: typeof http | typeof https;
  #connection: https.RequestOptions | undefined;

  constructor(destination: Destination, transport: Transport, background: boolean) {
    this.#destination = destination;
    this.#transport = transport;
    this.#background = background;
    this.#client = destination.url.startsWith('https:') ? https : http;
  }

  /** Rejects when no whole answer comes in time. */
  async post(plain: Uint8Array): Promise<HttpReply> {
    const { timeoutMs, gzip: compresses } = this.#transport;
    const { url, protocol, headers: own } = this.#destination;
    const body = compresses ? await promisify(gzip)(plain) : plain;
    const headers = {
      'user-agent': `${SCOPE.name}/${SCOPE.version}`,
      ...own,
      'content-type': CONTENT_TYPES[protocol],
      ...(compresses && { 'content-encoding': 'gzip' }),
    };
    const signal = AbortSignal.timeout(timeoutMs);
    const options = { method: 'POST', headers, signal, ...(this.#connection ??= this.#newConnection()) };
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        // An app's HTTP instrumentation would otherwise make a span for each delivery, without end.
        context.with(suppressTracing(ROOT_CONTEXT), () =>
          this.#client.request(url, options, resolve).on('error', reject).end(body),
        );
      });
      return await readReply(response);
    } catch (error) {
      throw signal.aborted ? new Error(`no whole answer within ${String(timeoutMs)} ms`) : error;
    }
  }

  /** The TLS settings go with each request, since a tunnel's own are for the way to the proxy. */
  #newConnection(): https.RequestOptions {
    const { tlsFiles, timeoutMs } = this.#transport;
    const files = Object.entries(this.#client === https ? tlsFiles : {});
    const tls = Object.fromEntries(
      files.flatMap(([name, path]) => (path ? [[name, readFileSync(path)]] : [])),
    );
    const extra = this.#client === https && this.#transport.extraCaFile;
    const ca = extra ? [...rootCertificates, readFileSync(extra)] : undefined;
    const agent =
      tunnelTo(new URL(this.#destination.url), this.#background ? CONNECT_LIMIT_MS : timeoutMs) ??
      new this.#client.Agent({ keepAlive: true });
    return { ...(ca && { ca }), ...tls, agent: this.#background ? inBackground(agent) : agent };
  }
}

async function readReply(response: IncomingMessage): Promise<HttpReply> {
  const { statusCode: status = 0, statusMessage: statusText = '', headers } = response;
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((length += chunk.length) > MAX_ANSWER_BYTES) break;
  }
  const { 'retry-after': retryAfter, 'content-type': contentType = '' } = headers;
  return { status, statusText, retryAfter, contentType, body: Buffer.concat(chunks) };
}

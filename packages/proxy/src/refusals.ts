// The only responses that the proxy makes itself.

import { STATUS_CODES, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';

export interface Refusal {
  status: number;
  /** The kind of request, which is warned of once. */
  what: string;
  advice: string;
}

export const NOT_A_FORWARD_PROXY =
  "The Thinkspan proxy serves one upstream. Use its address as the client's base URL, and not as HTTP_PROXY or HTTPS_PROXY.";

export const NOT_HTTP_1 =
  'The Thinkspan proxy takes plain HTTP/1.1, with up to 256 KB of headers. Its base URL starts with http://, and it has no gRPC.';

/** In the shape that the vendors' SDKs show as an error's message. */
const bodyOf = (message: string) =>
  JSON.stringify({ type: 'error', error: { type: 'thinkspan_proxy_error', message } });

export function refuse(response: ServerResponse, status: number, message: string): void {
  response
    .writeHead(status, STATUS_CODES[status], { 'content-type': 'application/json' })
    .end(bodyOf(message));
}

/** For a connection that Node.js has handed over. */
export function refuseOnSocket(socket: Duplex, status: number, message: string): void {
  const head = `HTTP/1.1 ${String(status)} ${STATUS_CODES[status] ?? ''}\r\ncontent-type: application/json\r\nconnection: close`;
  socket.on('error', () => undefined).end(`${head}\r\n\r\n${bodyOf(message)}`, () => socket.destroy());
}

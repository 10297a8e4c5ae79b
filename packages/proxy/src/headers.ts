import type { IncomingMessage } from 'node:http';

export const SERVICE_HEADER = 'x-thinkspan-service';
export const CONVERSATION_HEADER = 'x-thinkspan-conversation';

/** These belong to one connection (RFC 9110, 7.6.1). Trailers are not passed on, so neither is their announcement. */
const HOP_BY_HOP = [
  'connection',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'upgrade',
];

/** The proxy reads these itself, as Node.js joins them. */
const READ_AS_ONE = ['connection', 'content-encoding', 'transfer-encoding'];

function hopByHop({ headers }: IncomingMessage): string[] {
  const named = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  // Without these, the next server could take a body for a second request.
  return [
    ...HOP_BY_HOP,
    ...named.filter((name) => name !== 'content-length' && name !== 'transfer-encoding'),
  ];
}

/** Takes out of a request what is meant for the proxy alone. An upgrade keeps the two headers that ask for it. */
export function stripRequestHeaders(request: IncomingMessage, isUpgrade = false): void {
  // Node.js would keep only the first of some repeated headers.
  for (const [name, values = []] of Object.entries(request.headersDistinct))
    if (values.length > 1 && !READ_AS_ONE.includes(name)) request.headers[name] = values;
  // The server has already answered `Expect`.
  for (const name of [...hopByHop(request), 'expect', SERVICE_HEADER, CONVERSATION_HEADER])
    Reflect.deleteProperty(request.headers, name);
  if (isUpgrade) Object.assign(request.headers, { connection: 'Upgrade', upgrade: 'websocket' });
}

/** A response's end-to-end headers, as names and values in turn, with their order, case and repeats. */
export function endToEndHeaders(response: IncomingMessage): string[] {
  const dropped = [...hopByHop(response), 'transfer-encoding'];
  return response.rawHeaders.filter(
    (_, index, all) => !dropped.includes(all[index - (index % 2)]?.toLowerCase() ?? ''),
  );
}

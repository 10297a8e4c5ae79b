// What the summaries switch needs of a fetch: the whole body before it goes, and a way to send another in its place.

import { Readable } from 'node:stream';
import { bodyText, BoundedBytes, MAX_BODY_BYTES, type Transport } from '@thinkspan/dialects';
import { asObject } from '@thinkspan/helpers';
import { copyOfBody, withFields, type FetchArguments } from './request-body.js';

export type Send = (args: FetchArguments) => Promise<Response>;

export function textOf(
  args: FetchArguments,
  signal?: AbortSignal,
): string | undefined | Promise<string | undefined> {
  const copy = copyOfBody(...args);
  if (copy) return readText(Readable.fromWeb(copy as never, { signal })).catch(() => undefined);
  const text = bodyText(args[1]?.body);
  return text && text.length <= MAX_BODY_BYTES ? text : undefined;
}

async function readText(body: Readable): Promise<string | undefined> {
  const bytes = new BoundedBytes();
  for await (const chunk of body) if (!bytes.push(chunk as Uint8Array)) return undefined;
  return bodyText(bytes.take());
}

export function transportOf([input, init]: FetchArguments, layer: object, send: Send): Transport<Response> {
  const own = init?.body;
  return {
    layer,
    send(text) {
      const bytes = new TextEncoder().encode(text);
      // Of the same kind as the app's, from which fetch takes a content type.
      const body = typeof own === 'string' ? text : own instanceof Blob ? new Blob([bytes], own) : bytes;
      const headers = withLength(init?.headers ?? asObject(input).headers, bytes.length);
      const fields = { body, ...(headers && { headers }) };
      if (init) return send([input, withFields(init, fields)]);
      return send([new (input.constructor as typeof Request)(input, fields)]);
    },
    statusOf: (response) => response.status,
    discard({ body }) {
      if (body instanceof ReadableStream) body.cancel().catch(() => undefined);
    },
  };
}

/** Returns `undefined` if they state no length. A plain object stays one, since a client's own fetch may spread it. */
function withLength(given: unknown, length: number): RequestInit['headers'] {
  const headers = new Headers(given as RequestInit['headers']);
  if (!headers.has('content-length')) return undefined;
  headers.set('content-length', String(length));
  return Symbol.iterator in asObject(given) ? headers : Object.fromEntries(headers);
}

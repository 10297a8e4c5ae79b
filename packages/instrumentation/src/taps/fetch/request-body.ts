import { Readable } from 'node:stream';
import { BoundedBytes, MAX_BODY_BYTES } from '@thinkspan/dialects';
import { parseBoundedJson } from '@thinkspan/helpers';
import { warnOnce } from '../../guard.js';
import { pullThrough } from './pull-through.js';

export type FetchArguments = Parameters<typeof fetch>;

/** A request's body as JSON: at once if it is in memory, and otherwise when it has been sent. */
export type RequestBody =
  | { json: unknown; later?: undefined }
  | {
      later: Promise<unknown>;
      /** What to send in place of the app's own options. */
      init?: RequestInit;
      /** Called when the response has come. */
      release?: () => void;
    };

const UNSEEN = { json: undefined };

export function readRequestBody(...[input, init]: FetchArguments): RequestBody {
  const body = init?.body;
  if (typeof body === 'string') return parse(body.length, () => body);
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body))
    return parse(body.byteLength, () => new TextDecoder().decode(body));
  if (init && isUnread(body)) return watchStream(body, init);
  const copy = copyOfBody(input, init);
  return copy ? readCopy(copy) : UNSEEN;
}

/** For a Blob or a Request, whose body can be read a second time. */
export function copyOfBody(...[input, init]: FetchArguments): ReadableStream<Uint8Array> | null {
  const body = init?.body ?? null;
  if (body instanceof Blob) return body.stream();
  if (body !== null || typeof input === 'string' || !('clone' in input)) return null;
  // A Request does not say whether its body has a length, and a stream in its place would drop that header.
  return isUnread(input.body) ? input.clone().body : null;
}

function parse(size: number, text: () => string): RequestBody {
  const json = size > MAX_BODY_BYTES ? undefined : parseBoundedJson(text());
  if (json === undefined && size > 2 ** 20)
    warnOnce('large', 'a request was too large to read, so its settings and tool results are not recorded.');
  return { json };
}

/** Any other stream is left for `fetch` to refuse. */
function isUnread(body: unknown): body is ReadableStream<Uint8Array> {
  return body instanceof ReadableStream && !body.locked && !Readable.isDisturbed(body as never);
}

function watchStream(body: ReadableStream<Uint8Array>, init: RequestInit): RequestBody {
  const bytes = new BoundedBytes();
  let watched: ReadableStream | undefined;
  const later = new Promise((resolve) => {
    const ended = () => {
      resolve(bytes.takeJson());
    };
    watched = pullThrough(() => body, {
      received: (chunk) => bytes.push(chunk),
      ended,
      failed: ended,
      cancelled: ended,
    });
  });
  return { later, init: withFields(init, { body: watched }) };
}

export function withFields(init: RequestInit, fields: RequestInit): RequestInit {
  // A spread alone misses inherited fields and a class's getters, which are all that a Request has.
  const get = (copy: object, name: string | symbol): unknown =>
    Reflect.get(Object.hasOwn(copy, name) ? copy : init, name);
  return new Proxy({ ...init, ...fields }, { get });
}

function readCopy(copy: ReadableStream<Uint8Array>): RequestBody {
  const reader = copy.getReader();
  const release = () => void reader.cancel().catch(() => undefined);
  const read = async () => {
    const bytes = new BoundedBytes();
    for (let next = await reader.read(); !next.done; next = await reader.read())
      if (!bytes.push(next.value)) break;
    release();
    return bytes.takeJson();
  };
  return { later: read().catch(() => undefined), release };
}

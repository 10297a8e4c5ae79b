import { parseJson } from '@thinkspan/helpers';
import { BoundedBytes, MAX_BODY_BYTES } from '../../http/bounded-bytes.js';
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
  if (typeof body === 'string') return { json: body.length > MAX_BODY_BYTES ? undefined : parseJson(body) };
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) {
    const bytes = new BoundedBytes();
    bytes.push(
      body instanceof ArrayBuffer
        ? new Uint8Array(body)
        : new Uint8Array(body.buffer, body.byteOffset, body.byteLength),
    );
    return { json: bytes.takeJson() };
  }
  if (body instanceof Blob) return readCopy(body.stream() as ReadableStream<Uint8Array>);
  if (body instanceof ReadableStream)
    return body.locked ? UNSEEN : watchStream(body as ReadableStream<Uint8Array>, init);
  if (body || typeof input === 'string' || !('clone' in input) || input.bodyUsed) return UNSEEN;
  if (!(input.body instanceof ReadableStream) || input.body.locked) return UNSEEN;
  // A Request does not say whether its body has a length, and a stream in its place would drop that header.
  return readCopy(input.clone().body as ReadableStream<Uint8Array>);
}

function watchStream(body: ReadableStream<Uint8Array>, init: RequestInit | undefined): RequestBody {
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
  return { later, init: { ...init, body: watched } };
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

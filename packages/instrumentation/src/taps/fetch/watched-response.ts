import { guard, warnOnce } from '../../guard.js';
import type { HttpCall } from '../../http-call.js';
import { pullThrough } from './pull-through.js';

const originals = new WeakMap<Response, Response>();

/** Returns a response that reads as the original does, and tells `http` what the app has read. */
export function watchResponse(response: Response, http: HttpCall, signal: AbortSignal | undefined): Response {
  const { call } = http;
  if (!http.responded(response.status, response.headers.get('content-type') ?? '')) return response;
  if (response.body === null) {
    http.ended();
    return response;
  }
  if (!(response.body instanceof ReadableStream) || response.body.locked || response.bodyUsed) {
    warnOnce(
      'body',
      "this fetch gives no readable web stream as a response's body, so its turns are marked unknown.",
    );
    call.stopped('not_observed');
    return response;
  }

  const body = pullThrough(
    () => response.body as ReadableStream<Uint8Array>,
    {
      pulled: call.awaitsServer.bind(call),
      received: http.received.bind(http),
      ended: http.ended.bind(http),
      failed(error) {
        http.failed(error, signal?.aborted ?? false);
      },
      cancelled() {
        http.failed(undefined, true);
      },
    },
    'bytes',
  );
  // The class of the original, which for the `undici` package is not the global one.
  const SameClass = response.constructor as typeof Response;
  const copy = withIdentityOf(
    response,
    new SameClass(body, { status: response.status, headers: response.headers }),
  );
  originals.set(copy, response);
  if (signal) stopOnAbort(http, signal, new WeakRef(copy));
  return copy;
}

/** An app that aborts need not read again. Its objects are held weakly, since the call can outlive them. */
function stopOnAbort(http: HttpCall, signal: AbortSignal, copy: WeakRef<Response>): void {
  const onAbort = () => {
    http.failed(undefined, true);
    guard(handBack.bind(undefined, copy.deref()));
  };
  signal.addEventListener('abort', onAbort, { once: true });
  http.call.onStopped = removerOf(new WeakRef(signal), onAbort);
  if (signal.aborted) onAbort();
}

function removerOf(signal: WeakRef<AbortSignal>, listener: () => void): () => void {
  return () => signal.deref()?.removeEventListener('abort', listener);
}

/** An unread response that was aborted fails with an error of its own, which its stream does not carry. */
function handBack(copy: Response | undefined): void {
  const original = copy && originals.get(copy);
  if (!original) return;
  const isTaken = ({ body, bodyUsed }: Response) => bodyUsed || body?.locked;
  for (const name of ['text', 'json', 'arrayBuffer', 'blob', 'bytes', 'formData', 'clone']) {
    const own = Reflect.get(copy, name) as () => unknown;
    const value = () => {
      if (copy.body !== original.body && [copy, original].some(isTaken)) return own.call(copy);
      const result = (Reflect.get(original, name) as () => unknown).call(original);
      // On Node.js 24 even a read that fails uses the body up.
      if (original.bodyUsed)
        for (const state of ['body', 'bodyUsed'] as const)
          Object.defineProperty(copy, state, { get: () => original[state], configurable: true });
      return result;
    };
    Object.defineProperty(copy, name, { value, configurable: true, writable: true });
  }
}

/** A response that is made by hand cannot be given these, and its clones would lose them. */
function withIdentityOf(original: Response, copy: Response): Response {
  const { url, type, redirected, statusText, headers } = original;
  const cloneCopy = copy.clone.bind(copy);
  const clone = () => withIdentityOf(original, cloneCopy());
  for (const [name, value] of Object.entries({ url, type, redirected, statusText, headers, clone }))
    Object.defineProperty(copy, name, { value, configurable: true, writable: name === 'clone' });
  // Frameworks put fields of their own on a response.
  for (const name of Object.keys(original)) Reflect.set(copy, name, Reflect.get(original, name));
  return copy;
}

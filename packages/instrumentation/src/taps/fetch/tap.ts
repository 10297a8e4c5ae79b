import { setImmediate as nextTurn } from 'node:timers/promises';
import { trace } from '@opentelemetry/api';
import { routeOf, type Route } from '@thinkspan/dialects';
import { asObject, asString } from '@thinkspan/helpers';
import { guard } from '../../guard.js';
import { HttpCall } from '../../http/http-call.js';
import { contextManager } from '../../otel-globals.js';
import type { Recorder } from '../../recorder/recorder.js';
import type { Ownership } from '../ownership.js';
import { readRequestBody, type FetchArguments, type RequestBody } from './request-body.js';
import { watchResponse } from './watched-response.js';

type Send = (args: FetchArguments) => Promise<Response>;

/** A request that may be a model's, while it is on its way. */
interface Outgoing {
  route: Route;
  args: FetchArguments;
  /** The call, if the request's body was there to be read at once. */
  http?: HttpCall;
  /** The body is still being read, so that only `started` can give the call. */
  isLate?: boolean;
  /** Gives the call once the response has come. */
  started: () => Promise<HttpCall | undefined> | HttpCall | undefined;
}

/** Records the model calls that go through a `fetch`. Other requests pass untouched. */
export class FetchTap {
  readonly #recorder: Recorder;
  readonly #ownership: Ownership;
  readonly #wrappers = new WeakSet<object>();

  constructor(recorder: Recorder, ownership: Ownership) {
    this.#recorder = recorder;
    this.#ownership = ownership;
  }

  /** A proxy, so that the function keeps its name and whatever a framework has put on it. */
  wrap<Fetch extends object>(original: Fetch): Fetch {
    if (this.#wrappers.has(original)) return original;
    const wrapper = new Proxy(original, {
      apply: (target, self, args: FetchArguments) =>
        this.#fetch(args, (sent) => Reflect.apply(target as typeof fetch, self, sent)),
    });
    this.#wrappers.add(wrapper);
    return wrapper;
  }

  /** Clients in the style of `openai` keep the `fetch` that they found when they were made. Returns whether it is one. */
  instrument(client: object): boolean {
    const { fetch: own, baseURL } = asObject(client);
    return (
      typeof own === 'function' && typeof baseURL === 'string' && Reflect.set(client, 'fetch', this.wrap(own))
    );
  }

  #fetch(args: FetchArguments, send: Send): Promise<Response> {
    const outgoing = this.#recorder.enabled ? guard(() => this.#begin(args)) : undefined;
    if (!outgoing) return send(args);
    const { route, http, started } = outgoing;
    const signal = signalOf(args);
    const sendAsOwn = () => this.#ownership.during(route.dialect, () => send(outgoing.args));
    if (!http && !outgoing.isLate) return sendAsOwn();

    let response: Promise<Response>;
    try {
      // Under the call's own span, so that this is the parent of the HTTP request's span.
      const span = http?.call.ownSpan;
      const manager = contextManager();
      response = span ? manager.with(trace.setSpan(manager.active(), span), sendAsOwn) : sendAsOwn();
    } catch (error) {
      http?.failed(error, false);
      throw error;
    }
    return observe(response, started, signal);
  }

  #begin(args: FetchArguments): Outgoing | undefined {
    const [input, init] = args;
    const { url: address = input, method } = asObject(input);
    const url = URL.parse(String(address));
    const route = url && routeOf((asString(init?.method ?? method) ?? 'GET').toUpperCase(), url.pathname);
    if (!route || this.#ownership.isTaken(route.dialect)) return undefined;

    const body: RequestBody = readRequestBody(...args);
    if (!body.later) {
      const http = HttpCall.start(this.#recorder, { route, url, body: body.json, source: 'fetch' });
      return { route, args, http, started: () => http };
    }
    const request = {
      route,
      url,
      source: 'fetch',
      context: contextManager().active(),
      startTime: Date.now(),
    } as const;
    let made: { http: HttpCall | undefined } | undefined;
    const start = (json?: unknown) =>
      (made ??= { http: guard(() => HttpCall.start(this.#recorder, { ...request, body: json })) }).http;
    const whenSent = body.later.then(start);
    // A server can answer before it has the whole request.
    const started = () =>
      Promise.race([whenSent, nextTurn()])
        .then(() => start())
        .finally(body.release);
    return { route, args: body.init ? [input, body.init] : args, isLate: true, started };
  }
}

async function observe(
  pending: Promise<Response>,
  started: Outgoing['started'],
  signal: AbortSignal | undefined,
): Promise<Response> {
  let response: Response;
  try {
    response = await pending;
  } catch (error) {
    (await started())?.failed(error, signal?.aborted ?? false);
    throw error;
  }
  const http = await started();
  const watched = http && guard(() => watchResponse(response, http, signal));
  if (http && !watched) guard(http.call.stopped.bind(http.call, 'not_observed'));
  return watched ?? response;
}

function signalOf([input, init]: FetchArguments): AbortSignal | undefined {
  const signal = init?.signal ?? asObject(input).signal;
  return signal instanceof AbortSignal ? signal : undefined;
}

import { setImmediate as nextTurn } from 'node:timers/promises';
import { trace, type Context } from '@opentelemetry/api';
import { SEMCONV } from '@thinkspan/core';
import { routeOf, type Asking, type Route } from '@thinkspan/dialects';
import { asObject, asString, attempt } from '@thinkspan/helpers';
import { guard } from '../../guard.js';
import { HttpCall, type HttpRequest } from '../../http-call.js';
import { contextManager } from '../../otel-globals.js';
import type { Recorder } from '../../recorder/recorder.js';
import type { Flight, InFlight } from '../in-flight.js';
import { textOf, transportOf, type Send } from './held-request.js';
import { readRequestBody, type FetchArguments } from './request-body.js';
import { watchResponse } from './watched-response.js';

/** What the arguments of a request that may be a model's say, beside its body. */
interface Head {
  route: Route;
  url: URL;
  headers: unknown;
  signal: AbortSignal | undefined;
}

/** Such a request, while it is on its way. */
interface Outgoing {
  flight: Flight;
  args: FetchArguments;
  signal: AbortSignal | undefined;
  /** The call, if the request's body was there to be read at once. */
  http?: HttpCall | undefined;
  /** Gives the call once the response has come, if the body was still being read. */
  late?: () => Promise<HttpCall | undefined>;
}

/** The `gen_ai.provider.name` of each of Anthropic's clients, by its user agent. */
const ANTHROPIC_CLIENTS: [userAgent: RegExp, provider: string][] = [
  [/^AnthropicBedrock\w*\/JS /, 'aws.bedrock'],
  [/^AnthropicVertex\/JS /, 'gcp.vertex_ai'],
  [/^Anthropic\w*\/JS /, 'anthropic'],
];

/** Records the model calls that go through a `fetch`. Other requests pass untouched. */
export class FetchTap {
  readonly #recorder: Recorder;
  readonly #inFlight: InFlight;
  readonly #wrappers = new WeakSet<object>();
  /** The responses that an inner tap already watches. */
  readonly #watched = new WeakSet<object>();
  /** Where an outer tap was called, which a queue between the taps does not pass on. */
  readonly #origins = new WeakMap<AbortSignal, { body: unknown; context: Context }>();

  constructor(recorder: Recorder, inFlight: InFlight) {
    this.#recorder = recorder;
    this.#inFlight = inFlight;
  }

  /** A proxy, so that the function keeps its name and whatever a framework has put on it. Any but the global one may call another. */
  wrap<Fetch extends object>(original: Fetch, isOuter = true): Fetch {
    if (this.#wrappers.has(original)) return original;
    const wrapper = new Proxy(original, {
      apply: (target, self, args: FetchArguments) => {
        const send = (sent: FetchArguments) => Reflect.apply(target as typeof fetch, self, sent);
        const head = this.#recorder.enabled ? guard(() => headOf(args)) : undefined;
        if (!head) return send(args);
        const record = (via: Send, asking?: Asking) => {
          const outgoing = guard(() => this.#begin(head, args, { layer: target, isOuter, asking }));
          return outgoing ? this.#observe(outgoing, via) : via(args);
        };
        const asks = !head.route.isPoll && this.#recorder.summaries.isOn;
        return asks ? this.#ask(head, args, { layer: target, send, record }) : record(send);
      },
    });
    this.#wrappers.add(wrapper);
    return wrapper;
  }

  /** Anthropic's and OpenAI's clients keep the `fetch` that they found when they were made. Returns whether it is one. */
  instrument(client: object): boolean {
    const { fetch: own, baseURL } = asObject(client);
    return (
      typeof own === 'function' && typeof baseURL === 'string' && Reflect.set(client, 'fetch', this.wrap(own))
    );
  }

  /** The outermost tap asks, and alone records what it changed, so that a refusal and its retry are one turn. */
  async #ask(
    { route, url, headers, signal }: Head,
    args: FetchArguments,
    tap: { layer: object; send: Send; record(via: Send, asking?: Asking): Promise<Response> },
  ): Promise<Response> {
    const { summaries } = this.#recorder;
    // Reading would use up headers that are an iterator.
    const read =
      typeof asObject(headers).next === 'function' ? undefined : attempt(() => new Headers(headers as never));
    const held = read && guard(() => textOf(args, signal));
    const text = held instanceof Promise ? await held : held;
    const outside = summaries.sentFromOutside(text, tap.layer);
    if (outside) return outside.isChanged ? tap.send(args) : tap.record(tap.send);
    const header = (name: string) => read?.get(name);
    const sendAsking = guard(() => summaries.prepare({ dialect: route.dialect, url, header, text }));
    if (!sendAsking) return tap.record(tap.send);
    const asking = { asked: false };
    return tap.record(() => sendAsking(asking, transportOf(args, tap.layer, tap.send)), asking);
  }

  #begin(
    { route, url, headers, signal }: Head,
    args: FetchArguments,
    { layer, isOuter, asking }: { layer: object; isOuter: boolean; asking: Asking | undefined },
  ): Outgoing {
    const [input, init] = args;
    const origin = signal && this.#origins.get(signal);
    const context = origin && origin.body === init?.body ? origin.context : contextManager().active();
    if (signal && isOuter) this.#origins.set(signal, { body: init?.body, context });
    const request = { route, url, context, isOuter, asking, ...senderOf(headers) };
    const start = (body: unknown, startTime?: number) =>
      guard(() => HttpCall.start(this.#recorder, { body, startTime, ...request }));

    const body = readRequestBody(...args);
    const flight = this.#inFlight.sent(route.dialect, layer);
    if (!body.later) return { flight, args, signal, http: start(body.json) };
    const sentAt = Date.now();
    let made: { http: HttpCall | undefined } | undefined;
    const startOnce = (json?: unknown) => (made ??= { http: start(json, sentAt) }).http;
    const whenSent = body.later.then(startOnce);
    // A server can answer before it has the whole request.
    const late = () =>
      Promise.race([whenSent, nextTurn()])
        .then(() => startOnce())
        .finally(body.release);
    return { flight, args: body.init ? [input, body.init] : args, signal, late };
  }

  async #observe(outgoing: Outgoing, send: Send): Promise<Response> {
    const { flight, args, signal, late } = outgoing;
    let { http } = outgoing;
    let response: Response;
    try {
      // Under the call's own span, so that this is the parent of the HTTP request's span.
      const span = http?.call.ownSpan;
      const manager = contextManager();
      response = await (span
        ? manager.with(trace.setSpan(manager.active(), span), () => send(args))
        : send(args));
    } catch (error) {
      if (late) http = await late();
      this.#answered(flight, http, signal);
      http?.failed(error, signal?.aborted ?? false);
      throw error;
    }
    if (late) http = await late();
    if (this.#watched.has(response)) http?.call.discard();
    this.#answered(flight, http, signal);
    if (!http?.call.isReading) return response;
    const watched = guard(watchResponse.bind(undefined, response, http, signal));
    if (watched) this.#watched.add(watched);
    else guard(http.call.stopped.bind(http.call, 'not_observed'));
    return watched ?? response;
  }

  #answered(flight: Flight, http: HttpCall | undefined, signal: AbortSignal | undefined): void {
    if (signal) this.#origins.delete(signal);
    guard(this.#inFlight.answered.bind(this.#inFlight, flight, http?.call.isReading ? http.call : undefined));
  }
}

function headOf([input, init]: FetchArguments): Head | undefined {
  const { url: address = input, method, signal: ownSignal, headers } = asObject(input);
  const url = URL.parse(String(address));
  const route = url && routeOf((asString(init?.method ?? method) ?? 'GET').toUpperCase(), url.pathname);
  if (!route) return undefined;
  const signal = init?.signal ?? ownSignal;
  return {
    route,
    url,
    headers: init?.headers ?? headers,
    signal: signal instanceof AbortSignal ? signal : undefined,
  };
}

/** Headers in any other form may be an iterator, which reading would use up. */
function senderOf(headers: unknown): Pick<HttpRequest, 'source' | 'attributes'> {
  const userAgent = headers instanceof Headers ? headers.get('user-agent') : asObject(headers)['user-agent'];
  const [, provider] = ANTHROPIC_CLIENTS.find(([pattern]) => pattern.test(asString(userAgent) ?? '')) ?? [];
  return provider
    ? { source: 'anthropic-sdk', attributes: { [SEMCONV.PROVIDER]: provider } }
    : { source: 'fetch' };
}

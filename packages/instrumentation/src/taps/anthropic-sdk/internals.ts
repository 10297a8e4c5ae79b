// Every private name of @anthropic-ai/sdk that Thinkspan relies on is in this file. Each is checked
// before use, and the call goes on unobserved or with a span of Thinkspan's own if one is gone.

import type { Context, Span, SpanOptions, Tracer, TracerProvider } from '@opentelemetry/api';
import { asObject, asString, isObject } from '@thinkspan/helpers';
import { guard } from '../../guard.js';
import type { ChatCall } from '../../recorder/chat-call.js';
import { watchIterator } from '../watch-iterator.js';

export interface Client {
  baseURL: string;
  openTelemetry?: { tracerProvider?: TracerProvider };
  _tracer?: Pick<Tracer, 'startSpan'>;
  _genAIProviderName?: string;
}

interface ResponseProps {
  controller: AbortController;
  retry?: () => Promise<ResponseProps>;
}

interface ApiPromise {
  responsePromise: Promise<ResponseProps>;
  parseResponse: (client: Client, props: ResponseProps) => unknown;
  _thenUnwrap: (this: ApiPromise, transform: unknown) => ApiPromise;
  asResponse: (this: ApiPromise) => Promise<unknown>;
}

interface EventStream {
  iterator: () => AsyncIterator<unknown>;
}

export function clientOf(resource: object): Client {
  return (resource as { _client: Client })._client;
}

export function providerName(client: Client): string {
  if (client._genAIProviderName) return client._genAIProviderName;
  if ('awsRegion' in client) return 'aws.bedrock';
  return 'projectId' in client ? 'gcp.vertex_ai' : 'anthropic';
}

/** The span that a helper such as `.stream()` started before it called `create`. */
export function helperSpan(options: unknown): Span | undefined {
  return asObject(asObject(options).__span).span as Span | undefined;
}

/** Calls `onResource` for each API resource that a client builds, until it returns true. */
export function watchNewResources(basePrototype: object, onResource: (resource: object) => boolean): void {
  Object.defineProperty(basePrototype, '_client', {
    configurable: true,
    set(this: object, value: unknown) {
      Object.defineProperty(this, '_client', { value, configurable: true, enumerable: true, writable: true });
      if (guard(() => onResource(this))) Reflect.deleteProperty(basePrototype, '_client');
    },
  });
}

export type StartSpan = (name: string, options?: SpanOptions, parent?: Context) => Span;
const intercepted = new WeakSet<object>();

/** Routes the spans that a client makes through `intercept`. Returns whether it makes any. */
export function interceptSpans(client: Client, intercept: (start: StartSpan) => StartSpan): boolean {
  const tracer = client._tracer;
  if (typeof tracer?.startSpan !== 'function') return false;
  if (!intercepted.has(tracer)) {
    client._tracer = { startSpan: intercept(tracer.startSpan.bind(tracer)) };
    intercepted.add(client._tracer);
  }
  return true;
}

/** The calls whose body has not been claimed yet. Every promise for one request shares its props. */
const unread = new WeakMap<ResponseProps, ChatCall>();
const watched = new WeakSet<object>();

/**
 * Reports a call to `call` without reading its body ahead of the app, and without handling its
 * rejection for the app. Returns false when `promise` is not of the shape that the SDK returns.
 */
export function watchCall(promise: unknown, client: Client, call: ChatCall): boolean {
  if (!isApiPromise(promise)) return false;
  promise.responsePromise = promise.responsePromise.then(
    (props) => {
      guard(() => {
        unread.set(props, call);
        call.awaitsApp();
      });
      return props;
    },
    (error: unknown) => rethrow(error, client, call),
  );
  watchParsing(promise);
  watchDerivedPromises(Object.getPrototypeOf(promise) as ApiPromise);
  return true;
}

function isApiPromise(value: unknown): value is ApiPromise {
  return (
    isObject(value) &&
    isObject(value.responsePromise) &&
    [value.parseResponse, value._thenUnwrap, value.asResponse].every((method) => typeof method === 'function')
  );
}

/** Message threads build a promise of their own on a call's props, so the class is watched too. */
function watchDerivedPromises(prototype: ApiPromise): void {
  if (watched.has(prototype)) return;
  watched.add(prototype);
  const { _thenUnwrap: thenUnwrap, asResponse } = prototype;
  prototype._thenUnwrap = function (transform) {
    watchParsing(this);
    return thenUnwrap.call(this, transform);
  };
  prototype.asResponse = function () {
    this.responsePromise.then(
      (props) => guard(() => unread.get(props)?.stopped('not_observed')),
      // The promise that the app gets below carries the rejection.
      () => undefined,
    );
    return asResponse.call(this);
  };
}

/** A promise may be watched twice, since only the first to parse claims the call. */
function watchParsing(promise: ApiPromise): void {
  const parse = promise.parseResponse;
  promise.parseResponse = (client, props) => {
    const call = unread.get(props);
    if (!call) return parse.call(promise, client, props);
    unread.delete(props);
    call.awaitsServer();
    return Promise.resolve(parse.call(promise, client, props)).then(
      (body) => {
        guard(() => {
          if (isEventStream(body)) watchStream(body, props.controller.signal, client, call);
          else call.body(body);
        });
        return body;
      },
      (error: unknown) => {
        const { retry } = props;
        if (!retry || !isSdkError(error, client, 'APIConnectionError')) rethrow(error, client, call);
        // The SDK sends the request again when the connection drops during the body.
        unread.set(props, call);
        props.retry = () => retry().catch((failure: unknown) => rethrow(failure, client, call));
        throw error;
      },
    );
  };
}

function isEventStream(body: unknown): body is EventStream {
  return typeof asObject(body).iterator === 'function';
}

/** Wraps the source of the stream's events, which `tee()` and every helper read from. */
function watchStream(stream: EventStream, signal: AbortSignal, client: Client, call: ChatCall): void {
  const { iterator } = stream;
  call.awaitsApp();
  const watch = watchIterator(call, { signal, onError: (error) => rethrow(error, client, call) });
  stream.iterator = () => {
    // Only the first iterator gets events. A second one throws.
    stream.iterator = iterator;
    return watch(iterator.call(stream));
  };
}

function rethrow(error: unknown, client: Client, call: ChatCall): never {
  guard(() => {
    const aborted = isSdkError(error, client, 'APIUserAbortError') || asObject(error).name === 'AbortError';
    call.stopped(aborted ? 'interrupted' : 'request_failed', errorType(error));
  });
  throw error;
}

/** Each copy of the SDK has error classes of its own, which its client class carries. */
function isSdkError(error: unknown, client: Client, name: string): boolean {
  const errorClass: unknown = Reflect.get(client.constructor, name);
  return typeof errorClass === 'function' && error instanceof errorClass;
}

/** An error's message can quote the request, so only its type is recorded. */
export function errorType(error: unknown): string | undefined {
  const { error: body, status } = asObject(error);
  const apiType = asString(asObject(asObject(body).error).type);
  if (apiType !== undefined) return apiType;
  if (typeof status === 'number') return String(status);
  return error instanceof Error ? error.constructor.name : undefined;
}

import { trace } from '@opentelemetry/api';
import { SEMCONV } from '@thinkspan/core';
import { routeOf, unreadFormatAt, type Dialect } from '@thinkspan/dialects';
import { asObject, asString, isObject, parseBoundedJson, type JsonObject } from '@thinkspan/helpers';
import { guard, warnOnce } from '../guard.js';
import { unwrapAwsEvent } from '../http/aws-events.js';
import { contextManager } from '../otel-globals.js';
import type { ChatCall } from '../recorder/chat-call.js';
import type { Recorder } from '../recorder/recorder.js';
import type { Ownership } from './ownership.js';
import { watchIterator } from './watch-iterator.js';

type Handler = (args: { input: JsonObject }) => Promise<{ output: JsonObject }>;
type Middleware = (next: Handler, context: { commandName?: string }) => Handler;
interface MiddlewareStack {
  add(middleware: Middleware, options: object): void;
}

/** The end of the path that each command posts to, which is what picks its dialect. */
const ACTIONS = new Map<unknown, string>([
  ['ConverseCommand', 'converse'],
  ['ConverseStreamCommand', 'converse-stream'],
  ['InvokeModelCommand', 'invoke'],
  ['InvokeModelWithResponseStreamCommand', 'invoke-with-response-stream'],
]);

/** Records the calls of an AWS `BedrockRuntimeClient`, which speaks HTTP/2 and so never reaches `fetch`. */
export class AwsSdkTap {
  readonly #recorder: Recorder;
  readonly #ownership: Ownership;

  constructor(recorder: Recorder, ownership: Ownership) {
    this.#recorder = recorder;
    this.#ownership = ownership;
  }

  /** Returns whether `client` is such a client. */
  instrument(client: object): boolean {
    const { middlewareStack, config } = asObject(client);
    if (!isObject(middlewareStack) || asObject(config).serviceId !== 'Bedrock Runtime') return false;
    // The first step is outside the SDK's retries, so that one command is one span.
    (middlewareStack as unknown as MiddlewareStack).add(this.#middleware, {
      step: 'initialize',
      name: 'thinkspan',
      override: true,
    });
    return true;
  }

  readonly #middleware: Middleware =
    (next, { commandName }) =>
    async (args) => {
      const started = this.#recorder.enabled ? guard(() => this.#start(commandName, args.input)) : undefined;
      if (!started) return next(args);
      const { call, dialect } = started;
      const send = () => this.#ownership.during(dialect, () => next(args));
      const manager = contextManager();
      const sending = call.ownSpan
        ? manager.with(trace.setSpan(manager.active(), call.ownSpan), send)
        : send();
      const result = await sending.catch((error: unknown) => rethrow(error, call));
      guard(watchOutput.bind(undefined, result.output, call));
      return result;
    };

  #start(
    commandName: string | undefined,
    input: JsonObject,
  ): { call: ChatCall; dialect: Dialect } | undefined {
    const action = ACTIONS.get(commandName);
    if (!action) return undefined;
    const path = `/model/${encodeURIComponent(asString(input.modelId) ?? '')}/${action}`;
    const body = input.body === undefined ? input : asObject(toJson(input.body));
    const dialect = routeOf('POST', path)?.dialect;
    if (!dialect?.isRequest(body, path)) {
      const unread = unreadFormatAt('POST', path);
      if (unread) warnOnce(unread, `calls that use ${unread} are not recorded.`);
      return undefined;
    }
    const request = this.#recorder.prepare(dialect, dialect.readRequest(body, path));
    const options = { source: 'aws-sdk', attributes: { [SEMCONV.PROVIDER]: 'aws.bedrock' } } as const;
    return request && { call: this.#recorder.start(request, options), dialect };
  }
}

function watchOutput(output: JsonObject, call: ChatCall): void {
  const payload = output.stream ?? output.body;
  if (!isAsyncIterable(payload)) {
    call.body(payload === undefined ? output : toJson(payload));
    return;
  }
  call.awaitsApp();
  const iterate = payload[Symbol.asyncIterator].bind(payload);
  const watch = watchIterator(call, { onError: (error) => rethrow(error, call), toEvent: unwrapAwsEvent });
  Object.defineProperty(payload, Symbol.asyncIterator, {
    value: () => watch(iterate()),
    configurable: true,
    writable: true,
  });
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return isObject(value) && Symbol.asyncIterator in value;
}

function toJson(body: unknown): unknown {
  return parseBoundedJson(
    body instanceof Uint8Array ? new TextDecoder().decode(body) : (asString(body) ?? ''),
  );
}

function rethrow(error: unknown, call: ChatCall): never {
  guard(() => {
    const name = asString(asObject(error).name);
    call.stopped(name === 'AbortError' ? 'interrupted' : 'request_failed', name);
  });
  throw error;
}

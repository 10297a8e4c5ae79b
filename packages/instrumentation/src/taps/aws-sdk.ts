import { SEMCONV } from '@thinkspan/core';
import { routeOf, unreadFormatAt, unwrapAwsEvent, type Asking, type Dialect } from '@thinkspan/dialects';
import { asObject, asString, isObject, parseBoundedJson, type JsonObject } from '@thinkspan/helpers';
import { guard, warnOnce } from '../guard.js';
import type { ChatCall } from '../recorder/chat-call.js';
import type { Recorder } from '../recorder/recorder.js';
import { askingStep, type Handler } from './aws-summaries.js';
import type { InFlight } from './in-flight.js';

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
  readonly #inFlight: InFlight;
  /** A client has been instrumented. */
  isInUse = false;

  constructor(recorder: Recorder, inFlight: InFlight) {
    this.#recorder = recorder;
    this.#inFlight = inFlight;
  }

  /** Returns whether `client` is such a client. */
  instrument(client: object): boolean {
    const { middlewareStack, config } = asObject(client);
    if (!isObject(middlewareStack) || asObject(config).serviceId !== 'Bedrock Runtime') return false;
    const stack = middlewareStack as unknown as MiddlewareStack;
    // The first step is outside the SDK's retries, so that one command is one span.
    stack.add(this.#middleware, { step: 'initialize', name: 'thinkspan', override: true });
    const ask: Middleware = (next) => askingStep(this.#recorder.summaries, next);
    stack.add(ask, { step: 'build', priority: 'low', name: 'thinkspanSummaries', override: true });
    return (this.isInUse = true);
  }

  readonly #middleware: Middleware =
    (next, { commandName }) =>
    async (args) => {
      const asking = { asked: false };
      const started = this.#recorder.enabled
        ? guard(() => this.#start(commandName, args.input, asking))
        : undefined;
      if (!started) return next(args);
      const { call, dialect } = started;
      const flight = this.#inFlight.sent(dialect, this);
      const result = await next({ ...args, asking })
        .finally(() => guard(this.#inFlight.answered.bind(this.#inFlight, flight, call)))
        .catch((error: unknown) => rethrow(error, call));
      guard(watchOutput.bind(undefined, result.output, call));
      return result;
    };

  #start(
    commandName: string | undefined,
    input: JsonObject,
    asking: Asking,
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
    const call = this.#recorder.start(dialect, dialect.readRequest(body, path), {
      source: 'aws-sdk',
      isOuter: true,
      asking,
      attributes: { [SEMCONV.PROVIDER]: 'aws.bedrock' },
    });
    return call && { call, dialect };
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
  Object.defineProperty(payload, Symbol.asyncIterator, {
    value: () => watchEvents(iterate(), call),
    configurable: true,
    writable: true,
  });
}

/** Adds one promise step to an event: an `async` generator here costs several. */
function watchEvents(source: AsyncIterator<unknown>, call: ChatCall): AsyncIterableIterator<unknown> {
  const interrupt = () => guard(call.stopped.bind(call, 'interrupted'));
  const onResult = (result: IteratorResult<unknown>) => {
    guard(() => {
      call.awaitsApp();
      if (result.done) call.streamEnded();
      else call.event(unwrapAwsEvent(result.value));
    });
    return result;
  };
  return {
    next() {
      call.awaitsServer();
      return source.next().then(onResult, (error: unknown) => rethrow(error, call));
    },
    return(value: unknown) {
      interrupt();
      return source.return?.(value) ?? Promise.resolve({ done: true, value });
    },
    async throw(error: unknown) {
      interrupt();
      if (!source.throw) throw error;
      return source.throw(error);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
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

import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { routeOf, unreadFormatAt, type Route } from '@thinkspan/dialects';
import { BoundedBytes, guard, HttpCall, warnOnce } from '@thinkspan/instrumentation/for-taps';
import type { Recording } from './recording.js';
import { watchBody } from './watch-body.js';

/** Tells the recorder of one request that may be a model's, and of its response. */
export class Exchange {
  /** The request's body, to be sent on. */
  readonly requestBody: Readable;
  #start: ((body: unknown) => HttpCall | undefined) | undefined;
  #http: HttpCall | undefined;

  private constructor(recording: Recording, request: IncomingMessage, route: Route, url: URL) {
    const known = { ...recording.senderOf(request), route, url, startTime: Date.now() };
    this.#start = (body) => HttpCall.start(recording.recorder, { ...known, body, source: 'proxy' });
    const bytes = new BoundedBytes();
    this.requestBody = watchBody(request, {
      received: (chunk) => bytes.push(chunk),
      ended: () => guard(() => this.#call(bytes.takeJson())),
      undecodable: () => bytes.take(),
    });
  }

  /** `url` is where the request goes. Returns `undefined` if no dialect has its path. */
  static watch(recording: Recording, request: IncomingMessage, url: URL): Exchange | undefined {
    const method = request.method ?? '';
    const route = routeOf(method, url.pathname);
    if (route) return new Exchange(recording, request, route, url);
    const unread = unreadFormatAt(method, url.pathname);
    if (unread) warnOnce(unread, `calls that use ${unread} pass through, and are not recorded.`);
    return undefined;
  }

  /** Returns the response's body, to be sent on. */
  responded(response: IncomingMessage): Readable {
    const http = this.#call();
    if (!http?.responded(response.statusCode ?? 0, response.headers['content-type'] ?? '')) return response;
    // A call needs no deadline here: it ends when either connection does.
    http.call.awaitsServer();
    response.on('error', (error) => {
      http.failed(error, false);
    });
    return watchBody(response, {
      received(chunk) {
        http.received(chunk);
        http.call.awaitsServer();
        return http.call.isReading;
      },
      ended: http.ended.bind(http),
      undecodable: () => {
        guard(http.call.unreadable.bind(http.call));
      },
    });
  }

  /** It has no effect on a turn that was seen whole. */
  failed(error: unknown, byClient: boolean): void {
    this.#call()?.failed(error, byClient);
  }

  /** The call starts when the request has been sent, or without its body if the server answers first. */
  #call(body?: unknown): HttpCall | undefined {
    const start = this.#start;
    this.#start = undefined;
    return (this.#http ??= guard(() => start?.(body)));
  }
}

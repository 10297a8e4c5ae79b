import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import {
  bodyText,
  BoundedBytes,
  routeOf,
  type HeldRequest,
  type Route,
  type SummarySwitch,
} from '@thinkspan/dialects';
import { isObject } from '@thinkspan/helpers';
import { guard, HttpCall, warnOnce } from '@thinkspan/instrumentation/for-taps';
import { holdBody } from './held-body.js';
import type { Recording } from './recording.js';
import { warnUnrecorded } from './unrecorded.js';
import { watchBody } from './watch-body.js';

function warnUnread(): void {
  warnOnce(
    'request',
    "a request is over 32 MiB or cannot be read, so its settings and its tools' results are not recorded.",
  );
}

/** Sends the request on, with this body. */
type Forward = (body: Readable) => Promise<IncomingMessage>;

/** Sends on one request that may be a model's, and tells the recorder of it and of its response. */
export class Exchange {
  /** The request's body, to be sent on. */
  requestBody: Readable;
  readonly #request: IncomingMessage;
  /** Set if the request may be changed to ask for a summary. */
  readonly #askable: { summaries: SummarySwitch; head: Omit<HeldRequest, 'text'> } | undefined;
  readonly #asking = { asked: false };
  #start: ((body: unknown) => HttpCall | undefined) | undefined;
  #http: HttpCall | undefined;

  private constructor(recording: Recording, request: IncomingMessage, route: Route, url: URL) {
    this.#request = request;
    const { summaries } = recording.recorder;
    const header = (name: string) => request.headers[name]?.toString();
    if (!route.isPoll && summaries.isOn)
      this.#askable = { summaries, head: { dialect: route.dialect, url, header, isToModel: true } };
    const known = { ...recording.senderOf(request), route, url, startTime: Date.now(), asking: this.#asking };
    this.#start = (body) => {
      const http = HttpCall.start(recording.recorder, { ...known, body, source: 'proxy' });
      if (!http) warnUnrecorded(request.method ?? '', url.pathname);
      // The upstream is a model's API, so the path is enough. Otherwise a call that fails would leave no span.
      else if (!route.isPoll && !isObject(body)) http.call.confirm();
      return http;
    };
    const bytes = new BoundedBytes();
    this.requestBody = watchBody(request, {
      received(chunk) {
        const fits = bytes.push(chunk);
        if (!fits) warnUnread();
        return fits;
      },
      ended: () => {
        const body = guard(() => bytes.takeJson());
        if (body === undefined && !route.isPoll) warnUnread();
        this.#call(body);
      },
      undecodable: () => {
        bytes.take();
        warnUnread();
      },
    });
  }

  /** `url` is where the request goes. Returns `undefined` if no dialect has its path. */
  static watch(recording: Recording, request: IncomingMessage, url: URL): Exchange | undefined {
    const method = request.method ?? '';
    const route = routeOf(method, url.pathname);
    if (route) return new Exchange(recording, request, route, url);
    warnUnrecorded(method, url.pathname);
    return undefined;
  }

  /** Gives the response that the client is to get. */
  send(forward: Forward): Promise<IncomingMessage> {
    return this.#askable
      ? this.#sendAsking(this.#askable.summaries, this.#askable.head, forward)
      : forward(this.requestBody);
  }

  async #sendAsking(
    summaries: SummarySwitch,
    head: Omit<HeldRequest, 'text'>,
    forward: Forward,
  ): Promise<IncomingMessage> {
    const held = await holdBody(this.requestBody);
    const sendAsking = guard(() => summaries.prepare({ ...head, text: bodyText(held) }));
    if (held instanceof Readable) return forward((this.requestBody = held));
    const send = (bytes: Buffer) => {
      const { headers, socket } = this.#request;
      if (socket.destroyed) throw new Error('The client left.');
      headers['content-length'] &&= String(bytes.length);
      return forward(Readable.from([bytes]));
    };
    if (!sendAsking) return send(held);
    return sendAsking(this.#asking, {
      send: (text) => send(Buffer.from(text)),
      statusOf: (response) => response.statusCode,
      discard: (response) => response.resume(),
    });
  }

  /** Returns the response's body, to be sent on. */
  responded(response: IncomingMessage): Readable {
    const http = this.#call();
    if (http && response.headers.location && String(response.statusCode).startsWith('3'))
      warnOnce(
        'redirect',
        'the upstream redirected a call. If the client follows it to another host, that call is not recorded. Check --upstream.',
      );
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

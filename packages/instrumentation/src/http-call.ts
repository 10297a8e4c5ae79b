import { definedAttributes, SEMCONV } from '@thinkspan/core';
import {
  framingFor,
  isSurelyForModel,
  namesDeployment,
  providerAt,
  type Framing,
  type Route,
} from '@thinkspan/dialects';
import { asName, asObject, isObject } from '@thinkspan/helpers';
import { leaveRunNote, noteOfCallTo } from '@thinkspan/helpers/run-notes';
import { guard } from './guard.js';
import type { CallOptions } from './recorder/call-request.js';
import type { ChatCall } from './recorder/chat-call.js';
import type { Recorder } from './recorder/recorder.js';

export interface HttpRequest extends CallOptions {
  route: Route;
  url: URL;
  /** The parsed body, or `undefined` when it was not seen. */
  body: unknown;
}

/** A model call as bytes, whatever carries them. It keeps no query and no header, since keys travel there. */
export class HttpCall {
  readonly call: ChatCall;
  readonly #expectsLines: boolean;
  /** Set while only the response's type can show that a request of the right shape is not a model's. */
  readonly #isLookalike: ((contentType: string) => boolean) | undefined;
  #framing: Framing | undefined;

  private constructor(call: ChatCall, expectsLines: boolean, isLookalike?: (contentType: string) => boolean) {
    this.#isLookalike = isLookalike;
    this.call = call;
    this.#expectsLines = expectsLines;
  }

  /** Returns `undefined` for a request that is not a model's, or when there is nowhere to record. */
  static start(recorder: Recorder, request: HttpRequest): HttpCall | undefined {
    const { route, url, body, attributes, ...options } = request;
    const { dialect, isPoll } = route;
    const fields = asObject(body);
    const hasShape = !isPoll && dialect.isRequest(fields, url.pathname);
    // A body with nothing particular in it leaves the decision to the response.
    if (!hasShape && Object.keys(fields).some((name) => name !== 'model' && name !== 'stream'))
      return undefined;
    const facts = dialect.readRequest(fields, url.pathname);
    if (!isObject(body)) facts.reasoning = undefined;
    facts.isDeployment = namesDeployment(url);
    // Only `fetch` also carries the app's calls to other APIs.
    const confirmed = hasShape && (options.source !== 'fetch' || isSurelyForModel(dialect, url, facts));
    const isLookalike = confirmed ? dialect.isLookalike?.bind(dialect) : undefined;
    const { host, hostname, port, protocol } = url;
    const call = recorder.start(dialect, facts, {
      attributes: definedAttributes(attributes, {
        [SEMCONV.PROVIDER]: providerAt(hostname) ?? attributes?.[SEMCONV.PROVIDER] ?? dialect.provider,
      }),
      server: { host, hostname, port, protocol },
      unconfirmed: !confirmed || isLookalike !== undefined,
      isPoll,
      resumes: isPoll ? dialect.resumedBy?.(url) : undefined,
      ...options,
    });
    if (call && hostname === '127.0.0.1') leaveRunNote(noteOfCallTo(port));
    return call && new HttpCall(call, Boolean(dialect.streamsLines && facts.stream), isLookalike);
  }

  /** Returns whether the body is worth watching. */
  responded(status: number, contentType: string): boolean {
    const failed = status < 200 || status > 299;
    if (this.#isLookalike && (failed || !this.#isLookalike(contentType))) this.call.confirm();
    if (failed) {
      this.call.stopped('request_failed', String(status));
      return false;
    }
    this.#framing = framingFor(contentType, this.#expectsLines, this.call);
    this.call.awaitsApp();
    return true;
  }

  received(chunk: Uint8Array): void {
    this.#frame((framing) => {
      this.call.awaitsApp();
      framing.push(chunk);
    });
  }

  ended(): void {
    this.#frame((framing) => {
      framing.end();
    });
  }

  /** An error's message can quote the request, so only its type is recorded. */
  failed(error: unknown, aborted: boolean): void {
    guard(() => {
      if (this.#isLookalike && !this.#framing) this.call.confirm();
      const { name, code, cause } = asObject(error);
      const type = [asObject(cause).code, code, name].map(asName).find(Boolean);
      this.call.stopped(aborted ? 'interrupted' : 'request_failed', type);
    });
  }

  #frame(step: (framing: Framing) => void): void {
    const framing = this.#framing;
    if (!framing || !this.call.isReading) return;
    const worked = guard(() => {
      step(framing);
      return true;
    });
    if (!worked) guard(this.call.unreadable.bind(this.call));
  }
}

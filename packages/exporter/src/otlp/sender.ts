import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import type { Environment } from '@thinkspan/core';
import { messageOf } from '@thinkspan/helpers';
import { errorCode } from '@thinkspan/helpers/files';
import type { Destination } from './destination.js';
import { Poster, type HttpReply } from './poster.js';
import { judgeReply, SERIALIZERS, type SendResult } from './reply.js';
import { readTransport } from './settings.js';

/** gRPC's default limit, which holds wherever a backend forwards the request. */
const MAX_REQUEST_BYTES = 4 * 1024 * 1024;

interface SenderOptions {
  /** It never keeps the process from exiting. */
  background?: boolean;
  /** The variables that say how to send, if not this process's. */
  env?: Environment;
}

/** Makes single attempts to send spans. The caller holds them durably, and so decides when to retry. */
export class Sender {
  readonly destination: Destination;
  readonly #poster: Poster;

  constructor(destination: Destination, { background = false, env = process.env }: SenderOptions = {}) {
    this.destination = destination;
    this.#poster = new Poster(destination, readTransport(env), background);
  }

  async send(spans: ReadableSpan[]): Promise<SendResult> {
    const body = SERIALIZERS[this.destination.protocol].serializeRequest(spans) ?? new Uint8Array();
    if (body.length > MAX_REQUEST_BYTES && spans.length > 1) return this.#sendInHalves(spans);
    let reply: HttpReply;
    try {
      reply = await this.#poster.post(body);
    } catch (error) {
      // A failed connection to a name with several addresses has a code but no message.
      return { retry: { reason: messageOf(error) || (errorCode(error) ?? 'no answer') } };
    }
    if (reply.status === 413 && spans.length > 1) return this.#sendInHalves(spans);
    return judgeReply(reply, spans, this.destination);
  }

  /** Says why the backend takes no spans, if so. An empty request stores nothing, but tests the address and the credentials. */
  async probe(): Promise<string | undefined> {
    const result = await this.send([]);
    return result.retry ? result.retry.reason : result.refusals[0]?.reason;
  }

  async #sendInHalves(spans: ReadableSpan[]): Promise<SendResult> {
    const middle = Math.ceil(spans.length / 2);
    const first = await this.send(spans.slice(0, middle));
    if (first.retry) return first;
    const second = await this.send(spans.slice(middle));
    return second.retry ? second : { refusals: [...first.refusals, ...second.refusals] };
  }
}

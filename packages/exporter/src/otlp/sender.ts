import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import type { Environment } from '@thinkspan/core';
import { messageOf } from '@thinkspan/helpers';
import { errorCode } from '@thinkspan/helpers/files';
import { OtlpDecoder } from './decode.js';
import type { Destination } from './destination.js';
import { Poster, type HttpReply } from './poster.js';
import { judgeReply, SERIALIZERS, type SendResult } from './reply.js';
import { readTransport } from './settings.js';
import { spliceLines } from './splice.js';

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

  send(spans: ReadableSpan[]): Promise<SendResult<ReadableSpan>> {
    return this.#send(spans, (some) => this.#encode(some));
  }

  /** Says why the backend takes no spans, if so. An empty request stores nothing, but tests the address and the credentials. */
  async probe(): Promise<string | undefined> {
    const result = await this.send([]);
    return result.retry ? result.retry.reason : result.refusals[0]?.reason;
  }

  /** Sends lines of the journal, each of which is an OTLP/JSON request with one span. */
  async sendLines(lines: Buffer[]): Promise<SendResult<Buffer>> {
    if (this.destination.protocol === 'http/json') return this.#send(lines, spliceLines);
    const decoder = new OtlpDecoder();
    const spans = new Map(lines.map((line) => [line, decoder.decode(line.toString())]));
    const sound = lines.filter((line) => spans.get(line));
    const damaged = lines.filter((line) => !spans.get(line));
    const encode = (some: Buffer[]) => this.#encode(some.flatMap((line) => spans.get(line) ?? []));
    const result = sound.length > 0 ? await this.#send(sound, encode) : { refusals: [] };
    if (result.retry || damaged.length === 0) return result;
    const unsendable = { items: damaged, count: damaged.length, reason: 'not valid OTLP' };
    return { refusals: [...result.refusals, unsendable] };
  }

  #encode(spans: ReadableSpan[]): Uint8Array {
    return SERIALIZERS[this.destination.protocol].serializeRequest(spans) ?? new Uint8Array();
  }

  async #send<Item>(items: Item[], encode: (items: Item[]) => Uint8Array): Promise<SendResult<Item>> {
    const body = encode(items);
    if (body.length > MAX_REQUEST_BYTES && items.length > 1) return this.#sendInHalves(items, encode);
    let reply: HttpReply;
    try {
      reply = await this.#poster.post(body);
    } catch (error) {
      // A failed connection to a name with several addresses has a code but no message.
      return { retry: { reason: messageOf(error) || (errorCode(error) ?? 'no answer') } };
    }
    if (reply.status === 413 && items.length > 1) return this.#sendInHalves(items, encode);
    return judgeReply(reply, items, this.destination);
  }

  async #sendInHalves<Item>(items: Item[], encode: (items: Item[]) => Uint8Array): Promise<SendResult<Item>> {
    const middle = Math.ceil(items.length / 2);
    const first = await this.#send(items.slice(0, middle), encode);
    if (first.retry) return first;
    const second = await this.#send(items.slice(middle), encode);
    return second.retry ? second : { refusals: [...first.refusals, ...second.refusals] };
  }
}

import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import type { Environment } from '@thinkspan/core';
import { asObject, asString, attempt, counted, messageOf, parseJson } from '@thinkspan/helpers';
import { errorCode } from '@thinkspan/helpers/files';
import { OtlpDecoder } from './decode.js';
import { secretsOf, type Destination } from './destination.js';
import { Poster, type HttpReply } from './poster.js';
import type { Retry } from './retry.js';
import { readTransport } from './settings.js';
import { spliceLines } from './splice.js';

/** gRPC's default limit, which holds wherever a backend forwards the request. */
const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
const MAX_REASON_CHARS = 300;
const BUSY = new Set([429, 502, 503, 504]);
const SERIALIZERS = { 'http/json': JsonTraceSerializer, 'http/protobuf': ProtobufTraceSerializer };

/** Spans that the backend will not take, however often they are sent. */
export interface Refusal<Item> {
  items: Item[];
  /** Fewer than `items` after a partial success, which does not say which ones were rejected. */
  count: number;
  reason: string;
}

/** `skipped` counts the items that the backend was known to have. */
export type SendResult<Item> =
  { retry: Retry } | { retry?: undefined; refusals: Refusal<Item>[]; skipped?: number };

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
    const { status, retryAfter } = reply;
    if (status >= 200 && status <= 299) return this.#readSuccess(items, reply.body);
    if (status === 413 && items.length > 1) return this.#sendInHalves(items, encode);
    const reason = this.#reasonOf(reply);
    // Only these say that the spans themselves are at fault. A wrong token or path can be put right.
    if (status === 400 || status === 413) return { refusals: [{ items, count: items.length, reason }] };
    return { retry: { reason, afterMs: toMilliseconds(retryAfter), busy: BUSY.has(status) } };
  }

  async #sendInHalves<Item>(items: Item[], encode: (items: Item[]) => Uint8Array): Promise<SendResult<Item>> {
    const middle = Math.ceil(items.length / 2);
    const first = await this.#send(items.slice(0, middle), encode);
    if (first.retry) return first;
    const second = await this.#send(items.slice(middle), encode);
    return second.retry ? second : { refusals: [...first.refusals, ...second.refusals] };
  }

  #readSuccess<Item>(items: Item[], body: Buffer): SendResult<Item> {
    // Jaeger's UI port, for one, answers any request with its page and status 200.
    if (isPage(body))
      return { retry: { reason: 'it answered with a web page, so it is not an OTLP endpoint' } };
    // Some backends answer in JSON whatever they were sent. No answer in protobuf begins with a brace.
    const protocol = body.toString('latin1', 0, 1) === '{' ? 'http/json' : this.destination.protocol;
    // If this cannot be read, the status has already said that the spans were taken.
    const partial = attempt(() => SERIALIZERS[protocol].deserializeResponse(body).partialSuccess);
    // OTLP/JSON writes a 64-bit integer as a string, whatever the library's type says.
    const count = Math.min(Number(asObject(partial).rejectedSpans ?? 0), items.length);
    if (!(count > 0)) return { refusals: [] };
    const why = this.#safeToShow(partial?.errorMessage ?? '') || 'no reason given';
    return {
      refusals: [
        { items, count, reason: `${counted(count, 'span')} of ${String(items.length)} rejected: ${why}` },
      ],
    };
  }

  #reasonOf({ status, statusText, contentType, body }: HttpReply): string {
    const text = isPage(body) ? '' : body.toString();
    const message = contentType.includes('protobuf')
      ? statusMessage(body)
      : asObject(parseJson(text)).message;
    const own = this.#safeToShow(asString(message) ?? text);
    const other = this.destination.protocol === 'http/json' ? 'http/protobuf' : 'http/json';
    const advice = status === 415 ? `; set OTEL_EXPORTER_OTLP_PROTOCOL to ${other}` : '';
    return `HTTP ${String(status)} ${statusText}${own && `: ${own}`}${advice}`;
  }

  /** A backend can repeat the token that it was sent. */
  #safeToShow(text: string): string {
    const hidden = secretsOf(this.destination).reduce((sofar, secret) => sofar.replaceAll(secret, '…'), text);
    return hidden
      .replace(/[\p{Cc}\s\ufffd]+/gu, ' ')
      .trim()
      .slice(0, MAX_REASON_CHARS);
  }
}

/** An error's `Status` has a partial success's fields, a number and a text, so the library can read it as one. */
function statusMessage(status: Buffer): string | undefined {
  // Field 1, with a length of three varint bytes, which covers the longest answer that is read.
  const { length } = status;
  const head = Buffer.of(0x0a, length | 0x80, (length >> 7) | 0x80, length >> 14);
  const wrapped = Buffer.concat([head, status]);
  return attempt(() => ProtobufTraceSerializer.deserializeResponse(wrapped).partialSuccess?.errorMessage);
}

function isPage(body: Buffer): boolean {
  return /^\s*<[!?a-z]/i.test(body.toString('latin1', 0, 8));
}

/** `Retry-After` is a number of seconds, or a date. */
function toMilliseconds(retryAfter = ''): number {
  return (/^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now()) || 0;
}

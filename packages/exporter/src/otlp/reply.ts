import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { asObject, asString, attempt, counted, parseJson } from '@thinkspan/helpers';
import { secretsOf, type Destination } from './destination.js';
import type { HttpReply } from './poster.js';
import type { Retry } from './retry.js';

const MAX_REASON_CHARS = 300;
const BUSY = new Set([429, 502, 503, 504]);
export const SERIALIZERS = { 'http/json': JsonTraceSerializer, 'http/protobuf': ProtobufTraceSerializer };

/** Spans that the backend will not take, however often they are sent. */
export interface Refusal {
  spans: ReadableSpan[];
  /** Fewer than `spans` after a partial success, which does not say which ones were rejected. */
  count: number;
  reason: string;
}

/** `skipped` counts the spans that the backend was known to have. */
export type SendResult = { retry: Retry } | { retry?: undefined; refusals: Refusal[]; skipped?: number };

/** What a backend's reply means for the spans that it was sent. */
export function judgeReply(reply: HttpReply, spans: ReadableSpan[], destination: Destination): SendResult {
  const { status, retryAfter, body } = reply;
  if (status >= 200 && status <= 299) return readSuccess(body, spans, destination);
  const reason = reasonOf(reply, destination);
  // Only these say that the spans themselves are at fault. A wrong token or path can be put right.
  if (status === 400 || status === 413) return { refusals: [{ spans, count: spans.length, reason }] };
  return { retry: { reason, afterMs: toMilliseconds(retryAfter), busy: BUSY.has(status) } };
}

function readSuccess(body: Buffer, spans: ReadableSpan[], destination: Destination): SendResult {
  // Jaeger's UI port, for one, answers any request with its page and status 200.
  if (isPage(body))
    return { retry: { reason: 'it answered with a web page, so it is not an OTLP endpoint' } };
  // Some backends answer in JSON whatever they were sent. No answer in protobuf begins with a brace.
  const protocol = body.toString('latin1', 0, 1) === '{' ? 'http/json' : destination.protocol;
  // If this cannot be read, the status has already said that the spans were taken.
  const partial = attempt(() => SERIALIZERS[protocol].deserializeResponse(body).partialSuccess);
  // OTLP/JSON writes a 64-bit integer as a string, whatever the library's type says.
  const count = Math.min(Number(asObject(partial).rejectedSpans ?? 0), spans.length);
  if (!(count > 0)) return { refusals: [] };
  const why = safeToShow(partial?.errorMessage ?? '', destination) || 'no reason given';
  const reason = `${counted(count, 'span')} of ${String(spans.length)} rejected: ${why}`;
  return { refusals: [{ spans, count, reason }] };
}

function reasonOf({ status, statusText, contentType, body }: HttpReply, destination: Destination): string {
  const text = isPage(body) ? '' : body.toString();
  const message = contentType.includes('protobuf') ? statusMessage(body) : asObject(parseJson(text)).message;
  const own = safeToShow(asString(message) ?? text, destination);
  const other = destination.protocol === 'http/json' ? 'http/protobuf' : 'http/json';
  const advice = status === 415 ? `; set OTEL_EXPORTER_OTLP_PROTOCOL to ${other}` : '';
  return `HTTP ${String(status)} ${statusText}${own && `: ${own}`}${advice}`;
}

/** A backend can repeat the token that it was sent. */
function safeToShow(text: string, destination: Destination): string {
  const hidden = secretsOf(destination).reduce((sofar, secret) => sofar.replaceAll(secret, '…'), text);
  return hidden
    .replace(/[\p{Cc}\s\ufffd]+/gu, ' ')
    .trim()
    .slice(0, MAX_REASON_CHARS);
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

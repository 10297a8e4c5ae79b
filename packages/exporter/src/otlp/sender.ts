import { context, ROOT_CONTEXT } from '@opentelemetry/api';
import { suppressTracing } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import {
  OTLPExporterError,
  type ExportResponse,
  type IExporterTransport,
} from '@opentelemetry/otlp-exporter-base';
import { convertLegacyHttpOptions } from '@opentelemetry/otlp-exporter-base/node-http';
import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { asObject, counted, messageOf } from '@thinkspan/helpers';
import { errorCode } from '@thinkspan/helpers/files';
import { inBackground } from './background-agent.js';
import type { Destination } from './destination.js';

/** gRPC's default limit, which holds wherever a backend forwards the request. */
const MAX_REQUEST_BYTES = 4 * 1024 * 1024;

const CODECS = {
  'http/json': { Exporter: JsonExporter, serializer: JsonTraceSerializer },
  'http/protobuf': { Exporter: ProtobufExporter, serializer: ProtobufTraceSerializer },
};

/** Spans that the backend will not take, however often they are sent. */
export interface Refusal {
  spans: ReadableSpan[];
  /** Fewer than `spans` after a partial success, which does not say which ones were rejected. */
  count: number;
  reason: string;
}

export interface Retry {
  reason: string;
  /** The wait that the backend asked for. */
  afterMs?: number;
  /** Something is there, and asks for patience. */
  busy?: boolean;
}

export type SendResult = { retry: Retry } | { retry?: undefined; refusals: Refusal[] };

/** Makes single attempts to send spans. The caller holds them durably, and so decides when to retry. */
export class Sender {
  readonly destination: Destination;
  readonly #transport: IExporterTransport;
  readonly #timeoutMs: number;

  /** A sender in the `background` never keeps the process from exiting. */
  constructor(destination: Destination, { background = false } = {}) {
    const { url, headers, protocol } = destination;
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Nothing else reads the TLS and timeout variables.
    const { agentFactory, timeoutMillis } = convertLegacyHttpOptions({ url }, 'TRACES', 'v1/traces', {});
    const httpAgentOptions = background
      ? async (scheme: string) => inBackground(await agentFactory(scheme))
      : agentFactory;
    this.destination = destination;
    this.#timeoutMs = timeoutMillis;
    this.#transport = bareTransport(new CODECS[protocol].Exporter({ url, headers, httpAgentOptions }));
  }

  async send(spans: ReadableSpan[]): Promise<SendResult> {
    const body = CODECS[this.destination.protocol].serializer.serializeRequest(spans) ?? new Uint8Array();
    if (body.length > MAX_REQUEST_BYTES && spans.length > 1) return this.#sendInHalves(spans);

    const response = await this.#post(body);
    if (response.status === 'success') return this.#readSuccess(spans, response.data);
    const { error } = response;
    if (response.status === 'retryable') {
      const reason = error ? describe(error) : 'the backend is busy (HTTP 429, 502, 503 or 504)';
      return { retry: { reason, afterMs: response.retryInMillis, busy: !error } };
    }
    // With no answer from the backend, as on a bad certificate, the spans themselves are not at fault.
    if (!(error instanceof OTLPExporterError)) return { retry: { reason: describe(error) } };
    if (error.code === 413 && spans.length > 1) return this.#sendInHalves(spans);
    return {
      refusals: [{ spans, count: spans.length, reason: `HTTP ${String(error.code)} ${error.message}` }],
    };
  }

  async #post(body: Uint8Array): Promise<ExportResponse> {
    try {
      // An app's HTTP instrumentation would otherwise make a span for each delivery, without end.
      return await context.with(suppressTracing(ROOT_CONTEXT), () =>
        this.#transport.send(body, this.#timeoutMs),
      );
    } catch (error) {
      return { status: 'retryable', error: new Error(messageOf(error)) };
    }
  }

  async #sendInHalves(spans: ReadableSpan[]): Promise<SendResult> {
    const middle = Math.ceil(spans.length / 2);
    const first = await this.send(spans.slice(0, middle));
    if (first.retry) return first;
    const second = await this.send(spans.slice(middle));
    return second.retry ? second : { refusals: [...first.refusals, ...second.refusals] };
  }

  #readSuccess(spans: ReadableSpan[], body: Uint8Array = new Uint8Array()): SendResult {
    // Jaeger's UI port, for one, answers any request with its page and status 200.
    if (/^\s*</.test(Buffer.from(body.subarray(0, 8)).toString())) {
      return { retry: { reason: 'it answered with a web page, so it is not an OTLP endpoint' } };
    }
    const partial = partialSuccess(this.destination, body);
    // OTLP/JSON writes a 64-bit integer as a string, whatever the library's type says.
    const count = Number(asObject(partial).rejectedSpans ?? 0);
    if (!(count > 0)) return { refusals: [] };
    const reason = `${counted(count, 'span')} of ${String(spans.length)} rejected: ${partial?.errorMessage ?? 'no reason given'}`;
    return { refusals: [{ spans, count, reason }] };
  }
}

function partialSuccess({ protocol }: Destination, body: Uint8Array) {
  try {
    return CODECS[protocol].serializer.deserializeResponse(body).partialSuccess;
  } catch {
    // The status has already said that the spans were taken.
    return undefined;
  }
}

/**
 * The standard exporter's HTTP transport, without the retry layer around it. That layer holds the
 * process open on timers, and hides `Retry-After` and partial success. The fields are private, so
 * the exporter's version is pinned.
 */
function bareTransport(exporter: object): IExporterTransport {
  return (exporter as { _delegate: { _transport: { _transport: IExporterTransport } } })._delegate._transport
    ._transport;
}

/** A failed connection to a name with several addresses has a code but no message. */
function describe(error: Error | undefined): string {
  return [error?.message, errorCode(error)].find(Boolean) ?? 'no answer';
}

import type { IncomingMessage } from 'node:http';
import { defaultTextMapGetter, ROOT_CONTEXT } from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { AlwaysOnSampler, TracerProvider, type SpanProcessor } from '@opentelemetry/sdk-trace';
import {
  ATTR,
  isSummariesMode,
  MISSING_VISIBILITIES,
  READABLE_VISIBILITIES,
  SEMCONV,
  type SummariesMode,
} from '@thinkspan/core';
import {
  exporterKind,
  identityResource,
  JournalSpanProcessor,
  publicUrl,
  readDestination,
} from '@thinkspan/exporter';
import { asName, fingerprint, LOOPBACK, UsageError } from '@thinkspan/helpers';
import { Recorder, warnOnce, type CallOptions } from '@thinkspan/instrumentation/for-taps';
import { CONVERSATION_HEADER, SERVICE_HEADER } from './headers.js';

const LONGEST_NAME = 200;
const MAX_CACHED_SERVICES = 1000;
/** Headers that tell unnamed clients apart. Only a checksum of them is kept, in memory. */
const TELLING_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key', 'api-key', 'user-agent'];

const propagator = new W3CTraceContextPropagator();

export type CallCounts = Record<'calls' | 'failed' | 'readable' | 'missing', number>;

/** Where the proxy's spans go, and whose they are. */
export class Recording {
  readonly recorder = new Recorder(process.env);
  /** The backend's address, or nothing if spans stay in the journal. */
  readonly destination: string | undefined;
  readonly counts: CallCounts = { calls: 0, failed: 0, readable: 0, missing: 0 };

  readonly #journal: JournalSpanProcessor;
  readonly #providers = new Map<string, TracerProvider>();
  readonly #identity = identityResource(this.recorder.settings);
  readonly #resource = defaultResource()
    .merge(resourceFromAttributes({ 'service.name': 'thinkspan-proxy' }))
    .merge(detectResources({ detectors: [envDetector] }));
  readonly #counter: SpanProcessor = {
    onStart: () => undefined,
    onEnd: ({ attributes }) => {
      if (attributes[SEMCONV.OPERATION] !== 'chat') return;
      const isOneOf = (names: readonly string[]) => names.includes(String(attributes[ATTR.VISIBILITY]));
      this.counts.calls++;
      if (attributes[ATTR.CAUSE] === 'request_failed') this.counts.failed++;
      if (isOneOf(READABLE_VISIBILITIES)) this.counts.readable++;
      if (isOneOf(MISSING_VISIBILITIES)) this.counts.missing++;
    },
    forceFlush: () => Promise.resolve(),
    shutdown: () => Promise.resolve(),
  };

  /** `summaries` overrides `THINKSPAN_SUMMARIES`. */
  constructor(summaries?: SummariesMode, { journalOnly = false } = {}) {
    this.destination = journalOnly ? undefined : chooseDestination();
    this.#journal = new JournalSpanProcessor(journalOnly ? { endpoint: false } : {});
    const mode = (this.recorder.settings.summaries = summaries ?? this.recorder.settings.summaries);
    if (mode !== undefined && !isSummariesMode(mode))
      throw new UsageError(`THINKSPAN_SUMMARIES takes ask, always or off, not ${JSON.stringify(mode)}.`);
  }

  /** What a request's headers say of its sender. */
  senderOf({ headers, socket }: IncomingMessage): Omit<CallOptions, 'source'> {
    const [service, conversation] = [SERVICE_HEADER, CONVERSATION_HEADER].map((header) =>
      readName(header, headers[header]),
    );
    return {
      provider: this.#providerFor(service, LOOPBACK.test(socket.remoteAddress ?? '')),
      context: propagator.extract(ROOT_CONTEXT, headers, defaultTextMapGetter),
      attributes: { [SEMCONV.CONVERSATION_ID]: conversation },
      client: {
        name: JSON.stringify([service, conversation]),
        print: fingerprint([socket.remoteAddress, ...TELLING_HEADERS.map((name) => headers[name])]),
      },
    };
  }

  /** Ends the spans that wait, and returns whether everything was delivered. */
  async finish(): Promise<boolean> {
    this.recorder.abandonAll();
    await this.#journal.forceFlush();
    await this.#journal.shutdown();
    return !this.#journal.hasUndelivered;
  }

  /** The proxy's user and machine are not those of a client that calls from elsewhere. */
  #providerFor(service: string | undefined, isLocal: boolean): TracerProvider {
    const key = `${String(isLocal)} ${service ?? ''}`;
    let provider = this.#providers.get(key);
    if (provider) return provider;
    if (this.#providers.size >= MAX_CACHED_SERVICES) this.#providers.clear();
    const resource = isLocal && this.#identity ? this.#identity.merge(this.#resource) : this.#resource;
    provider = new TracerProvider({
      resource: resource.merge(service ? resourceFromAttributes({ 'service.name': service }) : null),
      // A caller's own sampling must not hide a turn.
      sampler: new AlwaysOnSampler(),
      spanProcessors: [this.#counter, this.#journal],
    });
    this.#providers.set(key, provider);
    return provider;
  }
}

function chooseDestination(): string | undefined {
  const kind = exporterKind(process.env);
  if (kind === 'none') return undefined;
  const destination = readDestination(process.env);
  if (kind === 'other') throw new UsageError('For the proxy, OTEL_TRACES_EXPORTER must be otlp or none.');
  return publicUrl(destination);
}

function readName(header: string, value: unknown): string | undefined {
  const name = asName(value);
  if (name === undefined) return undefined;
  if (name.length > LONGEST_NAME) warnOnce(header, `${header} is cut to ${String(LONGEST_NAME)} bytes.`);
  // Node.js gives a header's bytes one by one.
  return Buffer.from(name.slice(0, LONGEST_NAME), 'latin1').toString();
}

import { TraceFlags, trace, type Context, type Span } from '@opentelemetry/api';
import { isOff, type SpanRecord } from '@thinkspan/core';
import { guard, warnOnce } from './guard.js';
import { appProvider, fallbackProvider, flushProvider, watchContexts } from './otel-globals.js';
import { isAnthropicSdks } from './recorder/foreign-spans.js';
import { Recorder } from './recorder/recorder.js';
import { reachClients, reachRunningCopy } from './taps/anthropic-sdk.js';
import { AwsSdkTap } from './taps/aws-sdk.js';
import { FetchTap } from './taps/fetch/tap.js';
import { InFlight } from './taps/in-flight.js';
import { warnOfMissedCalls } from './taps/missed-calls.js';
import { warnOfUntracedThreads } from './taps/workers.js';

/** What `thinkspan/register` adds: a pipeline for an app that has none, and the journal for one that has. */
export interface OwnRecord {
  /** Is given each span that has ended. Returns whether it goes to the backend even if the sampler dropped it. */
  keep(span: Span, record: () => SpanRecord): boolean;
  flush(): Promise<void>;
  stop(): Promise<void>;
}

/** The state of Thinkspan in one process. */
export class Runtime {
  readonly disabled = process.env.OTEL_SDK_DISABLED?.trim().toLowerCase() === 'true';
  readonly recorder = new Recorder(process.env);
  readonly #inFlight = new InFlight();
  readonly taps = {
    awsSdk: new AwsSdkTap(this.recorder, this.#inFlight),
    fetch: new FetchTap(this.recorder, this.#inFlight),
  };
  ownRecord: OwnRecord | undefined;
  #started = false;
  #attached = false;
  #sawAnthropicSdk = false;

  /** Taps the global `fetch`, and that of each of Anthropic's clients. */
  attach(): void {
    if (!this.enable() || this.#attached) return;
    this.#attached = true;
    guard(() => {
      if (isOff(process.env.THINKSPAN_FETCH)) return;
      globalThis.fetch = this.taps.fetch.wrap(globalThis.fetch, false);
      warnOfMissedCalls(this.recorder, this.#inFlight, this.taps.awsSdk);
      warnOfUntracedThreads();
    });
    guard(reachClients.bind(undefined, this.#handOver));
  }

  /** Returns whether Thinkspan is now on. */
  enable(): boolean {
    if (this.disabled) return false;
    const { recorder } = this;
    recorder.enabled = true;
    if (this.#started) return true;
    this.#started = true;
    recorder.onEnded = (span, record) => {
      if (!this.ownRecord?.keep(span, record)) warnIfSampledOut(span);
    };
    watchContexts((context) => {
      if (recorder.enabled) guard(this.#entering.bind(this, context));
    });
    // First in line, so that these spans end before any processor flushes.
    process.prependListener('exit', () => recorder.abandonAll());
    process.prependListener('beforeExit', () => {
      // The pipeline of `thinkspan/register` flushes itself, within its own time limit.
      if (recorder.abandonAll()) void this.#flushAppProvider();
    });
    return true;
  }

  async shutdown(): Promise<void> {
    this.recorder.abandonAll();
    await Promise.all([this.ownRecord?.stop().catch(warnNotFlushed), this.#flushAppProvider()]);
  }

  async flush(): Promise<void> {
    const own = [flushProvider(fallbackProvider()), this.ownRecord?.flush() ?? Promise.resolve()];
    await Promise.all([Promise.all(own).catch(warnNotFlushed), this.#flushAppProvider()]);
  }

  readonly #handOver = (client: object) => this.taps.fetch.instrument(client);

  #entering(context: Context): void {
    this.recorder.otherTracers.entering(context);
    const span = this.#attached && !this.#sawAnthropicSdk ? trace.getSpan(context) : undefined;
    if (!span || !isAnthropicSdks(span)) return;
    this.#sawAnthropicSdk = true;
    reachRunningCopy(this.#handOver);
  }

  #flushAppProvider(): Promise<void> {
    return flushProvider(this.recorder.provider ?? appProvider()).catch(warnNotFlushed);
  }
}

function warnIfSampledOut(span: Span): void {
  const context = span.spanContext();
  // With tracing suppressed on purpose, there is no valid context.
  if ((context.traceFlags & TraceFlags.SAMPLED) !== 0 || !trace.isSpanContextValid(context)) return;
  warnOnce(
    'sampled',
    "the sampler drops some turns or tool calls, so alerts miss them. To keep them all, wrap your sampler in ThinkspanSampler from 'thinkspan'.",
  );
}

function warnNotFlushed(error: unknown): void {
  warnOnce('flush', `could not flush spans: ${String(error)}`);
}

// Thinkspan can be loaded twice: by two entry points, by two packages, or once inside a bundle.
// A single runtime keeps that from doubling spans. Raise the number if its interface breaks.
const RUNTIME = Symbol.for('thinkspan.runtime.3');

export function runtime(): Runtime {
  const shared = globalThis as { [RUNTIME]?: Runtime };
  return (shared[RUNTIME] ??= new Runtime());
}

import type { TracerProvider } from '@opentelemetry/api';
import { readSettings, readSummaries, SCOPE, type SummariesMode } from '@thinkspan/core';
import { guard, warnOnce } from './guard.js';
import { runtime } from './runtime.js';

export interface ThinkspanConfig {
  /** Whether to instrument at once. The default is true. */
  enabled?: boolean;
  /** Overrides `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT`. */
  captureContent?: boolean;
  /** Overrides `THINKSPAN_FULL_MODELS`. */
  fullModels?: readonly string[];
  /** Overrides `THINKSPAN_SUMMARIES`. */
  summaries?: SummariesMode | 'off';
}

/**
 * Taps the global `fetch` and that of Anthropic's clients, for the `instrumentations` of an app's own `NodeSDK`.
 * It needs no loader hook, and so does not extend `InstrumentationBase`, which installs them.
 */
export class ThinkspanInstrumentation {
  readonly instrumentationName: string = SCOPE.name;
  readonly instrumentationVersion: string = SCOPE.version;
  #config: ThinkspanConfig = {};

  constructor(config: ThinkspanConfig = {}) {
    this.setConfig(config);
    if (this.#config.enabled) this.enable();
  }

  enable(): void {
    runtime().attach();
  }

  /** Stops marking calls, and ends the spans that still wait for the app. */
  disable(): void {
    const { recorder } = runtime();
    recorder.enabled = false;
    recorder.abandonAll();
  }

  getConfig(): ThinkspanConfig {
    return this.#config;
  }

  setConfig(config: ThinkspanConfig): void {
    this.#config = { ...config, enabled: config.enabled ?? true };
    const { recorder } = runtime();
    const defaults = readSettings(process.env);
    recorder.settings = {
      ...defaults,
      captureContent: config.captureContent ?? defaults.captureContent,
      fullModels: config.fullModels ?? defaults.fullModels,
      summaries: readSummaries(config.summaries ?? defaults.summaries),
    };
  }

  setTracerProvider(provider: TracerProvider): void {
    // The API's proxy stands for the registered provider, which is looked up at each call.
    runtime().recorder.provider = 'getDelegate' in provider ? undefined : provider;
  }

  setMeterProvider(): void {
    // Metrics are derived from the spans, in the Collector.
  }
}

/**
 * Instruments a client that the one import cannot reach: an OpenAI or Anthropic client that was made
 * before it or has its own `fetch`, or an AWS `BedrockRuntimeClient`. Returns the same client.
 */
export function instrument<Client extends object>(client: Client): Client {
  guard(() => {
    const state = runtime();
    if (!state.enable() || Object.values(state.taps).some((tap) => tap.instrument(client))) return;
    warnOnce(
      'client',
      'instrument() takes an Anthropic, OpenAI or Bedrock Runtime client, and was given something else. A client that takes a fetch can be given instrumentFetch(fetch).',
    );
  });
  return client;
}

/** Returns a `fetch` that records the model calls that it makes, for a client that is given its own. */
export function instrumentFetch<Fetch extends (...args: never[]) => unknown>(original: Fetch): Fetch {
  return guard(() => (runtime().enable() ? runtime().taps.fetch.wrap(original) : original)) ?? original;
}

/** Resolves when the spans that have ended are delivered, or cannot be. It never rejects. For serverless handlers. */
export function flush(): Promise<void> {
  return runtime().flush();
}

/**
 * Ends the spans that still wait for the app, such as unanswered tool calls, and flushes. It stops
 * the pipeline that `thinkspan/register` started, but never an app's own provider. It never rejects.
 */
export function shutdown(): Promise<void> {
  return runtime().shutdown();
}

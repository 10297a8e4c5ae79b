import type { TracerProvider } from '@opentelemetry/api';
import { SCOPE } from '@thinkspan/core';
import { asObject, isObject } from '@thinkspan/helpers';
import { guard, warnOnce } from './guard.js';
import { runtime } from './runtime.js';

export interface ThinkspanConfig {
  /** Whether to instrument at once. The default is true. */
  enabled?: boolean;
  /** Overrides `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT`. */
  captureContent?: boolean;
  /** Overrides `THINKSPAN_FULL_MODELS`. */
  fullModels?: readonly string[];
}

/**
 * Instruments `@anthropic-ai/sdk`, for the `instrumentations` of an app's own `NodeSDK`.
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
    // Loaded CommonJS copies are found in any case, so ESM is the format that needs the effort.
    runtime().attach('esm');
  }

  /** Stops marking calls, and ends the spans that still wait for the app. */
  disable(): void {
    const { observer } = runtime();
    observer.enabled = false;
    observer.deadlines.abandonAll();
  }

  getConfig(): ThinkspanConfig {
    return this.#config;
  }

  setConfig(config: ThinkspanConfig): void {
    this.#config = { ...config, enabled: config.enabled ?? true };
    const { observer } = runtime();
    observer.settings = {
      captureContent: config.captureContent ?? observer.settings.captureContent,
      fullModels: config.fullModels ?? observer.settings.fullModels,
    };
  }

  setTracerProvider(provider: TracerProvider): void {
    // The API's proxy stands for the registered provider, which is looked up at each call.
    runtime().observer.provider = 'getDelegate' in provider ? undefined : provider;
  }

  setMeterProvider(): void {
    // Metrics are derived from the spans, in the Collector.
  }
}

/**
 * Instruments the copy of the SDK that `client` comes from, for a copy that Thinkspan cannot find
 * by itself. Returns the same client.
 */
export function instrument<Client extends object>(client: Client): Client {
  guard(() => {
    const { messages, beta } = asObject(client);
    const resources = [messages, asObject(beta).messages].filter(isObject);
    const prototypes = resources.map((resource) => asObject(Object.getPrototypeOf(resource)));
    const patchable = prototypes.filter((prototype) => typeof prototype.create === 'function');
    if (patchable.length === 0)
      warnOnce('client', 'instrument() was given something that is not an Anthropic client.');
    else if (runtime().enable()) for (const prototype of patchable) runtime().observer.patch(prototype);
  });
  return client;
}

/**
 * Ends the spans that still wait for the app, such as unanswered tool calls, and flushes. It stops
 * the pipeline that `thinkspan/register` started, but never an app's own provider. It never rejects.
 */
export function shutdown(): Promise<void> {
  return runtime().shutdown();
}

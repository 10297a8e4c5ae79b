import {
  context,
  isSpanContextValid,
  trace,
  type Context,
  type ContextManager,
  type SpanContext,
  type TextMapPropagator,
  type TracerProvider,
} from '@opentelemetry/api';

// An app can hold several copies of the OpenTelemetry API, and a copy ignores what an older one
// registered. All of them register under this one key, so Thinkspan reads it directly.
const REGISTRY = Symbol.for('opentelemetry.js.api.1');

/** Thinkspan can be loaded more than once, and all its copies share the pipeline. */
const FALLBACK = Symbol.for('thinkspan.pipeline.1');

export interface Registry {
  trace?: TracerProvider;
  context?: ContextManager;
  propagation?: TextMapPropagator;
}

const read = (key: symbol) => (Reflect.get(globalThis, key) as Registry | undefined) ?? {};

export const appRegistry = () => read(REGISTRY);

/** What to use where the app has registered nothing. */
export function setFallback(parts: Registry): void {
  Reflect.set(globalThis, FALLBACK, parts);
}

/** Runs `start` against an empty registry, which it then takes away, and returns what was registered in that. */
export function withoutRegistering(start: () => void): Registry {
  const before: unknown = Reflect.get(globalThis, REGISTRY);
  Reflect.set(globalThis, REGISTRY, undefined);
  try {
    start();
    const parts = appRegistry();
    return { ...parts, trace: behindProxy(parts.trace) };
  } finally {
    Reflect.set(globalThis, REGISTRY, before);
  }
}

export function currentProvider(): TracerProvider | undefined {
  return appRegistry().trace ?? read(FALLBACK).trace;
}

export function fallbackProvider(): TracerProvider | undefined {
  return read(FALLBACK).trace;
}

export function activeContextManager(): ContextManager | undefined {
  return appRegistry().context ?? read(FALLBACK).context;
}

export function contextManager(): Pick<ContextManager, 'active' | 'with'> {
  return activeContextManager() ?? context;
}

/** Calls `listener` after any copy of the API registers something, which it begins by assigning the registry. */
export function onRegistration(listener: () => void): void {
  let current: unknown = Reflect.get(globalThis, REGISTRY);
  Reflect.defineProperty(globalThis, REGISTRY, {
    configurable: true,
    get: () => current,
    set(value: unknown) {
      current = value;
      queueMicrotask(listener);
    },
  });
}

export function spanContextOf(from: Context): SpanContext | undefined {
  const spanContext = trace.getSpanContext(from);
  return spanContext && isSpanContextValid(spanContext) ? spanContext : undefined;
}

/** `active`, with `fallback` as its span when the app has no span of its own. */
export function withFallbackSpan(active: Context, fallback: SpanContext | undefined): Context {
  return fallback && !spanContextOf(active) ? trace.setSpanContext(active, fallback) : active;
}

function behindProxy(
  provider: (TracerProvider & { getDelegate?(): TracerProvider }) | undefined,
): TracerProvider | undefined {
  return provider?.getDelegate?.() ?? provider;
}

/** Flushes a provider, or the one behind the API's proxy, if it is of a kind that can be flushed. */
export async function flushProvider(provider: TracerProvider | undefined): Promise<void> {
  await (behindProxy(provider) as { forceFlush?(): Promise<void> } | undefined)?.forceFlush?.();
}

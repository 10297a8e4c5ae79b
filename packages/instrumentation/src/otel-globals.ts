import {
  context,
  isSpanContextValid,
  trace,
  type Context,
  type ContextManager,
  type SpanContext,
  type TracerProvider,
} from '@opentelemetry/api';

// An app can hold several copies of the OpenTelemetry API, and a copy ignores what an older one
// registered. All of them register under this one key, so Thinkspan reads it directly.
const REGISTRY = Symbol.for('opentelemetry.js.api.1');

function registry(): { trace?: TracerProvider; context?: ContextManager } {
  return (Reflect.get(globalThis, REGISTRY) as ReturnType<typeof registry> | undefined) ?? {};
}

export function registeredProvider(): TracerProvider | undefined {
  return registry().trace;
}

export function activeContextManager(): ContextManager | undefined {
  return registry().context;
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

/** Flushes a provider, or the one behind the API's proxy, if it is of a kind that can be flushed. */
export async function flushProvider(provider: TracerProvider | undefined): Promise<void> {
  interface Flushable {
    getDelegate?(): Flushable;
    forceFlush?(): Promise<void>;
  }
  const proxy = provider as Flushable | undefined;
  await (proxy?.getDelegate?.() ?? proxy)?.forceFlush?.();
}

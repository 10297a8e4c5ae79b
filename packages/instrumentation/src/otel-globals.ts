/* eslint-disable @typescript-eslint/no-deprecated -- The API's proxy is the only way to stand in without registering. */
// All that Thinkspan does to OpenTelemetry's global state is in this file.

import { AsyncLocalStorage } from 'node:async_hooks';
import { createRequire } from 'node:module';
import { resolve, sep } from 'node:path';
import * as ownApi from '@opentelemetry/api';
import type {
  Context,
  ContextManager,
  SpanContext,
  TextMapPropagator,
  Tracer,
  TracerProvider,
} from '@opentelemetry/api';
import { attempt } from '@thinkspan/helpers';

// An app can hold several copies of the OpenTelemetry API, and a copy ignores what an older one
// registered. All of them register under this one key, so Thinkspan reads it directly.
const REGISTRY = Symbol.for('opentelemetry.js.api.1');

/** Thinkspan can be loaded more than once, and all its copies share the pipeline. */
const FALLBACK = Symbol.for('thinkspan.pipeline.1');

/** Holds a context manager that only Thinkspan reads, for an app that has a provider and no manager. */
const SHADOW = Symbol.for('thinkspan.contexts.1');

export interface Registry {
  trace?: TracerProvider;
  context?: ContextManager;
  propagation?: TextMapPropagator;
}

type Api = Pick<typeof ownApi, 'trace' | 'context' | 'propagation'>;

const read = (key: symbol) => (Reflect.get(globalThis, key) as Registry | undefined) ?? {};

export const appProvider = () => read(REGISTRY).trace;
export const fallbackProvider = () => read(FALLBACK).trace;
export const currentProvider = () => appProvider() ?? fallbackProvider();
const installedManager = () => read(REGISTRY).context ?? read(FALLBACK).context;
export const contextManager = (): Pick<ContextManager, 'active' | 'with'> =>
  installedManager() ?? read(SHADOW).context ?? ownApi.context;

/** Runs `start` against an empty registry, which it then takes away, and returns what was registered in that. */
export function withoutRegistering(start: () => void): Registry {
  const before: unknown = Reflect.get(globalThis, REGISTRY);
  Reflect.set(globalThis, REGISTRY, undefined);
  try {
    start();
    const parts = read(REGISTRY);
    return { ...parts, trace: behindProxy(parts.trace) };
  } finally {
    Reflect.set(globalThis, REGISTRY, before);
  }
}

/** Makes each copy of the API call `ensureProvider` at each span, and use the fallback until the app registers a provider. */
export function standInForProvider(ensureProvider: () => void): void {
  if (appProvider()) return;
  const standIn = {
    getTracer(...scope: Parameters<TracerProvider['getTracer']>): Tracer {
      const tracer = () => {
        ensureProvider();
        return (currentProvider() ?? new ownApi.ProxyTracerProvider()).getTracer(...scope);
      };
      return {
        startSpan: (...args) => tracer().startSpan(...args),
        startActiveSpan: ((...args: Parameters<Tracer['startActiveSpan']>) =>
          tracer().startActiveSpan(...args)) as Tracer['startActiveSpan'],
      };
    },
    forceFlush: () => flushProvider(currentProvider()),
  };
  for (const { trace } of apiCopies())
    (trace.getTracerProvider() as Partial<ownApi.ProxyTracerProvider>).setDelegate?.(standIn);
}

/** What to use where the app has registered nothing. The API has no proxy for a context manager or a propagator. */
export function setFallback(parts: Registry): void {
  Reflect.set(globalThis, FALLBACK, parts);
  for (const { context, propagation } of apiCopies()) {
    for (const name of ['active', 'with', 'bind']) fallBack(context, 'context', name);
    fallBack(propagation, 'propagation', 'fields');
    fallBack(propagation, 'propagation', 'inject', ownApi.defaultTextMapSetter);
    fallBack(propagation, 'propagation', 'extract', ownApi.defaultTextMapGetter);
  }
}

/** `accessor` is the default of the third argument, which the API supplies and a propagator does not. */
function fallBack(api: object, slot: keyof Registry, name: string, accessor?: object): void {
  const original = Object.getPrototypeOf(api) as object;
  Reflect.set(api, name, (...args: unknown[]): unknown => {
    const part = read(REGISTRY)[slot] ? undefined : read(FALLBACK)[slot];
    if (accessor) args[2] ??= accessor;
    return (Reflect.get(part ?? original, name) as (...all: unknown[]) => unknown).apply(part ?? api, args);
  });
}

/** Thinkspan's copy of the API, the app's, and any other that is loaded. A copy inside another bundle is out of reach. */
function apiCopies(): Api[] {
  const fromApp = createRequire(resolve(process.argv[1] ?? 'index.js'));
  const entry = ['', '@opentelemetry', 'api', 'build', 'src', 'index.js'].join(sep);
  const names = ['@opentelemetry/api', ...Object.keys(fromApp.cache).filter((file) => file.endsWith(entry))];
  return [ownApi, ...names.flatMap((name) => attempt(() => fromApp(name) as Api) ?? [])];
}

/**
 * Tells `listener` of each context that is entered, under any context manager, now or later. A context shows
 * only its innermost span, so the rest can be seen only as each becomes active.
 */
export function watchContexts(listener: (entered: Context) => void): void {
  const watched = new WeakSet<object>();
  const watch = () => {
    const manager = installedManager();
    if (!manager || watched.has(manager)) return;
    watched.add(manager);
    const enter = manager.with.bind(manager);
    manager.with = ((context, ...rest) => {
      listener(context);
      return enter(context, ...rest);
    }) satisfies ContextManager['with'];
  };
  for (const key of [REGISTRY, FALLBACK]) {
    let current: unknown = Reflect.get(globalThis, key);
    // Each copy of the API begins a registration by assigning the registry, and fills it in after that.
    Reflect.defineProperty(globalThis, key, {
      configurable: true,
      get: () => current,
      set(value: unknown) {
        current = value;
        if (key === FALLBACK) watch();
        else queueMicrotask(watch);
      },
    });
  }
  watch();
  shadowContexts(listener);
}

function shadowContexts(listener: (entered: Context) => void): void {
  const storage = new AsyncLocalStorage<Context>();
  const shadow: Pick<ContextManager, 'active' | 'with'> = {
    active: () => storage.getStore() ?? ownApi.ROOT_CONTEXT,
    with(context, run, self, ...args) {
      listener(context);
      return storage.run(context, () => run.apply(self, args));
    },
  };
  Reflect.set(globalThis, SHADOW, { context: shadow });
  for (const api of new Set(apiCopies().map(({ context }) => context))) {
    const enter = api.with.bind(api);
    const enterEither: ContextManager['with'] = (context, ...rest) =>
      (appProvider() && !installedManager() ? shadow.with : enter)(context, ...rest);
    Reflect.set(api, 'with', enterEither);
  }
}

export function spanContextOf(from: Context): SpanContext | undefined {
  const spanContext = ownApi.trace.getSpanContext(from);
  return spanContext && ownApi.isSpanContextValid(spanContext) ? spanContext : undefined;
}

/** `active`, with `fallback` as its span when the app has no span of its own. */
export function withFallbackSpan(active: Context, fallback: SpanContext | undefined): Context {
  return fallback && !spanContextOf(active) ? ownApi.trace.setSpanContext(active, fallback) : active;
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

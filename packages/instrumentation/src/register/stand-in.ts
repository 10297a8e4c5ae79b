/* eslint-disable @typescript-eslint/no-deprecated -- The API's proxy is the only way to stand in without registering. */
import { createRequire } from 'node:module';
import { resolve, sep } from 'node:path';
import * as ownApi from '@opentelemetry/api';
import { attempt } from '@thinkspan/helpers';
import { appRegistry, currentProvider, flushProvider, type Registry } from '../otel-globals.js';

type Api = Pick<typeof ownApi, 'trace' | 'context' | 'propagation'>;

/** Thinkspan's copy of the API, the app's, and any other that is loaded. A copy inside another bundle is out of reach. */
function apiCopies(): Api[] {
  const fromApp = createRequire(resolve(process.argv[1] ?? 'index.js'));
  const entry = ['', '@opentelemetry', 'api', 'build', 'src', 'index.js'].join(sep);
  const names = ['@opentelemetry/api', ...Object.keys(fromApp.cache).filter((file) => file.endsWith(entry))];
  return [ownApi, ...names.flatMap((name) => attempt(() => fromApp(name) as Api) ?? [])];
}

/** Makes each copy of the API start the pipeline at its first span, and use it until the app registers a provider. */
export function standInForProvider(ensureProvider: () => void): void {
  if (appRegistry().trace) return;
  for (const { trace } of apiCopies())
    (trace.getTracerProvider() as Partial<ownApi.ProxyTracerProvider>).setDelegate?.(standby(ensureProvider));
}

function standby(ensureProvider: () => void): ownApi.TracerProvider & { forceFlush(): Promise<void> } {
  return {
    getTracer(...scope) {
      const tracer = () => {
        ensureProvider();
        return (currentProvider() ?? new ownApi.ProxyTracerProvider()).getTracer(...scope);
      };
      return {
        startSpan: (...args) => tracer().startSpan(...args),
        startActiveSpan: ((...args: Parameters<ownApi.Tracer['startActiveSpan']>) =>
          tracer().startActiveSpan(...args)) as ownApi.Tracer['startActiveSpan'],
      };
    },
    forceFlush: () => flushProvider(currentProvider()),
  };
}

/** The same for the context manager and the propagator, for which the API has no proxy. */
export function standInForContext(parts: Registry): void {
  const copies = apiCopies();
  for (const api of new Set(copies.map(({ context }) => context)))
    fallBack(api, 'context', parts, ['active', 'with', 'bind']);
  for (const api of new Set(copies.map(({ propagation }) => propagation))) {
    fallBack(api, 'propagation', parts, ['fields']);
    const [inject, extract] = [api.inject.bind(api), api.extract.bind(api)];
    // The API supplies the default setter and getter, which a propagator does not.
    api.inject = (context, carrier, setter = ownApi.defaultTextMapSetter) => {
      if (appRegistry().propagation) inject(context, carrier, setter);
      else parts.propagation?.inject(context, carrier, setter);
    };
    api.extract = (context, carrier, getter = ownApi.defaultTextMapGetter) =>
      appRegistry().propagation
        ? extract(context, carrier, getter)
        : (parts.propagation?.extract(context, carrier, getter) ?? context);
  }
}

function fallBack(api: object, slot: keyof Registry, parts: Registry, methods: string[]): void {
  const original = Object.getPrototypeOf(api) as object;
  for (const name of methods) {
    Reflect.set(api, name, (...args: unknown[]): unknown => {
      const part = appRegistry()[slot] ? undefined : parts[slot];
      return (Reflect.get(part ?? original, name) as (...all: unknown[]) => unknown).apply(part ?? api, args);
    });
  }
}

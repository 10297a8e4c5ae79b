/* eslint-disable @typescript-eslint/no-deprecated -- The API's proxy is the only way to stand in without registering. */
import { existsSync } from 'node:fs';
import { ProxyTracerProvider, trace, type Tracer, type TracerProvider } from '@opentelemetry/api';
import { journalRoot, thinkspanHome } from '@thinkspan/exporter/home';
import { guard } from '../guard.js';
import { registeredProvider } from '../otel-globals.js';
import { runtime } from '../runtime.js';
import type { ModuleFormat } from '../taps/anthropic-sdk/copies.js';
import type * as Pipeline from './pipeline.js';

/**
 * Starts the taps, and stands ready to start a pipeline. That waits for the first span, because
 * a provider can be registered only once, and the app may be about to register its own.
 */
export function register(appFormat: ModuleFormat): void {
  guard(() => {
    const state = runtime();
    state.attach(appFormat);
    if (state.disabled || state.recorder.ensureProvider) return;

    let decided = false;
    const ensureProvider = () => {
      if (decided) return;
      decided = true;
      if (!registeredProvider()) state.stopPipeline = guard(() => loadPipeline().startPipeline());
    };
    state.recorder.ensureProvider = ensureProvider;
    // A run that makes no span still delivers what an earlier one left.
    process.once('beforeExit', () => {
      if (!decided && guard(() => existsSync(journalRoot(thinkspanHome(process.env)))))
        setImmediate(ensureProvider);
    });

    const proxy = trace.getTracerProvider();
    if (!registeredProvider() && proxy instanceof ProxyTracerProvider)
      proxy.setDelegate(standby(ensureProvider));
  });
}

function loadPipeline(): typeof Pipeline {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- It must load at once, and only if needed.
  return require('./pipeline.js') as typeof Pipeline;
}

/** Lets a span that the app starts through the OpenTelemetry API be the first span, too. */
function standby(ensureProvider: () => void): TracerProvider {
  return {
    getTracer(...scope) {
      const tracer = () => {
        ensureProvider();
        return (registeredProvider() ?? new ProxyTracerProvider()).getTracer(...scope);
      };
      return {
        startSpan: (...args) => tracer().startSpan(...args),
        startActiveSpan: ((...args: Parameters<Tracer['startActiveSpan']>) =>
          tracer().startActiveSpan(...args)) as Tracer['startActiveSpan'],
      };
    },
  };
}

import { envDetector } from '@opentelemetry/resources';
import { NodeSDK } from '@opentelemetry/sdk-node';
import { JournalSpanProcessor } from '@thinkspan/exporter';
import { warnOnce } from '../guard.js';
import { flushProvider, registeredProvider } from '../otel-globals.js';

/** Starts an OpenTelemetry SDK for traces only, and returns the function that stops it. */
export function startPipeline(): () => Promise<void> {
  const journaled = journalCanDeliver();
  const sdk = new NodeSDK({
    // Left out, the SDK builds its stock processors from the environment.
    spanProcessors: journaled ? [new JournalSpanProcessor()] : undefined,
    metricReaders: [],
    logRecordProcessors: [],
    // The default detectors record the command line, which can hold a prompt or a key.
    resourceDetectors: process.env.OTEL_NODE_RESOURCE_DETECTORS ? undefined : [envDetector],
  });
  sdk.start();

  if (!registeredProvider()) {
    warnOnce(
      'provider',
      'another version of @opentelemetry/api is in use. Register a tracer provider with it.',
    );
  }
  if (!journaled) {
    process.once('beforeExit', () => void flushProvider(registeredProvider()).catch(() => undefined));
  }
  return () => sdk.shutdown();
}

function journalCanDeliver(): boolean {
  const { OTEL_TRACES_EXPORTER, OTEL_EXPORTER_OTLP_TRACES_PROTOCOL, OTEL_EXPORTER_OTLP_PROTOCOL } =
    process.env;
  const exporter = OTEL_TRACES_EXPORTER?.trim() ?? '';
  const protocol = (OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ?? OTEL_EXPORTER_OTLP_PROTOCOL)?.trim();
  return exporter === 'none' || (['', 'otlp'].includes(exporter) && protocol !== 'grpc');
}

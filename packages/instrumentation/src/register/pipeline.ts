import { defaultResource, envDetector } from '@opentelemetry/resources';
import { NodeSDK } from '@opentelemetry/sdk-node';
import { readSettings } from '@thinkspan/core';
import { exporterKind, identityResource, JournalSpanProcessor } from '@thinkspan/exporter';
import { flushProvider, withoutRegistering, type Registry } from '../otel-globals.js';
import { filterContent } from './content-filter.js';

export interface Pipeline {
  /** What the SDK would have registered. */
  parts: Registry;
  stop(): Promise<void>;
}

/** Starts an OpenTelemetry SDK for traces only. */
export function startPipeline(capturesContent: () => boolean): Pipeline {
  const journaled = exporterKind(process.env) !== 'other';
  const sdk = new NodeSDK({
    // Given none, the SDK builds the processors that the variables name.
    spanProcessors: journaled ? [new JournalSpanProcessor()] : undefined,
    resource: defaultResource().merge(identityResource(readSettings(process.env))),
    metricReaders: [],
    logRecordProcessors: [],
    // The default detectors record the command line, which can hold a prompt or a key.
    resourceDetectors: process.env.OTEL_NODE_RESOURCE_DETECTORS ? undefined : [envDetector],
  });
  const parts = withoutRegistering(sdk.start.bind(sdk));
  if (parts.trace) filterContent(parts.trace, capturesContent);
  if (!journaled) process.once('beforeExit', () => void flushProvider(parts.trace).catch(() => undefined));
  return { parts, stop: () => sdk.shutdown() };
}

// Starts tracing in one of two ways. With `first-span` it also does what an app then does: it imports the SDK and makes a span.

const [how, extent] = process.argv.slice(2);

if (how === 'thinkspan') {
  await import('thinkspan/register');
} else {
  const { NodeSDK } = await import('@opentelemetry/sdk-node');
  new NodeSDK({ metricReaders: [], logRecordProcessors: [] }).start();
}
if (extent === 'first-span') {
  await import('@anthropic-ai/sdk');
  (await import('@opentelemetry/api')).trace.getTracer('app').startSpan('first').end();
}
// Delivery is not start-up.
process.exit();

export {};

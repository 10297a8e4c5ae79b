import { ROOT_CONTEXT, trace } from '@opentelemetry/api';
import { BasicTracerProvider } from 'sdk-trace-1';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/support/files.js';
import { startReceiver } from '../../../test/support/servers.js';
import { JournalSpanProcessor } from '../src/index.js';

test("the journal keeps and delivers the spans of OpenTelemetry's 1.x SDK", async () => {
  const receiver = await startReceiver();
  const processor = new JournalSpanProcessor({ home: scratch(), endpoint: receiver.url });
  const provider = new BasicTracerProvider({ spanProcessors: [processor] });
  const tracer = provider.getTracer('flows', '1.2.3');
  const parent = tracer.startSpan('flow');
  const options = { attributes: { steps: 2 }, links: [{ context: parent.spanContext() }] };
  tracer.startSpan('step', options, trace.setSpan(ROOT_CONTEXT, parent)).addEvent('retried').end();
  parent.end();
  await provider.shutdown();

  const { traceId, spanId } = parent.spanContext();
  const shared = { traceId, scope: 'flows', resource: { 'telemetry.sdk.version': '1.30.1' } };
  expect(receiver.spans).toMatchObject([
    {
      ...shared,
      name: 'step',
      parentSpanId: spanId,
      attributes: { steps: 2 },
      events: [{ name: 'retried' }],
      links: [{ spanId }],
    },
    { ...shared, name: 'flow', spanId },
  ]);
  expect(receiver.spans[1].parentSpanId).toBeUndefined();
});

// Ends spans like a turn's under one processor. It prints the CPU microseconds of a span, delivery
// included, and then the part of that which the app spends in end().

import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import { classify, turnAttributes } from '@thinkspan/core';
import { JournalSpanProcessor } from 'thinkspan';

const [BATCHES, SPANS_A_BATCH] = [20, 500];
const processor =
  process.argv[2] === 'journal'
    ? new JournalSpanProcessor()
    : new BatchSpanProcessor({ exporter: new OTLPTraceExporter() });
const tracer = new TracerProvider({ spanProcessors: [processor] }).getTracer('app');
const turn = {
  id: 'msg_0123456789abcdefghijklmn',
  model: 'claude-opus-5-6',
  finishReason: 'end_turn',
  blocks: [{ textLength: 0, signature: 'S' }],
  reasoningTokens: 40,
  usage: { input: 900, output: 60, cacheRead: 800, cacheWrite: 50 },
};
const attributes = turnAttributes(turn, classify(turn));

async function endMany(): Promise<number> {
  let blockedMs = 0;
  for (let batch = 0; batch < BATCHES; batch++) {
    const started = performance.now();
    for (let index = 0; index < SPANS_A_BATCH; index++) tracer.startSpan('chat', { attributes }).end();
    blockedMs += performance.now() - started;
    await processor.forceFlush();
  }
  return blockedMs * 1000;
}

await endMany();
const before = process.cpuUsage();
const blocked = await endMany();
const { user, system } = process.cpuUsage(before);
console.log([user + system, blocked].map((total) => total / (BATCHES * SPANS_A_BATCH)).join(' '));

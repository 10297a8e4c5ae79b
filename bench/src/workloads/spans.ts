// Ends spans like a turn's under one processor. It reports the CPU microseconds of a span, delivery
// included, or with `blocked` the time that the app spends on it.

import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import { classify, turnAttributes } from '@thinkspan/core';
import { JournalSpanProcessor } from 'thinkspan';
import { cpuMicroseconds, serveRounds } from '../rounds.js';

const [kind, figure] = process.argv.slice(2);
const [BATCHES, SPANS_A_BATCH] = [4, 500];
const processor =
  kind === 'journal'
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

serveRounds(
  async () =>
    (await (figure === 'blocked' ? endMany() : cpuMicroseconds(endMany))) / (BATCHES * SPANS_A_BATCH),
);

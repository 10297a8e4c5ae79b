// Makes calls on the real SDK under one tracer, and reports the CPU microseconds of a call.
// Responses come from memory, since the cost of HTTP would flatter every tracer alike.

import { createRequire } from 'node:module';
import Anthropic from '@anthropic-ai/sdk';
import { ExportResultCode } from '@opentelemetry/core';
import { NodeSDK } from '@opentelemetry/sdk-node';
import { BatchSpanProcessor } from '@opentelemetry/sdk-trace';
import { message, text, thinking, toEvents, toSse } from '../../../examples/scripted-api.js';
import { cpuMicroseconds, serveRounds } from '../rounds.js';

const [tracer = '', work = '', peers = ''] = process.argv.slice(2);
const WORK = {
  small: { calls: 500, history: 1, deltas: 0 },
  stream: { calls: 12, history: 1, deltas: 2000 },
  history: { calls: 80, history: 500, deltas: 0 },
};
const { calls, history, deltas } = WORK[work as keyof typeof WORK];

let spans = 0;
const processor = new BatchSpanProcessor({
  exporter: {
    export(batch, done) {
      spans += batch.length;
      done({ code: ExportResultCode.SUCCESS });
    },
    shutdown: () => Promise.resolve(),
  },
});
const sdk = new NodeSDK({
  spanProcessors: [processor],
  autoDetectResources: false,
  metricReaders: [],
  logRecordProcessors: [],
});
if (tracer !== 'bare') sdk.start();

interface Peer {
  new (config?: object): Record<'manuallyInstrument' | 'manualPatch', (sdk: unknown) => void>;
  updateConfig(config: object): void;
}
const peer = (module: string, name: string) =>
  (createRequire(peers)(module) as Record<string, Peer>)[name] ?? process.exit(1);
if (tracer === 'thinkspan') await import('thinkspan/register');
if (tracer === 'openinference') {
  const Instrumentation = peer(
    '@arizeai/openinference-instrumentation-anthropic',
    'AnthropicInstrumentation',
  );
  new Instrumentation({ traceConfig: { hideInputs: true, hideOutputs: true } }).manuallyInstrument(Anthropic);
}
if (tracer === 'openlit') {
  // Its init() would download a price list and start exporters of its own.
  peer('./node_modules/openlit/dist/config', 'default').updateConfig({ captureMessageContent: false });
  const Instrumentation = peer('./node_modules/openlit/dist/instrumentation/anthropic', 'default');
  new Instrumentation().manualPatch({ Anthropic });
}

const words = 'word '.repeat(deltas / 2 || 40);
const reply = message([thinking(words, 'S'.repeat(1000)), text(words)]);
const body = deltas ? toSse(toEvents(reply, (whole) => whole.split(/(?<= )/))) : JSON.stringify(reply);
const headers = { 'content-type': deltas ? 'text/event-stream' : 'application/json' };
const client = new Anthropic({
  fetch: () => Promise.resolve(new Response(body, { headers })),
  // The peers make spans of their own, so each tracer makes one span a call.
  openTelemetry: tracer === 'sdk' || tracer === 'thinkspan' ? undefined : false,
});
const messages = Array.from({ length: history }, (_, index): Anthropic.MessageParam => ({
  role: index % 2 ? 'assistant' : 'user',
  content: [{ type: 'text', text: 'word '.repeat(200) }],
}));
const params = { model: 'claude-opus-5-6', max_tokens: 1000, messages };

let events = 0;
async function callMany(): Promise<void> {
  for (let call = 0; call < calls; call++) {
    if (deltas)
      for await (const event of await client.messages.create({ ...params, stream: true }))
        events += Number(event.type === 'content_block_delta');
    else await client.messages.create(params);
    await new Promise(setImmediate);
  }
  await processor.forceFlush();
}

serveRounds(async () => {
  spans = events = 0;
  const total = await cpuMicroseconds(callMany);
  if (spans !== (tracer === 'bare' ? 0 : calls) || events < deltas * calls)
    throw new Error(`${String(spans)} spans and ${String(events)} events.`);
  return total / calls;
});

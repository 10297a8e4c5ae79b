// Makes calls on the real SDK under one tracer, and prints the CPU microseconds of a call.
// Responses come from memory, since the cost of HTTP would flatter every tracer alike.

import { createRequire } from 'node:module';
import Anthropic from '@anthropic-ai/sdk';
import { ExportResultCode } from '@opentelemetry/core';
import { NodeSDK } from '@opentelemetry/sdk-node';
import { BatchSpanProcessor } from '@opentelemetry/sdk-trace';
import { message, text, thinking, toEvents, toSse } from '../../../examples/scripted-api.js';

const [tracer = '', work = '', peers = ''] = process.argv.slice(2);
const WORK = {
  small: { calls: 6000, history: 1, deltas: 0 },
  stream: { calls: 60, history: 1, deltas: 2000 },
  history: { calls: 400, history: 500, deltas: 0 },
};
const { calls, history, deltas } = WORK[work as keyof typeof WORK];

let spans = 0;
const spanProcessors = [
  new BatchSpanProcessor({
    maxQueueSize: calls * 2,
    exporter: {
      export(batch, done) {
        spans += batch.length;
        done({ code: ExportResultCode.SUCCESS });
      },
      shutdown: () => Promise.resolve(),
    },
  }),
];
const sdk = new NodeSDK({
  spanProcessors,
  autoDetectResources: false,
  metricReaders: [],
  logRecordProcessors: [],
});
if (tracer !== 'bare') sdk.start();

type Peer = new (config?: object) => Record<'manuallyInstrument' | 'manualPatch', (sdk: unknown) => void>;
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
  new (peer('./node_modules/openlit/dist/instrumentation/anthropic', 'default'))().manualPatch(Anthropic);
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
}

await callMany();
const before = process.cpuUsage();
await callMany();
const { user, system } = process.cpuUsage(before);
await sdk.shutdown();
if (spans !== (tracer === 'bare' ? 0 : calls * 2) || events < deltas * calls * 2)
  throw new Error(`${String(spans)} spans and ${String(events)} events.`);
console.log((user + system) / calls);

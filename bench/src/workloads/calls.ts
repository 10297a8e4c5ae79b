// Makes calls on Anthropic's real SDK under one tracer, and reports the CPU microseconds of a call.
// Responses come from memory, since the cost of HTTP would flatter every tracer alike.

import Anthropic from '@anthropic-ai/sdk';
import { message, text, thinking, toEvents, toSse } from '../../../examples/scripted-api.js';
import { peer, serveCalls, tracer, WITHOUT_CONTENT, work } from '../traced-calls.js';

const WORK = {
  small: { calls: 200, history: 1, deltas: 0 },
  stream: { calls: 4, history: 1, deltas: 2000 },
  history: { calls: 20, history: 500, deltas: 0 },
};
const { calls, history, deltas } = WORK[work as keyof typeof WORK];

if (tracer === 'openinference') {
  const Instrumentation = peer(
    '@arizeai/openinference-instrumentation-anthropic',
    'AnthropicInstrumentation',
  );
  new Instrumentation(WITHOUT_CONTENT).manuallyInstrument(Anthropic);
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
  fetch(_url, init) {
    // A real fetch encodes the request. Otherwise only a tracer that reads it would pay for joining its string.
    Buffer.from(init?.body as string);
    return Promise.resolve(new Response(body, { headers }));
  },
  // The peers make spans of their own, so each tracer makes one span a call.
  openTelemetry: tracer === 'sdk' || tracer === 'thinkspan' ? undefined : false,
});
const messages = Array.from({ length: history }, (_, index): Anthropic.MessageParam => ({
  role: index % 2 ? 'assistant' : 'user',
  content: [{ type: 'text', text: 'word '.repeat(200) }],
}));
const params = { model: 'claude-opus-5-6', max_tokens: 1000, messages };

serveCalls(calls, deltas, async () => {
  let read = 0;
  if (deltas)
    for await (const event of await client.messages.create({ ...params, stream: true }))
      read += Number(event.type === 'content_block_delta' && event.delta.type !== 'signature_delta');
  else await client.messages.create(params);
  return read;
});

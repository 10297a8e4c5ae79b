import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http2';
import { text } from 'node:stream/consumers';
import {
  BedrockRuntimeClient,
  ConverseCommand,
  ConverseStreamCommand,
  InvokeModelCommand,
  InvokeModelWithResponseStreamCommand,
} from '@aws-sdk/client-bedrock-runtime';
import { expect, onTestFinished, test } from 'vitest';
import { message, thinking, toEvents } from '../../../examples/scripted-api.js';
import { awsEvents } from '../../../test/support/vendors.js';
import { instrument, ThinkspanInstrumentation } from '../src/index.js';
import { chats, collect, marksOf, recorder, tools } from './harness.js';

const modelId = 'us.anthropic.claude-opus-5-v1:0';
const usage = { inputTokens: 5, outputTokens: 9 };
const block = (type, fields) => ({ [`contentBlock${type}`]: { contentBlockIndex: 0, ...fields } });
const toolUse = { toolUseId: 'call', name: 'lookup', input: {} };
const claude = message([thinking('Hm.')]);
const BODIES = {
  converse: JSON.stringify({
    output: {
      message: {
        role: 'assistant',
        content: [{ reasoningContent: { redactedContent: btoa('blob') } }, { toolUse }],
      },
    },
    stopReason: 'tool_use',
    usage,
  }),
  'converse-stream': awsEvents(
    { messageStart: { role: 'assistant' } },
    block('Delta', { delta: { reasoningContent: { text: 'Hm.' } } }),
    block('Stop'),
    { messageStop: { stopReason: 'end_turn' } },
    { metadata: { usage } },
  ),
  invoke: JSON.stringify(claude),
  'invoke-with-response-stream': awsEvents(
    ...toEvents(claude).map((event) => ({ chunk: { bytes: btoa(JSON.stringify(event)) } })),
  ),
};

async function connect() {
  const seen = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    seen.push({ body, signed: request.headers['x-amz-content-sha256'] });
    if (request.url.includes('missing') || (request.url.includes('refusing') && body.includes('display')))
      response.writeHead(400, { 'x-amzn-errortype': 'ValidationException' }).end('{}');
    else response.end(BODIES[request.url.split('/').at(-1)]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const options = {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    region: 'us-east-1',
    credentials: { accessKeyId: 'dummy', secretAccessKey: 'dummy' },
  };
  return {
    seen,
    bare: new BedrockRuntimeClient(options),
    client: instrument(instrument(new BedrockRuntimeClient(options))),
  };
}

test('a Converse loop is one trace, and the app gets the same values', async () => {
  const loop = async (client) => {
    const messages = [{ role: 'user', content: [{ text: 'Go.' }] }];
    const { output } = await client.send(new ConverseCommand({ modelId, messages }));
    messages.push(output.message, {
      role: 'user',
      content: [{ toolResult: { toolUseId: 'call', status: 'error', content: [] } }],
    });
    return [
      output,
      await collect((await client.send(new ConverseStreamCommand({ modelId, messages }))).stream),
    ];
  };
  const { bare, client } = await connect();
  expect(await loop(client)).toEqual(await loop(bare));
  expect(chats().map(marksOf)).toMatchObject([
    { source: 'aws-sdk', api: 'bedrock-converse', cause: 'redacted', 'signature.lengths': [8] },
    { visibility: 'summarized' },
  ]);
  expect(chats()[1].attributes).toMatchObject({
    'gen_ai.response.model': modelId,
    'gen_ai.usage.output_tokens': 9,
  });
  expect(tools().map(marksOf)).toMatchObject([{ 'tool.outcome': 'error', visibility: 'encrypted' }]);
  expect(new Set(recorder.spans.map((span) => span.spanContext().traceId)).size).toBe(1);
});

test('Claude is read through InvokeModel too', async () => {
  const { client } = await connect();
  const input = { modelId, body: JSON.stringify({ anthropic_version: 'bedrock-2023-05-31', messages: [] }) };
  await client.send(new InvokeModelCommand(input));
  await collect((await client.send(new InvokeModelWithResponseStreamCommand(input))).body);
  expect(chats().map(marksOf)).toMatchObject(
    Array(2).fill({ api: 'anthropic-messages', visibility: 'summarized' }),
  );
});

test('an error and an early break each end their span', async () => {
  const { client } = await connect();
  await expect(client.send(new ConverseCommand({ modelId: 'missing' }))).rejects.toMatchObject({
    name: 'ValidationException',
  });
  for await (const event of (await client.send(new ConverseStreamCommand({ modelId }))).stream)
    if (event.messageStart) break;
  expect(chats().map((span) => [marksOf(span).cause, span.attributes['error.type']])).toEqual([
    ['request_failed', 'ValidationException'],
    ['interrupted', undefined],
  ]);
});

test('a summary is asked for before the request is signed, and a refusal with its retry is one turn', async () => {
  new ThinkspanInstrumentation({ summaries: 'ask', enabled: false });
  const { client, seen } = await connect();
  const body = '{"anthropic_version":"bedrock-2023-05-31", "messages":[]}';
  await client.send(new ConverseCommand(Object.freeze({ modelId })));
  for (const id of [modelId, 'claude-refusing-5', 'claude-refusing-5'])
    await client.send(new InvokeModelCommand({ modelId: id, body: Buffer.from(body) }));
  const thinking = '"thinking":{"type":"adaptive","display":"summarized"}';
  const asked = body.replace(/}$/, `,${thinking}}`);
  expect(seen).toEqual(
    [`{"additionalModelRequestFields":{${thinking}}}`, asked, asked, body, body].map((sent) => ({
      body: sent,
      signed: createHash('sha256').update(sent).digest('hex'),
    })),
  );
  expect(chats().map((span) => span.attributes['thinkspan.reasoning.asked'])).toEqual([
    true,
    true,
    undefined,
    undefined,
  ]);
});

// The real clients, with only the one import. They need Node.js 22, and so run on 24.

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runApp } from '../support/apps.js';
import { PEERS } from '../support/claude-code.js';
import { scratch, writeFiles } from '../support/files.js';
import { createPeerApp, NODE_24, onNode24 } from '../support/peers.js';
import { eventually, run, start } from '../support/processes.js';
import { ofOperation, startApi, startReceiver } from '../support/servers.js';
import { describeSpan, freePort } from '../support/stack.js';
import { lookupLoop } from '../support/vendors.js';

const app = createPeerApp();

const aiSdk = (model, setUp = '') => `
  import { generateText, registerTelemetry, stepCountIs, streamText, tool } from 'ai';
  import { createAnthropic } from '@ai-sdk/anthropic';
  import { openai } from '@ai-sdk/openai';
  import { OpenTelemetry } from '@ai-sdk/otel';
  import { z } from 'zod';
  ${setUp}
  const anthropic = createAnthropic({ baseURL: process.env.OPENAI_BASE_URL });
  const lookup = tool({ inputSchema: z.object({}), execute: async () => 'RESULT' });
  const options = { model: ${model}, prompt: 'Go.', maxOutputTokens: 99, tools: { lookup }, stopWhen: stepCountIs(3) };
  await (stream ? streamText(options).text : generateText(options));`;
const TELEMETRY = 'registerTelemetry(new OpenTelemetry());';

const CLIENTS = {
  'openai, Responses': `
    import OpenAI from 'openai';
    const { responses } = new OpenAI();
    const ask = (body) => stream ? responses.stream({ model: 'gpt-5.6', ...body }).finalResponse() : responses.create({ model: 'gpt-5.6', ...body });
    const { id, output } = await ask({ input: 'Go.' });
    await ask({ previous_response_id: id, input: [{ type: 'function_call_output', call_id: output[1].call_id, output: 'RESULT' }] });`,
  'openai, Chat Completions': `
    import OpenAI from 'openai';
    const tools = [{ type: 'function', function: { name: 'lookup', parameters: {}, function: () => 'RESULT' } }];
    await new OpenAI().chat.completions.runTools({ model: 'gpt-5.6', messages: [{ role: 'user', content: 'Go.' }], tools, stream }).done();`,
  '@openai/agents': `
    import { Agent, run, setTracingDisabled, tool } from '@openai/agents';
    import { z } from 'zod';
    setTracingDisabled(true);
    const lookup = tool({ name: 'lookup', description: '', parameters: z.object({}), execute: () => 'RESULT' });
    await (await run(new Agent({ name: 'agent', model: 'gpt-5.6', tools: [lookup] }), 'Go.', { stream })).completed;`,
  '@google/genai': `
    import { GoogleGenAI } from '@google/genai';
    const chat = new GoogleGenAI({ apiKey: 'dummy', httpOptions: { baseUrl: process.env.ANTHROPIC_BASE_URL } }).chats.create({ model: 'gemini-3-pro' });
    for (const message of ['Go.', { functionResponse: { name: 'lookup', response: { output: 'RESULT' } } }]) {
      if (stream) for await (const chunk of await chat.sendMessageStream({ message })) void chunk;
      else await chat.sendMessage({ message });
    }`,
  'ai, with OpenAI': aiSdk(`openai('gpt-5.6')`),
  'ai, with Anthropic': aiSdk(`anthropic('claude-opus-5-6')`),
  'ai, with its own telemetry': aiSdk(`openai('gpt-5.6')`, TELEMETRY),
  'ai, with its own telemetry and Chat Completions': aiSdk(`openai.chat('gpt-5.6')`, TELEMETRY),
  'LangChain, Chat Completions': `
    import { ChatOpenAI } from '@langchain/openai';
    const model = new ChatOpenAI({ model: 'gpt-5', useResponsesApi: false });
    // Not the streaming option, with which LangChain downloads a tokenizer.
    const ask = async (messages) => {
      if (!stream) return model.invoke(messages);
      let whole;
      for await (const chunk of await model.stream(messages)) whole = whole?.concat(chunk) ?? chunk;
      return whole;
    };
    const question = { role: 'user', content: 'Go.' };
    const answer = await ask([question]);
    await ask([question, answer, { role: 'tool', content: 'RESULT', tool_call_id: answer.tool_calls[0].id }]);`,
};

function expectLoop(spans, hidden) {
  const ours = [...ofOperation(spans, 'chat'), ...ofOperation(spans, 'execute_tool')];
  expect(ours.map(describeSpan).sort()).toEqual(
    [`chat ${hidden}`, 'chat summarized', `lookup ${hidden}`].sort(),
  );
  expect(ours.at(-1).attributes['thinkspan.tool.outcome']).toBe('ok');
  expect(new Set(ours.map(({ traceId }) => traceId)).size).toBe(1);
}

test.each(
  Object.keys(CLIENTS).flatMap((name) => [
    [name, false],
    [name, true],
  ]),
)('%s (streamed: %s) gives one marked span a call, and its loop is one trace', async (name, stream) => {
  writeFiles(app, { 'app.mjs': `import 'thinkspan/register'; const stream = ${stream}; ${CLIENTS[name]}` });
  const result = await runApp(app, ['app.mjs'], {
    script: lookupLoop,
    runtime: onNode24,
  });
  expect(result).toMatchObject({ code: 0, stderr: '' });
  expectLoop(result.spans, name.includes('Chat') ? 'withheld not_returned' : 'encrypted model_default');
  // OpenAI's Chat Completions give nothing to send back.
  const carried = result.spans.flatMap(({ attributes }) => attributes['thinkspan.reasoning.carried'] ?? []);
  expect(carried).toEqual(name.includes('Chat') ? [] : ['kept']);
});

test("Anthropic's SDK is traced inside a built Next.js app, with Thinkspan's provider and with the app's", async () => {
  writeFiles(app, {
    'package.json': '{"private":true}',
    'instrumentation.js': `export async function register() {
      if (process.env.NEXT_RUNTIME !== 'nodejs') return;
      await import('thinkspan/register');
      if (process.env.OWN_PROVIDER) await import('./provider.js');
    }`,
    'provider.js': `import { NodeSDK } from '@opentelemetry/sdk-node';
      new NodeSDK({ autoDetectResources: false, metricReaders: [], logRecordProcessors: [] }).start();`,
    'app/route.js': `import Anthropic from '@anthropic-ai/sdk';
      export async function POST() {
        const { messages } = new Anthropic();
        const params = { model: 'claude-opus-5-6', max_tokens: 99, messages: [{ role: 'user', content: 'Go.' }] };
        const { content } = await messages.create(params);
        params.messages.push({ role: 'assistant', content }, { role: 'user', content: [{ type: 'tool_result', tool_use_id: content[1].id, content: 'RESULT' }] });
        return Response.json(await messages.stream(params).finalMessage());
      }`,
  });
  const next = join(PEERS, 'next/dist/bin/next');
  const quiet = { NEXT_TELEMETRY_DISABLED: '1', NODE_ENV: 'production' };
  const built = await run(NODE_24, [next, 'build'], { cwd: app, env: quiet });
  expect(built.code, built.stdout + built.stderr).toBe(0);

  for (const own of ['', '1']) {
    const [api, receiver, port] = [await startApi(lookupLoop), await startReceiver(), await freePort()];
    const env = {
      ...quiet,
      OWN_PROVIDER: own,
      ANTHROPIC_BASE_URL: api.url,
      THINKSPAN_HOME: scratch(),
      OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_BSP_SCHEDULE_DELAY: '100',
    };
    const server = start(NODE_24, [next, 'start', '-H', '127.0.0.1', '-p', String(port)], { cwd: app, env });
    await eventually(() => server.output.stdout).toContain('Ready');
    for (let request = 0; request < 3; request++) {
      expect((await fetch(`http://127.0.0.1:${port}`, { method: 'POST' })).status).toBe(200);
      await eventually(() => receiver.spans.map(describeSpan)).toContain('chat summarized');
      expectLoop(receiver.spans.splice(0), 'encrypted model_default');
    }
    expect(server.output.stderr.match(/^thinkspan: .*/gm) ?? []).toEqual(
      own ? [expect.stringContaining('spans now go there')] : [],
    );
  }
});

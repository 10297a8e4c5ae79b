// Other APIs on a model's path, mislabelled responses, and input of a size that no model gives.

import { GCProfiler, getHeapStatistics } from 'node:v8';
import { MAX_NAME_CHARS } from '@thinkspan/helpers';
import { describe, expect, test } from 'vitest';
import { message } from '../../../examples/scripted-api.js';
import { toCompletion, toCompletionEvents, toResponse } from '../../../examples/scripted-openai.js';
import { toGemini } from '../../../test/support/vendors.js';
import { runtime } from '../src/runtime.js';
import { chats, marksOf, recorder, reset, tools } from './harness.js';
import { exchange, sse, theTurn } from './wire.js';

const messages = [{ role: 'user', content: 'Go.' }];
const GEMINI = '/models/gemini-3-pro:generateContent';
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe("another API on a model's path", () => {
  const agent = 'claude.5@shop.example';
  describe.each([
    ['/surveys/7/responses', { prompt: 'How was it?', input: 'Fine.' }, { id: 'r', output: [] }],
    ['/responses', { model: 'Roadster', input: 'Fine.' }, { status: 'queued', id: 'r', output: [] }],
    ['/crm/interactions', { agent, input: 'Called.' }, { id: 'i', status: 'completed', agent, steps: [] }],
    ['/interactions', { agent: 'Claude', input: '' }, { id: 'i', object: 'interaction', status: 'queued' }],
    ['/api/generate', { model: 'sdxl', prompt: 'A cat.' }, { done: true, url: '/cat.png' }],
    ['/api/generate', { model: 'gemini-3-pro-image', prompt: 'A cat.' }, [{ done: false, progress: 1 }]],
    ['/sms/messages', { model: 'reminder', messages: [{ to: '1' }] }, { content: [{ text: 'Sent.' }] }],
  ])('%s, sent %j,', (url, request, body) => {
    test.each([200, 500])('has no span under status %d, nor when it is fetched later', async (status) => {
      await exchange({ url, request, body, status });
      await exchange({ url: `${url}/1`, method: 'GET', body, status });
      runtime().recorder.abandonAll();
      expect(recorder.started).toBe(0);
    });
  });

  const model = 'our-own';
  test.each([
    ['/responses', { model, input: 'Go.' }, toResponse({ model })],
    ['/messages', { model, messages }, message([], { model })],
    ['/interactions', { model, input: '' }, { model, status: 'completed', usage: { total_input_tokens: 1 } }],
    ['/api/generate', { model, prompt: 'Go.' }, { done: true, response: 'Hi.', eval_count: 2 }],
  ])('is told from a model of any name at %s by the response', async (url, request, body) => {
    await exchange({ url, request, body });
    expect(chats().map(({ name }) => name)).toEqual(['chat our-own']);
  });

  test.each([
    ['its name', '/responses', { model: 'gpt-4o', input: '' }],
    ['its name, in Ollama', '/api/chat', { model: 'llama3.2', messages }],
    ['its host', 'https://shop.openai.azure.com/openai/v1/responses', { model, input: '' }],
    ['its limit on tokens', '/messages', { model, messages, max_tokens: 9 }],
    ['a path that nothing else has', '/chat/completions', { model, messages }],
  ])('is told from a failed call to a model by %s', async (_sign, url, request) => {
    await exchange({ url, request, body: {}, status: 429 });
    expect(theTurn()).toMatchObject({ cause: 'request_failed', error: '429' });
  });
});

describe('a response is read for what it is', () => {
  const qwen = { model: 'qwen3', reasoning: 'Hm.' };
  const lines = [{ message: { thinking: 'Hm.' }, done: false }, { done: true }];
  test.each([
    ['events labelled as JSON', '/chat/completions', `\uFEFF\n${sse(...toCompletionEvents(qwen))}`],
    ['JSON labelled as events', '/chat/completions', toCompletion(qwen), 'text/event-stream'],
    ['lines labelled as JSON', '/api/chat', lines.map((line) => JSON.stringify(line)).join('\n')],
    ['one value in place of lines', '/api/chat', JSON.stringify({ ...lines[0], done: true }, null, 2)],
    ['<thinking>', '/chat/completions', toCompletion({ model: 'qwen3', text: '<thinking>Hm.</thinking>' })],
    ['<mm:think>', '/chat/completions', toCompletion({ model: 'minimax-m3', text: '<mm:think>Hm.' })],
  ])('%s', async (_name, url, body, contentType = 'application/json') => {
    await exchange({
      url,
      request: { model: 'qwen3', messages, stream: true },
      body,
      contentType,
      sizes: [2],
    });
    expect(theTurn()).toMatchObject({ visibility: 'full', readable_chars: 3 });
  });

  test.each([
    [25, 20],
    [33, 28],
  ])(
    "Gemini's numbered finish reason, and a total of %d with an output of %d",
    async (total, outputTokens) => {
      const counts = { promptTokenCount: 5, candidatesTokenCount: 20, thoughtsTokenCount: 8 };
      const body = {
        candidates: [{ finishReason: 2 }],
        usageMetadata: { ...counts, totalTokenCount: total },
      };
      await exchange({ url: `https://aiplatform.eu.rep.googleapis.com${GEMINI}`, request: {}, body });
      expect(theTurn()).toMatchObject({ visibility: 'withheld', 'turn.hit_limit': true, outputTokens });
      expect(chats()[0].attributes['gen_ai.provider.name']).toBe('gcp.vertex_ai');
    },
  );

  test("Bedrock's own field for the effort", async () => {
    await exchange({ url: '/model/m/converse', request: { outputConfig: { effort: 'low' } }, body: {} });
    expect(chats()[0].attributes['gen_ai.request.reasoning.level']).toBe('low');
  });
});

describe('a long name is cut', () => {
  const long = 'x'.repeat(100_000);
  const [id, model, name] = [long, long, long];
  const call = { type: 'function_call', id, call_id: id, name, namespace: name };
  test.each([
    [
      '/messages',
      { max_tokens: 1, thinking: { display: long }, output_config: { effort: long } },
      message(
        [
          { type: 'fallback', to: { model } },
          { type: 'tool_use', id, name },
        ],
        { id, model, stop_reason: long },
      ),
    ],
    [
      '/responses',
      { input: '', reasoning: { effort: long } },
      { id, model, object: 'response', status: long, output: [call] },
    ],
    [
      `/deployments/${long}/chat/completions`,
      { model: null },
      toCompletion({ model, calls: [{ id, name }] }),
    ],
    [
      `/models/${long}:generateContent`,
      {},
      { ...toGemini({ model, calls: [{ id, name }] }), responseId: id },
    ],
    ['/interactions', { input: '' }, { id, model, status: long, steps: [call] }],
    [
      `/model/${long}/converse`,
      {},
      { output: { message: { content: [{ toolUse: { toolUseId: id, name } }] } }, stopReason: long },
    ],
    [
      '/api/chat',
      { think: long },
      { model, done: true, done_reason: long, message: { tool_calls: [{ id, function: { name } }] } },
    ],
  ])('in format %#', async (url, request, body) => {
    await exchange({ url, request: { model, messages, ...request }, body });
    expect(theTurn().toolCalls).toBe(1);
    const values = recorder.spans.flatMap((span) => [
      span.name.replace(/^\S+ /, ''),
      ...Object.values(span.attributes).flat(),
    ]);
    expect(Math.max(...values.map((value) => String(value).length))).toBe(MAX_NAME_CHARS);
  });
});

/** The bytes that `run` allocates. They count its work, whatever else the machine is doing. */
async function allocatedBy(run) {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  await run();
  const kept = getHeapStatistics().used_heap_size - before;
  const used = ({ heapStatistics }) => heapStatistics.usedHeapSize;
  return profiler.stop().statistics.reduce((sum, gc) => sum + used(gc.beforeGC) - used(gc.afterGC), kept);
}

describe('calls with no id', () => {
  const askGemini = (contents, body) => exchange({ url: GEMINI, request: { contents }, body });
  const lists = (count, model = 'm') => toGemini({ model, calls: times(count, () => ({ name: 'list' })) });
  const answers = (count, failing) => ({
    parts: times(count, (index) => ({
      functionResponse: { name: 'list', response: { error: index === failing } },
    })),
  });
  const prompt = (text) => ({ parts: [{ text }] });

  test.each([
    [
      "pieces of Gemini's arguments",
      500,
      (count) => {
        const partialArgs = times(count, (index) => ({ jsonPath: `$.k${index}`, numberValue: 1 }));
        const parts = [{ functionCall: { name: 'list', partialArgs } }];
        return askGemini([], { candidates: [{ content: { parts }, finishReason: 'STOP' }] });
      },
    ],
    [
      "pieces of Chat's arguments",
      500,
      (count) => {
        const piece = { index: 0, function: { name: 'list', arguments: 'x'.repeat(400) } };
        const body = [...times(count, () => ({ choices: [{ delta: { tool_calls: [piece] } }] })), '[DONE]'];
        return exchange({ url: '/chat/completions', request: { messages }, body });
      },
    ],
    ['unanswered calls', 1500, (count) => askGemini([], lists(count))],
    [
      'answered calls',
      500,
      async (count) => {
        const body = lists(count);
        await askGemini([prompt('Go.')], body);
        await askGemini([prompt('Go.'), body.candidates[0].content, answers(count)], lists(0));
      },
    ],
  ])('four times as many %s are about four times the work', async (_name, count, run) => {
    const workFor = (size) =>
      allocatedBy(async () => {
        await run(size);
        expect(endedTools()).toBeGreaterThan(0);
        reset();
      });
    // The first run also pays for compiling.
    await workFor(count);
    const small = await workFor(count);
    const ratio = (await workFor(4 * count)) / small;
    expect(ratio).toBeLessThan(6);
  });

  function endedTools() {
    runtime().recorder.abandonAll();
    return tools().length;
  }

  test('of one turn are answered in order, however many there are', async () => {
    const body = lists(200);
    await askGemini([prompt('Many.')], body);
    await askGemini([prompt('Many.'), body.candidates[0].content, answers(200, 100)], lists(0));
    expect(tools().map((span) => marksOf(span)['tool.outcome'])).toEqual(
      times(200, (index) => (index === 100 ? 'error' : 'ok')),
    );
  });

  test('of many loops at once each find their own turn', async () => {
    const names = times(100, (index) => `loop ${(index * 37 + 50) % 100}`);
    for (const name of names.toSorted()) await askGemini([prompt(name)], lists(1, name));
    for (const name of names)
      await askGemini([prompt(name), lists(1).candidates[0].content, answers(1)], lists(0));
    expect(tools().map(({ attributes }) => attributes['gen_ai.response.model'])).toEqual(names);
  });
});

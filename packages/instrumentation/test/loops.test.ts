// Tool loops in which ids do not tell the calls apart.

import { describe, expect, test } from 'vitest';
import { message, text } from '../../../examples/scripted-api.js';
import { toCompletion, toResponse } from '../../../examples/scripted-openai.js';
import { toGemini } from '../../../test/support/vendors.js';
import { shutdown, traceTool } from '../src/index.js';
import { chats, marksOf, recorder, tools } from './harness.js';
import { exchange } from './wire.js';

const traceOf = (span) => span.spanContext().traceId;
const user = (content) => ({ role: 'user', content });

/** For each format: its path, the request for a history, a turn that calls `list`, and what the app sends back. */
const FORMATS = {
  anthropic: {
    url: '/v1/messages',
    ask: (messages) => ({ model: 'm', messages }),
    reply: (model, calls) =>
      message(calls ? [{ type: 'tool_use', id: 'list:0', name: 'list', input: {} }] : [text('Done.')], {
        model,
      }),
    answer: ({ content }) => [
      { role: 'assistant', content },
      user([{ type: 'tool_result', tool_use_id: 'list:0' }]),
    ],
  },
  responses: {
    url: '/v1/responses',
    ask: (input) => ({ model: 'm', input }),
    reply: (model, calls) => toResponse({ model, calls: calls ? [{ id: 'list:0', name: 'list' }] : [] }),
    answer: ({ output }) => [...output, { type: 'function_call_output', call_id: 'list:0', output: '' }],
  },
  'chat, with an empty id': {
    url: '/v1/chat/completions',
    ask: (messages) => ({ model: 'm', messages }),
    reply: (model, calls) => toCompletion({ model, calls: calls ? [{ id: '', name: 'list' }] : [] }),
    answer: ({ choices }) => [choices[0].message, { role: 'tool', tool_call_id: '', content: '' }],
  },
  'Gemini, whose client makes up an id': {
    url: '/v1beta/models/m:generateContent',
    ask: (contents) => ({
      contents: contents.map((entry) => (entry.parts ? entry : { parts: [{ text: entry.content }] })),
    }),
    reply: (model, calls) => toGemini({ model, calls: calls ? [{ name: 'list' }] : [] }),
    answer: ({ candidates }) => [
      candidates[0].content,
      { parts: [{ functionResponse: { id: 'made-up', name: 'list', response: {} } }] },
    ],
  },
};

/** A loop that takes one step at each call. Its model's name shows whose spans are whose. */
function startLoop({ url, ask, reply, answer }, name, prompt = name) {
  const history = [user(prompt)];
  return async (calls) => {
    const body = reply(name, calls);
    await exchange({ url, request: ask(history), body });
    if (calls) history.push(...answer(body));
  };
}

function modelsByTrace() {
  const traces = new Map();
  for (const span of recorder.spans)
    traces.set(traceOf(span), [
      ...(traces.get(traceOf(span)) ?? []),
      span.attributes['gen_ai.response.model'],
    ]);
  return [...traces.values()];
}

describe.each(Object.entries(FORMATS))('%s', (name, format) => {
  test.each([
    ['in order', [0, 1]],
    ['in reverse', [1, 0]],
  ])('two loops at once, answered %s, stay apart', async (order, [first, second]) => {
    const loops = ['a', 'b'].map((model) => startLoop(format, model, `${model} ${name} ${order}`));
    for (const step of loops) await step(true);
    for (const calls of [true, false]) for (const index of [first, second]) await loops[index](calls);
    await shutdown();
    expect(tools().map((span) => marksOf(span)['tool.outcome'])).toEqual(['ok', 'ok', 'ok', 'ok']);
    expect(modelsByTrace()).toEqual([Array(5).fill('a'), Array(5).fill('b')]);
  });

  test('two loops that are alike in every way still give two traces', async () => {
    const loops = [0, 1].map(() => startLoop(format, 'same'));
    for (const calls of [true, false]) for (const step of loops) await step(calls);
    await shutdown();
    expect(tools().map((span) => marksOf(span)['tool.outcome'])).toEqual(['ok', 'ok']);
    expect(modelsByTrace().map(({ length }) => length)).toEqual([3, 3]);
  });
});

describe('the Responses API', () => {
  const send = (request, body) =>
    exchange({ url: '/v1/responses', request: { model: 'm', ...request }, body });
  const output = (call_id) => ({ type: 'function_call_output', call_id, output: '' });

  test('loops whose history is on the server are told apart by the response that they continue', async () => {
    const replies = ['a', 'b'].map((model) => toResponse({ model, calls: [{ id: 'same', name: 'list' }] }));
    for (const reply of replies) await send({ input: 'Go.' }, reply);
    for (const { id, model } of replies)
      await send({ previous_response_id: id, input: [output('same')] }, toResponse({ model }));
    expect(modelsByTrace()).toEqual([Array(3).fill('a'), Array(3).fill('b')]);
  });

  test('each result is found when it follows its own call, and traceTool takes the item as it is', async () => {
    const reply = toResponse({
      model: 'gpt-5',
      reasoning: '',
      calls: [{ name: 'one' }, { name: 'two' }, { name: 'three' }],
    });
    await send({ input: [user('Go.')] }, reply);
    traceTool(reply.output[2], () => undefined);
    const items = reply.output.flatMap((item) => (item.call_id ? [item, output(item.call_id)] : item));
    await send({ input: [user('Go.'), ...items] }, toResponse({ model: 'gpt-5' }));
    expect(
      tools()
        .map((span) => [
          span.name,
          marksOf(span).timing,
          marksOf(span)['tool.outcome'],
          marksOf(span).visibility,
        ])
        .sort(),
    ).toEqual([
      ['execute_tool one', 'inferred', 'ok', 'encrypted'],
      ['execute_tool three', 'inferred', 'ok', 'encrypted'],
      ['execute_tool two', 'measured', 'ok', 'encrypted'],
    ]);
    expect(new Set([...chats(), ...tools()].map(traceOf)).size).toBe(1);
  });
});

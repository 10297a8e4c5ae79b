import { describe, expect, test } from 'vitest';
import { message, text, thinking, toEvents, toolUse } from '../../../examples/scripted-api.js';
import {
  toCompletion,
  toCompletionEvents,
  toResponse,
  toResponseEvents,
} from '../../../examples/scripted-openai.js';
import { awsEvents, toGemini } from '../../../test/support/vendors.js';
import { denyTool, reasoningOf, shutdown } from '../src/index.js';
import { chats, marksOf, recorder, tools } from './harness.js';
import { exchange, theTurn } from './wire.js';

const INPUT = { table: 'users', reason: 'SECRET' };
const JSON_TEXT = JSON.stringify(INPUT);
const name = 'drop_table';
const reply = (model, calls) => ({
  model,
  reasoning: '',
  ...(calls ? { calls: [{ name, input: INPUT }] } : { text: JSON_TEXT }),
});
const anthropic = (calls) => message([thinking(), calls ? toolUse(name, INPUT) : text(JSON_TEXT)]);
const delta = (value) => ({ contentBlockDelta: { contentBlockIndex: 0, delta: value } });
const ollama = (calls) => ({
  model: 'm',
  done: true,
  message: {
    role: 'assistant',
    content: calls ? '' : JSON_TEXT,
    tool_calls: calls ? [{ function: { name, arguments: INPUT } }] : [],
  },
});

/** For each format: its path, a response with a call or with a JSON answer, and where the call is in that. */
const FORMATS = {
  anthropic: ['/v1/messages', anthropic, (body) => body.content[1]],
  'anthropic, streamed': ['/v1/messages', (calls) => toEvents(anthropic(calls), (whole) => [...whole])],
  responses: ['/v1/responses', (calls) => toResponse(reply('gpt-5.6', calls)), (body) => body.output[1]],
  'responses, streamed': ['/v1/responses', (calls) => toResponseEvents(reply('gpt-5.6', calls))],
  chat: [
    '/v1/chat/completions',
    (calls) => toCompletion(reply('gpt-5.6', calls)),
    (body) => body.choices[0].message.tool_calls[0],
  ],
  'chat, streamed': ['/v1/chat/completions', (calls) => toCompletionEvents(reply('gpt-5.6', calls))],
  gemini: [
    '/v1beta/models/m:generateContent',
    (calls) => toGemini(reply('gemini-3', calls)),
    (body) => body.candidates[0].content.parts[0],
  ],
  'gemini, streamed': [
    '/v1beta/models/m:streamGenerateContent?alt=sse',
    (calls) => [toGemini(reply('gemini-3', calls))],
  ],
  interactions: [
    '/v1beta/interactions',
    (calls) => ({
      id: 'i',
      object: 'interaction',
      status: 'completed',
      steps: [
        calls
          ? { type: 'function_call', id: 'c', name, arguments: INPUT }
          : { type: 'model_output', content: [text(JSON_TEXT)] },
      ],
    }),
    (body) => body.steps[0],
  ],
  converse: [
    '/model/m/converse',
    (calls) => ({
      stopReason: 'end_turn',
      output: {
        message: {
          content: [calls ? { toolUse: { toolUseId: 't', name, input: INPUT } } : { text: JSON_TEXT }],
        },
      },
    }),
    (body) => body.output.message.content[0],
  ],
  'converse, streamed': [
    '/model/m/converse-stream',
    (calls) =>
      awsEvents(
        { messageStart: { role: 'assistant' } },
        ...(calls
          ? [{ contentBlockStart: { contentBlockIndex: 0, start: { toolUse: { toolUseId: 't', name } } } }]
          : []),
        ...[...JSON_TEXT].map((piece) => delta(calls ? { toolUse: { input: piece } } : { text: piece })),
        { contentBlockStop: { contentBlockIndex: 0 } },
        { messageStop: { stopReason: 'end_turn' } },
      ),
  ],
  ollama: ['/api/chat', ollama, (body) => body.message.tool_calls[0]],
};

describe.each(Object.entries(FORMATS))('%s', (_format, [url, bodyOf, callIn]) => {
  const replay = async (body) => {
    const contentType = Buffer.isBuffer(body) ? 'application/vnd.amazon.eventstream' : undefined;
    await exchange({
      url,
      request: { model: 'm', messages: [{ role: 'user', content: 'Go.' }], input: [], contents: [] },
      body,
      contentType,
    });
    return body;
  };

  test('a reason in a JSON answer is marked, and is no reasoning', async () => {
    await replay(bodyOf(false));
    expect(theTurn()).toMatchObject({
      'reason.stated': true,
      'reason.chars': 6,
      readable_chars: 0,
    });
  });

  test('a call is marked, with none of its text', async () => {
    await replay(bodyOf(true));
    expect(theTurn()).not.toHaveProperty(['reason.stated']);
    expect(tools().map(marksOf)).toMatchObject([
      { 'tool.sensitive': true, 'reason.stated': true, 'reason.chars': 6 },
    ]);
    expect(JSON.stringify(recorder.spans.map((span) => span.attributes))).not.toContain('SECRET');
  });

  test.runIf(callIn)('reasoningOf knows the call, and denyTool records that it was held', async () => {
    const call = callIn(await replay(bodyOf(true)));
    const marks = marksOf(chats()[0]);
    expect(reasoningOf(call)).toEqual({
      visibility: marks.visibility,
      cause: marks.cause,
      effect: 'destroy',
      sensitive: true,
      stated: true,
    });
    denyTool(call);
    await shutdown();
    expect(tools().map((span) => marksOf(span)['tool.outcome'])).toEqual(['denied']);
  });
});

test('reasoningOf does not vouch for a call that was not seen, even if its id was', async () => {
  const seen = toolUse('Read');
  await exchange({
    url: '/v1/messages',
    request: { model: 'm', messages: [] },
    body: message([thinking('Why.'), seen]),
  });
  for (const call of [toolUse('Bash'), { ...seen, name: 'Bash' }, {}])
    expect(reasoningOf(call)).toEqual({
      visibility: 'unknown',
      cause: 'not_observed',
      effect: 'run',
      sensitive: true,
      stated: false,
    });
});

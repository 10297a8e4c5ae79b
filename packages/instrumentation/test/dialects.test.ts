// Each dialect's particular cases, from the bytes of a response to its span.

import { createHash } from 'node:crypto';
import { MAX_BODY_BYTES } from '@thinkspan/dialects';
import { describe, expect, test } from 'vitest';
import { message, text, thinking, toEvents, toolUse } from '../../../examples/scripted-api.js';
import {
  toCompletion,
  toCompletionEvents,
  toResponse,
  toResponseEvents,
} from '../../../examples/scripted-openai.js';
import { awsEvents } from '../../../test/support/vendors.js';
import { captureContent, chats, recorder, tools } from './harness.js';
import { exchange, sse, theTurn } from './wire.js';

const digest = (signature) => createHash('sha256').update(signature).digest('hex');
const is = (visibility, cause, more) => ({ visibility, ...(cause && { cause }), ...more });
const INTERRUPTED = 'This part of the response was interrupted before it finished.';
const messages = [{ role: 'user', content: 'Go.' }];

const billed = { input_tokens: 5, output_tokens: 9, output_tokens_details: { thinking_tokens: 9 } };
const unfinished = (...blocks) =>
  message([], { stop_reason: 'max_tokens', usage: billed, incomplete_content: blocks });
const mapEvents = (reply, type, change) =>
  toEvents(reply).map((event) => (event.type === type ? change(event) : event));
const fallback = { type: 'fallback', from: { model: 'claude-opus-5-6' }, to: { model: 'claude-haiku-5' } };
const ANTHROPIC = [
  ['the placeholder for an interrupted response', message([thinking(INTERRUPTED)]), is('encrypted')],
  [
    'the placeholder, streamed',
    toEvents(message([thinking(INTERRUPTED)]), (whole) => [...whole]),
    is('encrypted'),
  ],
  [
    'a heading, which this format does not take for a title',
    message([thinking('**Plan**')]),
    is('summarized'),
  ],
  [
    'unfinished thinking',
    unfinished({ type: 'incomplete_thinking', thinking: 'Hm' }),
    is('summarized', '', { 'turn.incomplete': true, 'turn.hit_limit': true }),
  ],
  [
    'unfinished thinking with no text',
    unfinished({ type: 'incomplete_thinking', thinking: '' }),
    is('unknown', 'interrupted'),
  ],
  ['unfinished thinking that is not listed', unfinished(), is('unknown', 'interrupted')],
  [
    'a call that is closed as incomplete',
    mapEvents(message([toolUse('bash')]), 'content_block_stop', (event) => ({ ...event, incomplete: true })),
    { toolCalls: 0 },
  ],
  [
    'an unsigned block before a fallback',
    toEvents(message([thinking('', ''), fallback, thinking('Hm.')])),
    is('summarized'),
  ],
  ['an empty note between tools', message([thinking()]), is('none'), { thinking: { type: 'between_tools' } }],
  [
    'usage that is padded with zeros',
    mapEvents(message([]), 'message_delta', (event) => ({
      ...event,
      usage: { input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 7 },
    })),
    { inputTokens: 123, outputTokens: 7 },
  ],
  [
    'thinking inside a text block',
    mapEvents(message([thinking('Hm.')]), 'content_block_start', (event) => ({
      ...event,
      content_block: text(''),
    })),
    is('summarized'),
  ],
  [
    'a second start',
    [
      ...toEvents(message([thinking('', 'A')])).slice(0, -2),
      ...toEvents(message([thinking('Hm.', 'B')], { id: 'b' })),
    ],
    is('summarized', '', { id: 'b', 'signature.digests': [digest('B')], 'turn.incomplete': true }),
  ],
  ['content that is no list of blocks', message([], { content: ['text'] }), is('unknown', 'unreadable')],
];

const gpt = (reply) => ({ model: 'gpt-5.6', ...reply });
const withItems = (model, ...output) => ({ ...toResponse({ model }), output });
const item = (fields) => ({ type: 'reasoning', summary: [], ...fields });
const RESPONSES = [
  ['no usage', { ...toResponse(gpt({ text: 'Hi' })), usage: null }, is('unknown', 'not_reported')],
  ['think tags', toResponseEvents({ model: 'qwen3:8b', text: '<think>Hm.</think>Hi' }), is('full')],
  [
    'no summary',
    toResponseEvents(gpt({ reasoning: '', calls: [{ name: 'a' }] })),
    is('encrypted', 'model_default', { toolCalls: 1, inputTokens: 123, reasoningTokens: 40 }),
  ],
  [
    'a summary that did not come',
    toResponse(gpt({ reasoning: '' })),
    is('encrypted', 'empty_summary'),
    { reasoning: { summary: 'auto' } },
  ],
  ['a summary', toResponseEvents(gpt({ reasoning: '**Plan**\n\nFirst read.' })), is('summarized')],
  [
    'only headings',
    toResponseEvents(gpt({ reasoning: '**Plan**\n\n<!-- -->\n\n**Read**' })),
    is('encrypted', 'titles_only'),
  ],
  ['an item with nothing in it', withItems('gpt-5', item()), is('withheld', 'not_returned')],
  ['raw text', withItems('gpt-oss-20b', item({ content: [{ text: 'Hm.' }] })), is('full')],
  [
    'a summary from an open model',
    withItems('gpt-oss-20b', item({ summary: [{ text: 'Hm.' }] })),
    is('summarized'),
  ],
  [
    'a last event with other blobs',
    [
      { type: 'response.output_item.done', output_index: 0, item: item({ encrypted_content: 'kept' }) },
      { type: 'response.completed', response: withItems('gpt-5', item({ encrypted_content: 'other' })) },
    ],
    { 'signature.digests': [digest('kept')] },
  ],
  [
    'a call that the limit cut',
    {
      ...withItems('gpt-5', { type: 'function_call', call_id: 'c', status: 'incomplete' }),
      status: 'incomplete',
      incomplete_details: { reason: 'max_output_tokens' },
    },
    { toolCalls: 0, 'turn.hit_limit': true },
  ],
  [
    'a failure under HTTP 200',
    [{ type: 'error', code: 'server_error' }],
    is('unknown', 'request_failed', { error: 'server_error' }),
  ],
  [
    'a second start',
    [
      ...toResponseEvents(gpt({ reasoning: '' })).slice(0, -1),
      ...toResponseEvents(gpt({ reasoning: 'Hm.' })),
    ],
    is('summarized', '', { 'turn.incomplete': true }),
  ],
];

const answer = (model, fields, usage = { prompt_tokens: 5, completion_tokens: 9 }) => ({
  model,
  usage,
  choices: [{ message: fields, finish_reason: 'stop' }],
});
const pieces = (model, content) => [
  ...[...content].map((piece) => ({ model, choices: [{ delta: { content: piece } }] })),
  '[DONE]',
];
const sealed = (data) => ({ type: 'reasoning.encrypted', data });
const CHAT = [
  [
    'an answer that talks of the closing tag',
    answer('qwen3-coder', { content: 'Split on "</think>".' }),
    is('none'),
  ],
  [
    'a limit that comes before the closing tag',
    { ...answer('deepseek-r1'), choices: [{ message: { content: 'Hm.' }, finish_reason: 'length' }] },
    is('unknown', 'interrupted'),
  ],
  [
    'a summary in one choice and a blob in another',
    {
      model: 'gpt-5',
      choices: [
        { index: 0, message: { reasoning: 'Hm.' } },
        { index: 1, message: { reasoning_details: [sealed('a')] } },
      ],
    },
    is('encrypted', 'partial'),
  ],
  [
    'a block among the content',
    answer('claude-opus-5', { content: [{ type: 'reasoning', summary: [{ text: 'Hm.', signature: 's' }] }] }),
    is('summarized', '', { 'signature.lengths': [1] }),
  ],
  ['a field that is not known', answer('gpt-5', { reasoning_trace: 'Hm.' }), is('unknown', 'unreadable')],
  [
    'a second start',
    [
      ...toCompletionEvents({ model: 'gpt-5', reasoning: 'Hm.' }).slice(0, 2),
      ...toCompletionEvents(gpt({ reasoning: '' })),
    ],
    is('withheld', '', { 'turn.incomplete': true }),
  ],
  ['billed reasoning', toCompletion(gpt({ reasoning: '' })), is('withheld', 'not_returned')],
  [
    'a stream with no usage',
    toCompletionEvents(gpt({ text: 'Hi' })).toSpliced(-2, 1),
    is('unknown', 'not_reported'),
  ],
  [
    'an open model',
    toCompletionEvents({ model: 'deepseek-v4', reasoning: 'Hm.', calls: [{ name: 'a' }, { name: 'b' }] }),
    is('full', '', { toolCalls: 2 }),
  ],
  [
    "Claude's summary in a plain field",
    answer('claude-opus-5', { reasoning_content: 'Hm.' }),
    is('summarized'),
  ],
  ['think tags, split', pieces('qwen3:8b', '<think>Hm.</think>Hi'), is('full', '', { readable_chars: 3 })],
  ['only the closing tag', answer('qwen3:8b', { content: 'Hm.</think>Hi' }), is('full')],
  ['empty think tags', answer('qwen3:8b', { content: '<think>\n\n</think>Hi' }), is('none')],
  [
    'tags that a prompt asked for',
    toCompletion(gpt({ reasoning: '', text: '<think>Hm.</think>' })),
    is('withheld'),
  ],
  [
    "Gemini's summary and signature",
    answer('gemini-3-pro', {
      content: '<thought>Hm.</thought>Hi',
      extra_content: { google: { thought_signature: 's' } },
    }),
    is('summarized'),
  ],
  [
    'one summary for two blobs',
    answer('gpt-5', {
      reasoning: 'Hm.',
      reasoning_details: [{ type: 'reasoning.summary', summary: 'Hm.' }, sealed('a'), sealed('b')],
    }),
    is('encrypted', 'partial', { readable_chars: 3 }),
  ],
  [
    "LiteLLM's blocks",
    answer('claude-opus-5', { reasoning_content: '', thinking_blocks: [thinking()] }),
    is('encrypted'),
  ],
  [
    "Nova's placeholder",
    answer('nova-2-lite', { reasoning_content: '[REDACTED].' }),
    is('encrypted', 'redacted'),
  ],
  [
    'reasoning that only the total shows',
    answer('gemini-2.5-pro', { content: 'Hi' }, { prompt_tokens: 5, completion_tokens: 9, total_tokens: 20 }),
    is('withheld', '', { outputTokens: 15, reasoningTokens: 6 }),
  ],
  [
    'a call that the limit cut',
    {
      choices: [
        {
          finish_reason: 'length',
          message: { tool_calls: [{ id: 'c', function: { name: 'a', arguments: '{"pa' } }] },
        },
      ],
    },
    { toolCalls: 0, 'turn.hit_limit': true },
  ],
  ['reasoning of the wrong type', answer('gpt-5', { reasoning_content: 7 }), is('unknown', 'unreadable')],
];

const chunk = (parts, thoughtsTokenCount, finishReason = 'STOP') => ({
  candidates: [{ content: { parts }, finishReason }],
  usageMetadata: { promptTokenCount: 5, candidatesTokenCount: 2, thoughtsTokenCount },
});
const [thought, signedText] = [
  { thought: true, text: 'Hm.' },
  { text: '', thoughtSignature: 's' },
];
const GEMINI = [
  [
    'usage only at the start',
    [{ usageMetadata: { promptTokenCount: 5 } }, { ...chunk([signedText]), usageMetadata: undefined }],
    is('encrypted'),
  ],
  [
    'thought that only the total shows',
    {
      ...chunk([signedText]),
      usageMetadata: { promptTokenCount: 5, candidatesTokenCount: 2, totalTokenCount: 20 },
    },
    is('encrypted', '', { outputTokens: 15 }),
  ],
  [
    'a summary, and its signature on a later part',
    [chunk([thought], 0, null), chunk([signedText], 7)],
    is('summarized', '', { 'signature.lengths': [1], outputTokens: 9 }),
  ],
  [
    'a stream as one array',
    JSON.stringify([chunk([thought], 0, null), chunk([signedText], 7, 'MAX_TOKENS')]),
    is('summarized', '', { 'turn.hit_limit': true }),
  ],
  ['only a signature', chunk([signedText], 7), is('encrypted', 'model_default')],
  ['a signature that bills no thought', chunk([signedText]), is('none')],
  ['billed thought with no signature', chunk([{ text: 'Hi' }], 7), is('withheld', 'not_returned')],
  [
    'a stream that is cut in its answer',
    [chunk([{ text: 'Hi' }], 0, null)],
    is('unknown', 'request_failed', { 'turn.incomplete': true }),
  ],
];

const interaction = (steps, total_thought_tokens) => ({
  object: 'interaction',
  status: 'completed',
  steps,
  usage: { total_input_tokens: 5, total_output_tokens: 2, total_thought_tokens },
});
const INTERACTIONS = [
  [
    'only a signature',
    interaction(
      [
        { type: 'thought', signature: 's' },
        { type: 'function_call', id: 'c', name: 'a' },
      ],
      7,
    ),
    is('encrypted', '', { toolCalls: 1, outputTokens: 9 }),
  ],
  ['a signature that bills no thought', interaction([{ type: 'thought', signature: 's' }], 0), is('none')],
  [
    'a streamed summary',
    [
      { event_type: 'step.start', index: 0, step: { type: 'thought' } },
      { event_type: 'step.delta', index: 0, delta: { type: 'thought_summary', content: { text: 'Hm.' } } },
      {
        event_type: 'interaction.completed',
        interaction: { ...interaction(undefined, 7), status: 'incomplete' },
      },
    ],
    is('summarized', '', { 'turn.hit_limit': true }),
  ],
];

const converse = (...content) => ({
  output: { message: { content } },
  stopReason: 'max_tokens',
  usage: { inputTokens: 5, cacheReadInputTokens: 10, outputTokens: 9 },
});
const reasoned = (words, signature) => ({ reasoningContent: { reasoningText: { text: words, signature } } });
const CONVERSE = [
  [
    'a summary',
    converse(reasoned('Hm.', 's')),
    is('summarized', '', { inputTokens: 15, 'turn.hit_limit': true }),
  ],
  ['the placeholder for an interrupted response', converse(reasoned(INTERRUPTED, 's')), is('encrypted')],
  ["Nova's placeholder", converse(reasoned('[REDACTED]')), is('encrypted', 'redacted')],
];

const OLLAMA = [
  [
    'thinking',
    {
      model: 'qwen3:8b',
      message: { thinking: 'Hm.', tool_calls: [{ function: { name: 'a' } }] },
      done: true,
      done_reason: 'length',
      eval_count: 9,
    },
    is('full', '', { toolCalls: 1, outputTokens: 9, 'turn.hit_limit': true }),
  ],
];

describe.each([
  ['anthropic-messages', '/v1/messages', { model: 'claude-opus-5-6', messages }, ANTHROPIC],
  ['openai-responses', '/v1/responses', { model: 'gpt-5.6', input: 'Go.' }, RESPONSES],
  ['openai-chat', '/v1/chat/completions', { model: 'any', messages }, CHAT],
  ['gemini', '/v1beta/models/gemini-3-pro:streamGenerateContent?key=SECRET', { contents: [] }, GEMINI],
  ['gemini-interactions', '/v1beta/interactions', { model: 'gemini-3-pro', input: 'Go.' }, INTERACTIONS],
  ['bedrock-converse', '/model/us.anthropic.claude-opus-5-v1%3A0/converse', { messages }, CONVERSE],
  ['ollama', '/api/chat', { model: 'qwen3:8b', messages }, OLLAMA],
])('%s', (api, url, request, cases) => {
  test.each(cases)('%s', async (_name, body, expected, asked = {}) => {
    await exchange({ url, request: { ...request, ...asked }, body, sizes: [7] });
    expect(theTurn()).toMatchObject({ api, source: 'fetch', ...expected });
    expect(JSON.stringify(recorder.spans.map(({ attributes }) => attributes))).not.toMatch(/SECRET|Hm\./);
  });

  test.each([
    ['an empty object', {}],
    ['a page', '<html>'],
    ['events of another kind', [{ other: true }]],
    ['an event that is not JSON', ['{"broken', '[DONE]']],
  ])('%s is unreadable', async (_name, body) => {
    await exchange({ url, request, body, contentType: api === 'ollama' ? 'application/json' : undefined });
    expect(theTurn()).toMatchObject(is('unknown', 'unreadable'));
  });
});

test("an app's own /api/chat is no model", async () => {
  await exchange({ url: '/api/chat', request: { model: 'any', messages }, body: [{ type: 'text-delta' }] });
  expect(recorder.started).toBe(0);
});

describe('framing', () => {
  const url = '/model/deepseek.r1/converse-stream';
  const contentType = 'application/vnd.amazon.eventstream';
  const reasoning = {
    contentBlockDelta: { contentBlockIndex: 0, delta: { reasoningContent: { text: 'Hm.' } } },
  };
  const frames = awsEvents(
    { messageStart: {} },
    reasoning,
    { messageStop: { stopReason: 'end_turn' } },
    { metadata: { usage: { outputTokens: 9 } } },
  );

  test("AWS's frames are read a byte at a time", async () => {
    await exchange({ url, body: frames, contentType, sizes: [1] });
    expect(theTurn()).toMatchObject(is('full', '', { outputTokens: 9 }));
  });

  test('a frame with a wrong checksum is unreadable', async () => {
    await exchange({ url, body: Buffer.from(frames).fill('x', 200, 201), contentType });
    expect(theTurn()).toMatchObject(is('unknown', 'unreadable'));
  });

  test('lines of JSON are read, and a cut last line is a cut', async () => {
    const body = `${JSON.stringify({ model: 'qwen3', message: { thinking: 'Hé' }, done: false })}\r\n\n{"mess`;
    await exchange({
      url: '/api/chat',
      request: { model: 'qwen3', messages },
      body,
      contentType: 'application/x-ndjson',
      sizes: [1],
    });
    expect(theTurn()).toMatchObject(is('full', '', { readable_chars: 2, 'turn.incomplete': true }));
  });

  const huge = () =>
    toCompletion({ model: 'deepseek-v4', reasoning: 'Hm.', text: 'x'.repeat(MAX_BODY_BYTES) });
  test.each([
    ['a body', huge, 'application/json'],
    [
      'an event',
      () => sse(...toCompletionEvents({ model: 'deepseek-v4', reasoning: 'Hm.' }).slice(0, 1), huge()),
      'text/event-stream',
    ],
  ])('%s past the limit is passed on, and its turn is unknown', async (_name, body, type) => {
    await exchange({ url: '/chat/completions', body: body(), contentType: type, sizes: [1 << 20] });
    expect(theTurn()).toMatchObject(is('unknown', 'unreadable'));
  });
});

describe('a background response', () => {
  const run = (id) => {
    const done = { ...toResponse(gpt({ reasoning: '', calls: [{ name: 'a' }] })), id, background: true };
    const queued = { ...done, status: 'queued', output: [], usage: null };
    const poll = (body) => exchange({ url: `/v1/responses/${id}`, method: 'GET', body });
    const start = () =>
      exchange({
        url: '/v1/responses',
        request: { model: 'gpt-5.6', input: 'Go.', reasoning: { summary: 'auto' } },
        body: queued,
      });
    return { done, queued, poll, start };
  };

  test('counts once, however often it is polled', async () => {
    const { done, queued, poll, start } = run('polled');
    await start();
    for (const body of [queued, done, done]) await poll(body);
    expect(theTurn()).toMatchObject(is('encrypted', 'empty_summary', { toolCalls: 1, timing: 'inferred' }));
  });

  test('that is never polled is unknown', async () => {
    await run('left').start();
    expect(theTurn()).toMatchObject(is('unknown', 'not_observed', { id: 'left' }));
  });

  test('is not what a stored response is, which was a turn when it was made', async () => {
    const { done, poll } = run('stored');
    await poll({ ...done, background: false });
    expect(recorder.started).toBe(0);
  });
});

test('with capture on, every kind of blob is left out of a request, a response and a result', async () => {
  captureContent(true);
  const png = 'data:image/png;base64,OPAQUE';
  const call = { functionCall: { name: 'look', args: { at: 'KEPT argument' } }, thoughtSignature: 'OPAQUE' };
  const result = {
    functionResponse: {
      name: 'look',
      response: {
        note: 'KEPT result',
        url: png,
        more: [{ inlineData: { data: 'OPAQUE' } }, item({ encrypted_content: 'OPAQUE' })],
      },
    },
  };
  const contents = [{ parts: [{ text: 'KEPT prompt' }, { inlineData: { data: 'OPAQUE' } }] }];
  const url = '/v1beta/models/gemini-3-pro:generateContent';
  await exchange({
    url,
    request: { contents },
    body: chunk([{ thought: true, text: 'KEPT summary' }, call], 7),
  });
  await exchange({
    url,
    request: { contents: [...contents, { role: 'model', parts: [call] }, { parts: [result] }] },
    body: chunk([]),
  });
  const exported = JSON.stringify([chats()[0], ...tools(), chats()[1]].map(({ attributes }) => attributes));
  expect(exported).toMatch(/KEPT summary.*KEPT prompt|KEPT prompt.*KEPT summary/);
  expect(tools()[0].attributes).toMatchObject({
    'gen_ai.tool.call.arguments': '{"at":"KEPT argument"}',
    'gen_ai.tool.call.result': expect.stringContaining('KEPT result'),
  });
  expect(exported).not.toContain('OPAQUE');
});

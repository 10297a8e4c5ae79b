// Each case is a turn that calls a tool, and the request that answers it.

import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { chats } from './harness.js';
import { exchange } from './wire.js';

const [BLOB, OTHER_BLOB, THIRD_BLOB] = ['c2ln+bmVk/Ymxv+Yg==', 'b3RoZXIgYmxvYg==', 'dGhpcmQgYmxvYg=='];
const PLAN = 'I will look it up.';
const lastMark = (name) => chats().at(-1).attributes[`thinkspan.${name}`];

let warn;
beforeAll(() => {
  warn = vi.spyOn(console, 'warn').mockImplementation(() => undefined);
  return () => warn.mockRestore();
});

/** In each format: `turn` is the model's turn as history, given its reasoning, and `answer` is the response. */
const FORMATS = {
  anthropic: {
    url: '/v1/messages',
    model: 'claude-opus-5-6',
    turn: (blocks, id) => [
      { role: 'assistant', content: [...blocks, { type: 'tool_use', id, name: 'lookup', input: {} }] },
    ],
    result: (id) => ({ role: 'user', content: [{ type: 'tool_result', tool_use_id: id }] }),
    answer: ([turn]) => ({ ...turn, type: 'message', stop_reason: 'tool_use', usage: { output_tokens: 9 } }),
  },
  converse: {
    url: '/model/anthropic.claude-opus-5-6/converse',
    turn: (blocks, toolUseId) => [
      { role: 'assistant', content: [...blocks, { toolUse: { toolUseId, name: 'lookup', input: {} } }] },
    ],
    result: (toolUseId) => ({ role: 'user', content: [{ toolResult: { toolUseId } }] }),
    answer: ([message]) => ({ output: { message }, stopReason: 'tool_use', usage: { outputTokens: 9 } }),
  },
  responses: {
    url: '/v1/responses',
    model: 'gpt-5.6',
    key: 'input',
    turn: (items, id) => [...items, { type: 'function_call', call_id: id, name: 'lookup', arguments: '{}' }],
    result: (id) => ({ type: 'function_call_output', call_id: id, output: 'ok' }),
    answer: (output) => ({ object: 'response', status: 'completed', output, usage: { output_tokens: 9 } }),
  },
  chat: {
    url: '/v1/chat/completions',
    model: 'qwen3-32b',
    turn: ([fields], id) => [
      { role: 'assistant', tool_calls: [{ id, function: { name: 'lookup', arguments: '{}' } }], ...fields },
    ],
    result: (id) => ({ role: 'tool', tool_call_id: id, content: 'ok' }),
    answer: ([message]) => ({
      choices: [{ message, finish_reason: 'tool_calls' }],
      usage: { completion_tokens: 9 },
    }),
  },
  ollama: {
    url: '/api/chat',
    model: 'qwen3:8b',
    turn: ([fields]) => [
      { role: 'assistant', tool_calls: [{ function: { name: 'lookup', arguments: {} } }], ...fields },
    ],
    result: () => ({ role: 'tool', tool_name: 'lookup', content: 'ok' }),
    answer: ([message]) => ({ message, done: true, done_reason: 'stop', eval_count: 9 }),
  },
  gemini: {
    url: '/v1beta/models/gemini-3-pro:generateContent',
    key: 'contents',
    turn: ([onCall, ...parts]) => [
      { role: 'model', parts: [...parts, { functionCall: { name: 'lookup', args: {} }, ...onCall }] },
    ],
    result: () => ({ role: 'user', parts: [{ functionResponse: { name: 'lookup', response: {} } }] }),
    answer: ([content]) => ({
      candidates: [{ content, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 9, candidatesTokenCount: 9, thoughtsTokenCount: 40 },
    }),
  },
  interactions: {
    url: '/v1beta/interactions',
    model: 'gemini-3-pro',
    key: 'input',
    turn: (steps, id) => [...steps, { type: 'function_call', id, name: 'lookup', arguments: {} }],
    result: (id) => ({ type: 'function_result', call_id: id, result: 'ok' }),
    answer: (steps) => ({
      object: 'interaction',
      status: 'requires_action',
      steps,
      usage: { total_input_tokens: 9, total_thought_tokens: 40 },
    }),
  },
};

/**
 * `given` is the reasoning of the response, and `returned` that of the next request. `both` and `next` are more fields of
 * the requests, and `first` and `report` of the responses. `edit` changes the history, and `stream` the first response.
 */
async function carried(name, given, returned, options = {}) {
  const { url, model, key = 'messages', turn, result, answer } = FORMATS[name];
  const { both, next, first, report, status, edit = (list) => list, stream = (body) => body } = options;
  const { id = `call_${randomUUID()}`, words = randomUUID() } = options;
  const prompt = { role: 'user', content: [{ type: 'text', text: words }], parts: [{ text: words }] };
  const ask = (history, fields, body, status) =>
    exchange({ url, request: { model, stream: false, [key]: history, ...both, ...fields }, body, status });
  await ask([prompt], {}, stream({ id: 'first', ...answer(turn(given, id)), ...first }));
  expect(lastMark('reasoning.carried')).toBeUndefined();
  const history = edit([prompt, ...turn(returned, id), result(id)]);
  await ask(history, next, { id: 'second', ...answer(turn([], `${id}b`)), ...report }, status);
  expect(chats()).toHaveLength(2);
  return lastMark('reasoning.carried');
}

const thinking = (signature, text = PLAN) => ({ type: 'thinking', thinking: text, signature });
const redacted = { type: 'redacted_thinking', data: OTHER_BLOB };
const reasoningText = (signature) => ({ reasoningContent: { reasoningText: { text: PLAN, signature } } });
const item = (blob, more) => ({
  type: 'reasoning',
  id: 'rs_1',
  summary: [],
  encrypted_content: blob,
  ...more,
});
const signed = (thoughtSignature) => ({ thoughtSignature });
const thought = (signature) => ({ type: 'thought', signature });
const details = { reasoning_details: [{ type: 'reasoning.text', text: PLAN, signature: BLOB }] };
const onlyResult = (history) => history.slice(-1);
const ofClaude = { both: { model: 'anthropic/claude-opus-5-6' } };
const unstored = { both: { store: false }, first: { store: false } };
const dropsAt = (path) => ({ report: { input_transformations: [{ type: 'thinking_dropped', path }] } });
const removes = (reason) => ({
  report: { input_transformations: [{ type: 'reasoning', action: 'removed', id: 'rs_1', reason }] },
});

const WHOLE = {
  anthropic: [thinking(BLOB), redacted],
  converse: [reasoningText(BLOB), { reasoningContent: { redactedContent: OTHER_BLOB } }],
  responses: [item(BLOB)],
  chat: [{ reasoning_content: PLAN }],
  ollama: [{ thinking: PLAN }],
  gemini: [signed(BLOB)],
  interactions: [thought(BLOB)],
};

describe.each(Object.entries(WHOLE))('%s', (name, given) => {
  test('reasoning that is sent back is kept', async () => {
    expect(await carried(name, given, given)).toBe('kept');
  });

  test.each([200, 400])('reasoning that is left out is dropped, under status %d', async (status) => {
    const before = warn.mock.calls.length;
    expect(await carried(name, given, [], { status })).toBe('dropped');
    // One line for each API, however many drops.
    expect(warn.mock.calls.slice(before)).toEqual(
      status === 200 ? [[expect.stringMatching(/^thinkspan: .* without the reasoning .*\)\. Send .*$/)]] : [],
    );
  });

  test('a turn that gave none has nothing to carry', async () => {
    expect(await carried(name, [], [])).toBeUndefined();
  });
});

// prettier-ignore
const CASES = {
  dropped: {
    'one block of two': ['anthropic', WHOLE.anthropic, [thinking(BLOB)]],
    'a signature that was cut': ['converse', [reasoningText(BLOB)], [reasoningText(BLOB.slice(0, 9))]],
    'a drop that the API reports too': ['anthropic', WHOLE.anthropic, [], dropsAt('messages.1.content.0')],
    'a drop from a trimmed history': ['anthropic', WHOLE.anthropic, [], { edit: (history) => history.slice(1) }],
    'the id of an item that was not stored': ['responses', [item(BLOB)], [item()], unstored],
    'a stored item with no blob': ['responses', [item()], []],
    'empty text': ['chat', WHOLE.chat, [{ reasoning_content: '' }]],
    'text without its signature': ['chat', [details], [{ reasoning: PLAN }], ofClaude],
    'a summary without its signature': ['gemini', [signed(BLOB)], [{}, { thought: true, text: PLAN }]],
    'text left out under a counted id': ['chat', WHOLE.chat, [{ reasoning_content: ' ' }], { id: 'functions.lookup:0' }],
    'a dummy signature': ['gemini', [signed(BLOB)], [signed('skip_thought_signature_validator')]],
    'a dummy in base64': ['gemini', [signed(BLOB)], [signed(btoa('context_engineering_is_the_way_to_go'))]],
  },
  cleared: {
    "Anthropic's report": ['anthropic', WHOLE.anthropic, WHOLE.anthropic, dropsAt('messages.1.content.0')],
    "OpenAI's report": ['responses', [item(BLOB)], [item(BLOB)], removes('incompatible_model')],
  },
  kept: {
    'a respelt signature': ['gemini', [signed(BLOB)], [{ thought_signature: 'c2ln-bmVk_Ymxv-Yg' }]],
    'a summary left out': ['gemini', [signed(BLOB), { thought: true, text: PLAN }], [signed(BLOB)]],
    "Claude's summary left out": ['anthropic', [thinking(BLOB)], [thinking(BLOB, '')]],
    'an unsigned parallel call': ['gemini', [{}, { functionCall: { name: 'lookup' }, ...signed(BLOB) }], [{}, { functionCall: { name: 'lookup' }, ...signed(BLOB) }]],
    'blocks before a fallback left out': ['anthropic', [thinking(OTHER_BLOB), { type: 'fallback', from: { model: 'claude-opus-5-6' }, to: { model: 'claude-opus-5' } }, thinking(BLOB)], [thinking(BLOB)]],
    'a report on an earlier entry': ['anthropic', WHOLE.anthropic, WHOLE.anthropic, dropsAt('messages.0.content.0')],
    'older turns cleared on request': ['anthropic', WHOLE.anthropic, WHOLE.anthropic, { report: { context_management: { applied_edits: [{ cleared_thinking_turns: 2 }] } } }],
    'a mismatch that was allowed': ['anthropic', WHOLE.anthropic, WHOLE.anthropic, { report: { input_transformations: [{ type: 'thinking_mismatch_allowed' }] } }],
    "an earlier prompt's reasoning removed": ['responses', [item(BLOB)], [item(BLOB)], removes('turn_boundary')],
    'a thread': ['anthropic', WHOLE.anthropic, [], { next: { thread: { previous_message_id: 'first' } }, edit: onlyResult }],
    'previous_response_id': ['responses', [item(BLOB)], [], { next: { previous_response_id: 'first' }, edit: onlyResult }],
    'previous_interaction_id': ['interactions', [thought(BLOB)], [], { next: { previous_interaction_id: 'first' }, edit: onlyResult }],
    'a conversation': ['responses', [item(BLOB)], [], { both: { conversation: 'conv_1' }, edit: onlyResult }],
    'an item_reference': ['responses', [item(BLOB)], [{ type: 'item_reference', id: 'rs_1' }]],
    'a reference with no type': ['responses', [item(BLOB)], [{ id: 'rs_1' }]],
    "a stored item's id": ['responses', [item(BLOB)], [item()]],
    'trimmed text under the other name': ['chat', [{ reasoning: `\n${PLAN}\n` }], WHOLE.chat],
    "a gateway's signature in other fields": ['chat', [details], [{ thinking_blocks: [thinking(BLOB)] }], ofClaude],
    "Gemini's signature through Chat Completions": ['chat', [{ extra_content: { google: { thought_signature: BLOB } } }], [{ provider_specific_fields: { thought_signatures: [BLOB] } }]],
  },
  unknown: {
    'a summary for which a gateway gave no signature': ['chat', WHOLE.chat, [], ofClaude],
    "an unknown model's text": ['chat', WHOLE.chat, [], { both: { model: 'house-model' } }],
    'an item with no blob that was not stored': ['responses', [item()], [], unstored],
    'text that was moved between tags': ['chat', WHOLE.chat, [{ content: `<think>${PLAN}</think>` }]],
    'a change of model': ['anthropic', WHOLE.anthropic, [], { next: { model: 'claude-haiku-5' } }],
    'a new prompt': ['chat', WHOLE.chat, [], { edit: (history) => [...history, { role: 'user', content: 'Stop.' }] }],
    'a new prompt beside the result': ['anthropic', WHOLE.anthropic, [], { edit: ([prompt, turn, { content }]) => [prompt, turn, { role: 'user', content: [...content, { type: 'text', text: 'Stop.' }] }] }],
    'a new prompt, and then a reminder': ['chat', WHOLE.chat, [], { edit: (history) => [...history, { role: 'user', content: 'Stop.' }, { role: 'system', content: 'Be brief.' }] }],
    'the signature of a like turn that another process saw': ['gemini', [signed(BLOB)], [signed(btoa('seen elsewhere'))]],
    'the text of a like turn that another process saw': ['ollama', WHOLE.ollama, [{ thinking: 'A plan of its own.' }]],
    'a compaction': ['responses', [item(BLOB)], [{ type: 'compaction', encrypted_content: OTHER_BLOB }]],
    'a reference to a response that was not seen': ['responses', [item(BLOB)], [], { next: { previous_response_id: 'respelt' }, edit: onlyResult }],
  },
};

describe.each(Object.entries(CASES))('%s', (expected, cases) => {
  test.each(Object.keys(cases))('%s', async (name) => {
    expect((await carried(...cases[name])) ?? 'unknown').toBe(expected);
  });
});

test.each([
  [BLOB, 'kept'],
  [OTHER_BLOB, 'kept'],
  [THIRD_BLOB, 'kept'],
  ['Y2hhbmdlZA==', 'dropped'],
])('of a stream that gives one item three blobs, %s is %s', async (blob, expected) => {
  const stream = (response) => [
    { type: 'response.created', response: { id: response.id } },
    { type: 'response.output_item.added', output_index: 0, item: item(OTHER_BLOB) },
    { type: 'response.output_item.done', output_index: 0, item: item(THIRD_BLOB) },
    { type: 'response.completed', response },
  ];
  expect(await carried('responses', [item(BLOB)], [item(blob)], { stream })).toBe(expected);
});

test('loops with one prompt and no ids are not taken for each other', async () => {
  const { url, turn, result, answer } = FORMATS.gemini;
  const prompt = { role: 'user', parts: [{ text: 'The same.' }] };
  const turns = Array.from({ length: 60 }, () => turn([signed(randomUUID())]));
  for (const each of turns) await exchange({ url, request: { contents: [prompt] }, body: answer(each) });
  for (const each of [...turns.slice(30), ...turns.slice(0, 30)])
    await exchange({ url, request: { contents: [prompt, ...each, result()] }, body: {}, status: 500 });
  const marks = chats().map(({ attributes }) => attributes['thinkspan.reasoning.carried']);
  expect(new Set(marks)).toEqual(new Set([undefined, 'kept']));
});

test("a tool's long name does not make a counted id pass for a random one", async () => {
  const { url, model, result, answer } = FORMATS.chat;
  const name = 'getCurrentWeatherForecast';
  const id = `functions.${name}:0`;
  const turn = { role: 'assistant', tool_calls: [{ id, function: { name, arguments: '{}' } }] };
  const ask = (messages, body) => exchange({ url, request: { model, messages }, body });
  await ask([{ role: 'user', content: 'In Oslo?' }], answer([{ ...turn, reasoning_content: PLAN }]));
  await ask([{ role: 'user', content: 'In Rome?' }, turn, result(id)], answer([{ content: 'Sunny.' }]));
  expect(lastMark('reasoning.carried')).toBeUndefined();
});

test('with no ids, a changed signature is a drop once an earlier one shows whose loop it is', async () => {
  const { url, turn, result, answer } = FORMATS.gemini;
  const contents = [{ role: 'user', parts: [{ text: 'In two steps.' }] }];
  for (const [given, returned] of [
    [BLOB, BLOB],
    [OTHER_BLOB, THIRD_BLOB],
  ]) {
    await exchange({ url, request: { contents }, body: answer(turn([signed(given)])) });
    contents.push(...turn([signed(returned)]), result());
  }
  await exchange({ url, request: { contents }, body: {}, status: 400 });
  expect(lastMark('reasoning.carried')).toBe('dropped');
});

test('of two like loops, the one that did not reason drops nothing', async () => {
  const { url, model, turn, result, answer } = FORMATS.ollama;
  const prompt = { role: 'user', content: 'With thinking and without.' };
  const ask = (messages, reply) =>
    exchange({ url, request: { model, stream: false, messages }, body: answer(reply) });
  const turns = [turn([]), turn(WHOLE.ollama)];
  for (const each of turns) await ask([prompt], each);
  for (const each of turns) await ask([prompt, ...each, result()], [{ content: 'Done.' }]);
  const marks = chats().map(({ attributes }) => attributes['thinkspan.reasoning.carried']);
  expect(marks.slice(2)).toEqual([undefined, 'kept']);
});

test.each([
  ['/v1/chat/completions', 'gpt-5', 'gpt-5-mini-2025-08-07', true],
  ['/v1/chat/completions', 'gpt-5', 'gpt-5-2025-08-07', undefined],
  ['/v1/chat/completions', 'openrouter/auto', 'x-ai/grok-4', undefined],
  ['/openai/deployments/gpt-4o/chat/completions', undefined, 'gpt-5', undefined],
  ['/openai/chat/completions?api-version=preview', 'gpt-4o', 'gpt-5', undefined],
  ['https://dummy.openai.azure.com/openai/v1/chat/completions', 'gpt-4o', 'gpt-5', undefined],
])('at %s, asking for %s and getting %s has swapped %s', async (url, model, served, swapped) => {
  const body = { model: served, ...FORMATS.chat.answer([{ content: 'Hi.' }]) };
  await exchange({ url, request: { model, messages: [] }, body });
  expect(lastMark('model.swapped')).toBe(swapped);
});

test('a fallback that only the usage reports is a swap, whatever was asked for', async () => {
  const usage = { iterations: [{ type: 'message' }, { type: 'fallback_message', model: 'claude-opus-5' }] };
  const body = { ...FORMATS.anthropic.answer([{ content: [] }]), model: 'opus', usage };
  await exchange({ url: '/v1/messages', request: { model: 'opus', max_tokens: 9, messages: [] }, body });
  expect(chats()[0].attributes).toMatchObject({
    'thinkspan.model.swapped': true,
    'gen_ai.response.model': 'claude-opus-5',
  });
});

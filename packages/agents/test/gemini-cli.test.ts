import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { Chat, toolCall } from '../../../test/support/gemini-log.js';
import { folderOf, spansAt, spansOfFirst, spansOfLogs, valuesOf } from './agent-logs.js';
import { outline, SETTINGS } from './harness.js';

const ROOT = 'invoke_agent gemini-cli';
const EXCHANGE = [ROOT, '  chat summarized', '  run_shell_command summarized ok', '  chat none'];

test('a message that is written again is one turn, with its thoughts in its output', () => {
  const chat = new Chat()
    .add('user', [{ text: '<session_context></session_context>' }])
    .exchange('Hm.')
    .exchange('Hm.');
  const spans = spansOfLogs(chat);
  expect(outline(spans)).toEqual([...EXCHANGE, ...EXCHANGE]);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(2);
  expect(spans[0].attributes).toMatchObject({
    'gen_ai.provider.name': 'gcp.gemini',
    'gen_ai.conversation.id': chat.id,
    'gen_ai.usage.input_tokens': 103,
    'gen_ai.usage.output_tokens': 60,
    'gen_ai.usage.reasoning.output_tokens': 40,
    'thinkspan.source': 'gemini-cli',
    'thinkspan.project': 'shop',
  });
});

test.each([
  ['billed thoughts that left nothing', { billed: 40 }, 'withheld not_returned'],
  [
    'only a heading',
    { billed: 40, thoughts: [{ subject: 'Planning', description: '' }] },
    'encrypted titles_only',
  ],
  ['no usage', { tokens: null }, 'unknown not_reported'],
  ['a summary with no usage', { thought: 'Hm.', tokens: null }, 'summarized'],
  ['garbled thoughts', { thoughts: 'Hm.' }, 'unknown unreadable'],
])('marks %s', (_what, turn, marks) => {
  expect(outline(spansOfLogs(new Chat().prompt().turn(turn)))).toEqual([ROOT, `  chat ${marks}`]);
});

test.each([
  [{ status: 'success' }, 'ok'],
  [{ status: 'error', error: 'File not found.' }, 'error'],
  [{ status: 'error', error: 'Tool execution blocked: not here' }, 'denied'],
  [{ status: 'cancelled', error: 'User did not allow tool call' }, 'denied'],
  [{ status: 'cancelled', error: 'User cancelled tool execution.' }, 'error'],
  [{}, 'unanswered'],
])('a call that ends as %j is %s', (ending, outcome) => {
  const chat = new Chat().prompt().turn({ calls: [toolCall('first'), toolCall('second', ending)] });
  expect(outline(spansOfLogs(chat)).slice(2)).toEqual(['  first none ok', `  second none ${outcome}`]);
});

test('calls in a message with no usage and no text belong to the response before', () => {
  const chat = new Chat()
    .prompt()
    .turn({ thought: 'Hm.', text: 'Looking.' })
    .turn({ tokens: undefined, calls: [toolCall()] })
    .turn();
  expect(outline(spansOfLogs(chat))).toEqual(EXCHANGE);
});

test("a subagent is under its call, and comes with its parent's file", () => {
  const parent = new Chat().prompt();
  const child = parent.spawn().exchange('Hm.');
  const spans = spansOfFirst(parent, child, new Chat().exchange());
  expect(outline(spans)).toEqual([
    ROOT,
    '  chat none',
    '  invoke_agent none ok',
    '    invoke_agent helper',
    ...EXCHANGE.slice(1).map((line) => `    ${line}`),
  ]);
  expect(new Set(spans.map(({ attributes }) => attributes['gen_ai.conversation.id']))).toEqual(
    new Set([parent.id]),
  );
  expect(outline(spansOfLogs(child))).toEqual(['invoke_agent subagent', ...EXCHANGE.slice(1)]);
});

test('a response that was rewound counts, and the list that a compression writes adds nothing', () => {
  const chat = new Chat().exchange('Hm.');
  const written = ['user', 'gemini'].map((type) => ({ id: randomUUID(), type, content: 'So far.' }));
  chat.records.push(
    { $rewindTo: chat.messages[0].id },
    { $set: { messages: [...chat.messages, ...written] } },
  );
  expect(outline(spansOfLogs(chat.exchange('Hm.')))).toEqual([...EXCHANGE, ...EXCHANGE]);
});

test("a resumed session's copies keep the ids of their spans, so that they count once", () => {
  const first = new Chat().exchange();
  const resumed = new Chat({ start: first.now });
  resumed.records.push({ $set: { messages: first.messages } });
  const ids = spansOfLogs(first, resumed.exchange()).map(({ spanId }) => spanId);
  expect(new Set(ids).size).toBe(8);
});

test('an error is a failed request only while a response is due', () => {
  const spans = spansOfLogs(
    new Chat().prompt().add('error', 'API error').exchange('Hm.').add('error', 'No such command'),
  );
  expect(outline(spans)).toEqual([ROOT, '  chat unknown request_failed', ...EXCHANGE]);
  expect(valuesOf(spans, 'chat', 'error.type')).toEqual(['_OTHER', undefined, undefined]);
});

test('a prompt that was interrupted before its response leaves nothing', () => {
  expect(outline(spansOfLogs(new Chat().prompt().add('info', 'Request cancelled.').exchange('Hm.')))).toEqual(
    EXCHANGE,
  );
});

test('the older .json file gives the same spans as lines do, and the list of prompts beside it gives none', () => {
  const chat = new Chat().exchange('Hm.').exchange();
  const prompts = {
    path: 'tmp/shop/logs.json',
    text: JSON.stringify([{ sessionId: chat.id, type: 'user' }], null, 2),
  };
  const spans = spansOfLogs({ path: chat.path.slice(0, -1), text: chat.document }, prompts);
  expect(spans).toHaveLength(8);
  expect(spans).toEqual(spansOfLogs(chat));
});

test("the log does not say when an answer is final, so a running prompt's root waits for the hook", () => {
  const chat = new Chat().exchange('Hm.');
  const [folder, now] = [folderOf(chat), chat.now + 60_000];
  expect(spansAt(folder, {}, { now })).toHaveLength(3);
  expect(outline(spansAt(folder, {}, { now, restedAt: chat.now }))).toEqual(EXCHANGE);
});

test('content is recorded only when it is asked for', () => {
  const folder = folderOf(new Chat().prompt('PROMPT').turn({ thought: 'SUMMARY', text: 'ANSWER' }));
  const words = (options) => JSON.stringify(spansAt(folder, options)).match(/PROMPT|SUMMARY|ANSWER/g);
  expect(words()).toBeNull();
  expect(new Set(words({ settings: { ...SETTINGS, captureContent: true } }))).toEqual(
    new Set(['PROMPT', 'SUMMARY', 'ANSWER']),
  );
});

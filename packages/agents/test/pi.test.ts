import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AGENTS } from '@thinkspan/agents';
import { scratch, writeFiles } from '../../../test/support/files.js';
import {
  bash,
  Entries,
  item,
  nested,
  NO_USAGE,
  text,
  thinking,
  toolCall,
} from '../../../test/support/pi-log.js';
import { folderOf, spansAt, spansOfLogs, valuesOf } from './agent-logs.js';
import { outline, SETTINGS } from './harness.js';

const begin = () => new Entries().prompt();
const ofTurns = (log, name) => valuesOf(spansOfLogs(log), 'chat', name);
const ofTools = (log, name) => valuesOf(spansOfLogs(log), 'execute_tool', `thinkspan.tool.${name}`);
const claude = { api: 'anthropic-messages', model: 'claude-opus-5' };
const chat = { api: 'openai-completions', model: 'deepseek-v4-pro' };
const gemini = { api: 'google-generative-ai', model: 'gemini-3.1-pro-preview' };
const billed = { usage: { input: 9, output: 9, reasoning: 5 } };
const cut = (stopReason) => ({ stopReason, usage: NO_USAGE });
const encrypted = { type: 'reasoning.encrypted', data: 'blob' };

test.each([
  ['summarized', [8], [item('Why.')], {}],
  ['encrypted titles_only', [8], [item('**Looking**')], {}],
  ['encrypted partial', [8, 8], [item('Why.'), item()], {}],
  ['withheld not_returned', undefined, [item('', { encrypted_content: null })], {}],
  ['withheld not_returned', undefined, [text()], billed],
  ['none', undefined, [text('Done.', { textSignature: 'msg_1' })], {}],
  ['unknown unreadable', [8], [item('Why.'), { type: 'sealed_thinking' }], {}],
  ['summarized', [4], [thinking('Why.', 'blob')], claude],
  ['encrypted redacted', [4], [thinking('[Reasoning redacted]', 'blob', { redacted: true })], claude],
  ['withheld no_block', undefined, [text()], { ...claude, ...billed }],
  ['full', undefined, [thinking('Why.', 'reasoning_content')], chat],
  ['none', undefined, [thinking('\n', 'reasoning_content'), text()], chat],
  ['encrypted unrecorded', [4], [thinking('', [encrypted])], chat],
  ['encrypted redacted', [4], [thinking('Why.', [{ ...encrypted, format: 'anthropic-claude-v1' }])], chat],
  ['summarized', [4], [thinking('Why.', [{ type: 'reasoning.summary', summary: 'Why.' }, encrypted])], chat],
  ['encrypted unrecorded', [4], [thinking('', { reasoning_opaque: 'blob' })], chat],
  ['encrypted unrecorded', [4], [toolCall('ls', {}, { thoughtSignature: JSON.stringify(encrypted) })], chat],
  ['encrypted unrecorded', [4], [toolCall('ls', {}, { thoughtSignature: 'blob' })], gemini],
  ['encrypted unrecorded', [4], [text('Done.', { textSignature: 'blob' })], gemini],
  ['summarized', [4], [thinking('Why.'), toolCall('ls', {}, { thoughtSignature: 'blob' })], gemini],
  [
    'none',
    undefined,
    [text('Done.', { textSignature: 'blob' })],
    { ...gemini, usage: { input: 9, reasoning: 0 } },
  ],
  ['full', undefined, [text('<think>Why.</think>Done.')], { ...chat, ...billed }],
  ['none', undefined, [text('<thinking>As told.</thinking>Done.')], claude],
  ['unknown not_reported', undefined, [text()], { ...chat, model: 'gpt-5.6' }],
  ['none', undefined, [text()], { ...chat, model: 'gpt-5.6', usage: { input: 9, reasoning: 0 } }],
  ['none', undefined, [text()], { ...chat, model: 'gpt-4.1' }],
  ['unknown interrupted', undefined, [thinking('')], cut('aborted')],
  ['unknown request_failed', undefined, [], cut('error')],
  ['summarized', undefined, [thinking('Wh')], cut('error')],
])('a response is %s, with signatures of %j: %j', (marks, lengths, content, more) => {
  const spans = spansOfLogs(begin().turn(content, more));
  expect(outline(spans).slice(0, 2)).toEqual(['invoke_agent pi', `  chat ${marks}`]);
  expect(valuesOf(spans, 'chat', 'thinkspan.reasoning.signature.lengths')).toEqual([lengths]);
});

test('captured content has the text, and neither a blob nor a placeholder', () => {
  const redacted = thinking('[Reasoning redacted]', 'c2VhbGVk', { redacted: true });
  const folder = folderOf(begin().turn([item('Why.'), redacted, bash('pwd')]));
  const all = JSON.stringify(spansAt(folder, { settings: { ...SETTINGS, captureContent: true } }));
  for (const words of ['Begin.', 'Why.', 'pwd', 'Output.']) expect(all).toContain(words);
  expect(all).not.toMatch(/c2VhbGVk|Reasoning redacted/);
  expect(JSON.stringify(spansAt(folder))).not.toMatch(/Begin|Why|Output\./);
});

test('each turn has its own provider, effort, usage and models', () => {
  const log = begin()
    .add('thinking_level_change', { thinkingLevel: 'low' })
    .turn()
    .turn([text()], {
      ...claude,
      provider: 'anthropic',
      thinkingLevel: 'high',
      responseModel: 'claude-opus-4-8',
    })
    .turn([text()], { ...claude, responseModel: 'claude-opus-5-20260901', usage: NO_USAGE });
  expect(ofTurns(log, 'gen_ai.provider.name')).toEqual(['openai', 'anthropic', 'openai']);
  expect(ofTurns(log, 'gen_ai.request.reasoning.level')).toEqual(['low', 'high', 'low']);
  expect(ofTurns(log, 'gen_ai.usage.input_tokens')).toEqual([100, 100, undefined]);
  expect(ofTurns(log, 'thinkspan.model.swapped')).toEqual([undefined, true, undefined]);
});

test("Gemini's cache counts once, whether or not pi left it in the input", () => {
  const log = begin();
  for (const input of [100, 70])
    log.turn([text()], { ...gemini, usage: { input, output: 20, cacheRead: 30, totalTokens: 120 } });
  expect(ofTurns(log, 'gen_ai.usage.input_tokens')).toEqual([100, 100]);
});

test('the cache does not stand in for an input count that is absent', () => {
  const log = begin().turn([text()], { usage: { input: null, output: 20, cacheRead: 25 } });
  expect(ofTurns(log, 'gen_ai.usage.input_tokens')).toEqual([undefined]);
  expect(ofTurns(log, 'gen_ai.usage.output_tokens')).toEqual([20]);
});

test('a failed request and its retry share a trace, and an abort with no response leaves nothing', () => {
  const log = begin()
    .fail('429 {"type":"error"}')
    .fail('mock API error (400): no')
    .fail('Took 500 ms')
    .turn();
  const spans = spansOfLogs(log.prompt().fail('Operation aborted', 'aborted'));
  expect(valuesOf(spans, 'chat', 'error.type')).toEqual(['429', '400', '_OTHER', undefined]);
  expect(spans.map(({ end }) => end).slice(-2)).toEqual([log.now - 200, log.now - 200]);
});

const failed = (words, more = {}) => ({ isError: true, content: [text(words)], ...more });

test.each([
  ['error', failed('no\n\nCommand exited with code 1')],
  ['denied', failed('Thinkspan held this call, because of a reason.')],
  ['error', failed('Thinkspan held this call\n\nCommand exited with code 1')],
  ['error', failed('Thinkspan held this call', { durationMs: 4 })],
  ['ok', { content: [text('Thinkspan held this call')] }],
])('the outcome is %s with %j', (outcome, result) => {
  expect(ofTools(begin().turn([bash('ls')], { result }), 'outcome')).toEqual([outcome]);
});

test("a script's calls go under it, and count in its place", () => {
  const held = { status: 'error', error: 'Thinkspan held this call.' };
  const steps = [bash('curl https://example.com'), { ...bash('rm -r old'), ...held }];
  const unfinished = { name: 'bash', argumentsBytes: 9000, status: 'unfinished' };
  const log = begin()
    .turn([item(), toolCall('codemode', {})], { result: nested([...steps, unfinished], false) })
    .turn([toolCall('deploy', {})], { result: nested([toolCall('read', {})]) });
  expect(outline(spansOfLogs(log)).slice(2, 6)).toEqual([
    '  codemode encrypted unrecorded ok',
    ...['ok', 'denied', 'unanswered'].map((outcome) => `    bash encrypted unrecorded ${outcome}`),
  ]);
  expect(ofTools(log, 'effect').slice(0, 3)).toEqual(['fetch', 'destroy', 'run']);
  expect(ofTools(log, 'after_fetch').slice(0, 2)).toEqual([undefined, true]);
  expect(ofTools(log, 'nested_calls').filter(Boolean)).toEqual([3]);
});

test('calls of a script beyond those that pi records show as one that cannot be judged', () => {
  const result = nested(Array(256).fill(toolCall('read', {})), false);
  const log = begin().turn([toolCall('codemode', {})], { result });
  expect(ofTools(log, 'effect').slice(255, 257)).toEqual(['read', 'run']);
});

test("a fork's copies count once, and a clock that is set back loses nothing", () => {
  const parent = begin().add('thinking_level_change', { thinkingLevel: 'low' }).turn();
  const fork = parent.fork().prompt();
  fork.now -= 60_000;
  const sessions = valuesOf(spansOfLogs(parent, fork.turn()), 'chat', 'session.id');
  expect(sessions.sort()).toEqual([parent.id, fork.id].sort());
  expect(ofTurns(fork, 'gen_ai.request.reasoning.level')).toEqual(['low']);
});

test('a log that was saved again under a later header is no fork', () => {
  const log = begin().turn();
  const { spanId } = spansOfLogs(log)[0];
  log.records[0].timestamp = new Date(log.now + 1000).toISOString();
  expect(spansOfLogs(log)[0].spanId).toBe(spanId);
});

test("a branch that was left counts, and the user's own command does not", () => {
  const log = begin().turn().prompt().turn([item(), text()]);
  log.message('bashExecution', { command: 'rm -r old' }).add('compaction', { tokensBefore: 900 });
  log.add('branch_summary', { parentId: log.records[2].id }).prompt().turn();
  expect(outline(spansOfLogs(log))).toEqual([
    ...['invoke_agent pi', '  chat none'],
    ...['invoke_agent pi', '  chat encrypted unrecorded', '  compact'],
    ...['invoke_agent pi', '  chat none'],
  ]);
});

test('the sessions are where pi would put them', () => {
  const { roots } = AGENTS.pi.store;
  const env = { PI_CODING_AGENT_DIR: scratch() };
  expect(roots({})).toEqual([join(homedir(), '.pi/agent/sessions')]);
  expect(roots(env)).toEqual([join(env.PI_CODING_AGENT_DIR, 'sessions')]);
  writeFiles(env.PI_CODING_AGENT_DIR, { 'settings.json': '\ufeff{"sessionDir":"~/logs"}' });
  expect(roots(env)).toEqual([join(homedir(), 'logs')]);
  expect(roots({ ...env, PI_CODING_AGENT_SESSION_DIR: '/srv/logs' })).toEqual(['/srv/logs']);
});

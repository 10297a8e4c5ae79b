// Transcripts from gateways and open models, and lines that come out of order.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { message, text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { toLines, Transcript } from '../../../test/support/transcripts.js';
import { AGENTS } from '@thinkspan/agents';
import { SessionReader } from '@thinkspan/records';
import { outline, read, SETTINGS, spansOf } from './harness.js';

const valuesOf = (spans, name) => spans.flatMap(({ attributes }) => attributes[name] ?? []);
const usage = (step) => ({ input_tokens: 100 * step, output_tokens: 10 * step });

test.each([
  ['repeat', { id: 'relay' }, {}],
  ['repeat, as does the request id', { id: 'relay' }, { requestId: 'req_0' }],
  ['are absent', { id: undefined }, {}],
  ['are empty', { id: '' }, {}],
])('turns and calls stay apart where ids %s', (_how, overrides, extra) => {
  const session = new Transcript().prompt();
  const call = { ...toolUse('Bash'), id: 'call_0' };
  for (const step of [1, 2, 3])
    session
      .turn([thinking(), call], { ...overrides, usage: usage(step) }, extra)
      .result(call, { is_error: step === 2 });
  const spans = spansOf(session);
  expect(valuesOf(spans, 'gen_ai.usage.output_tokens')).toEqual([10, 20, 30]);
  expect(valuesOf(spans, 'thinkspan.tool.outcome')).toEqual(['ok', 'error', 'ok']);
  expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(7);
});

test('a constant signature hides no block', () => {
  const session = new Transcript()
    .prompt()
    .turn([thinking('One.', 'same'), thinking('Two.', 'same'), text('So.')]);
  expect(valuesOf(spansOf(session), 'thinkspan.reasoning.blocks.readable')).toEqual([2]);
});

test('a prompt between the lines of a turn, and a result before its call, lose nothing', () => {
  const [call, id] = [toolUse('Bash'), message([]).id];
  const session = new Transcript()
    .prompt()
    .turn([text('First.')], { id, stop_reason: null, usage: usage(1) })
    .prompt('Queued.')
    .result(call)
    .turn([thinking('Why.'), call], { id, usage: { ...usage(1), output_tokens: 77 } });
  const spans = spansOf(session);
  expect(outline(spans)).toEqual(['invoke_agent claude-code', '  chat summarized', '  Bash summarized ok']);
  expect(valuesOf(spans, 'gen_ai.usage.output_tokens')).toEqual([77]);
});

test('a placeholder is no final count, and a garbled message is no turn without reasoning', () => {
  const session = new Transcript()
    .prompt()
    .turn([thinking(), toolUse('Bash')], { stop_reason: null, usage: { input_tokens: 9, output_tokens: 2 } })
    .prompt()
    .add({ type: 'assistant', message: { 0: '{', 1: '"' } });
  const turns = spansOf(session).filter(({ name }) => name.startsWith('chat'));
  expect(valuesOf(turns, 'gen_ai.usage.output_tokens')).toEqual([]);
  expect(valuesOf(turns, 'thinkspan.turn.partial_output_tokens')).toEqual([2]);
  expect(valuesOf(turns, 'thinkspan.reasoning.visibility')).toEqual(['encrypted', 'unknown']);
});

test.each([
  ['Nope.', { toolDenialKind: 'permission-rule' }, 'denied'],
  ['Permission to use Bash has been denied.', {}, 'denied'],
  ['PreToolUse:Bash hook error: no', {}, 'denied'],
  ['Permission to use Bash with command a\nb has been denied.', {}, 'denied'],
  ['Permission for this action was denied by the auto mode classifier.', {}, 'denied'],
  ['Permission for this tool use was denied.', {}, 'denied'],
  ['Execution stopped by PreToolUse hook: no', {}, 'denied'],
  ['This command requires approval', {}, 'denied'],
  ["rm in '/srv' was blocked. For security, Claude Code may not.", {}, 'denied'],
  ['A model is unavailable, so auto mode cannot determine the safety of Bash.', {}, 'denied'],
  ['<tool_use_error>File is in a directory that is denied by your permission settings.', {}, 'denied'],
  ['ls: Permission denied', {}, 'error'],
  ['Exit code 1\nPermission to use Bash has been denied.', {}, 'error'],
  ['Permission for this action was denied.', { permissionDecision: { decision: 'accept' } }, 'error'],
  ['Stopped.', { permissionDecision: { decision: 'accept' }, toolDenialKind: 'interrupted' }, 'error'],
])('the result "%s" with %j is %s', (content, extra, outcome) => {
  const call = toolUse('Bash');
  const session = new Transcript().prompt().turn([call]).result(call, { content, is_error: true }, extra);
  expect(valuesOf(spansOf(session), 'thinkspan.tool.outcome')).toEqual([outcome]);
});

test.each([
  [{ interrupted: true }, 'error'],
  [{ success: false }, 'error'],
  [{ interrupted: false }, 'ok'],
])('a result that is no error, with the status %j, is %s whatever it says', (toolUseResult, outcome) => {
  const call = toolUse('Bash');
  const content = 'Permission to use Bash has been denied.';
  const session = new Transcript().prompt().turn([call]).result(call, { content }, { toolUseResult });
  expect(valuesOf(spansOf(session), 'thinkspan.tool.outcome')).toEqual([outcome]);
});

test.each([
  ['zeroed usage', { usage: usage(0) }],
  ['no usage', { usage: undefined }],
  ['a placeholder', { stop_reason: null, usage: { input_tokens: 9, output_tokens: 1 } }],
])('a copy with %s, and a call with no result, give way to better copies', (_what, overrides) => {
  const spans = spansOf(new Transcript().prompt().turn([toolUse('Bash')], overrides));
  expect(spans.map(({ isIncompleteCopy }) => isIncompleteCopy)).toEqual([true, true, true]);
});

test('a message stream with no times is dated by its file', () => {
  const line = {
    type: 'assistant',
    message: message([text('Hi.')]),
    session_id: 's',
    parent_tool_use_id: null,
    uuid: 'u',
  };
  const years = spansOf(toLines([line]), {}, { endedAt: Infinity }).map(
    ({ start }) => start > Date.parse('2026-01-01'),
  );
  expect(years).toEqual([true, true]);
});

test('an open turn that a rewrite drops is still given, and one that it keeps stays open', () => {
  const session = new Transcript()
    .exchange()
    .prompt()
    .turn([thinking(), toolUse('Monitor')]);
  const path = join(writeFiles(scratch(), { 's.jsonl': session.text }), 's.jsonl');
  const reader = new SessionReader({ settings: SETTINGS, onProblem: expect.unreachable });
  const after = (records) => {
    writeFileSync(path, toLines(records));
    return [...reader.read(AGENTS['claude-code'].store.sessionOf(path), { now: session.now })].map(
      ({ name }) => name,
    );
  };
  expect(after(session.records)).not.toContain('execute_tool Monitor');
  expect(after(session.records.slice(-3))).not.toContain('execute_tool Monitor');
  expect(after(session.records.slice(0, 1))).toContain('execute_tool Monitor');
});

test('a chat document that was cut is reported, however new it is', () => {
  const files = { 'session-1.json': '{\n  "sessionId": "a",\n  "projectHash": "b",\n  "messages": [\n' };
  expect(read(files, { agent: 'gemini-cli' }, { endedAt: Infinity }).problems).toMatchObject([
    { reason: 'it is not one whole JSON document. If it holds several, `jq -c` can convert it' },
  ]);
});

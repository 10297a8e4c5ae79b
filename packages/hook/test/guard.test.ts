import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { Transcript } from '../../../test/support/transcripts.js';
import { guardCall } from '../../agents/src/claude-code/guard.js';
import { SETTINGS } from '../../agents/test/harness.js';

const call = toolUse('Bash', { reason: 'A stated reason does not count.' });
const begin = () => new Transcript().exchange().prompt();

function start(files, input = {}) {
  const path = join(writeFiles(scratch(), files), 's.jsonl');
  const whole = { tool_name: call.name, tool_use_id: call.id, transcript_path: path, ...input };
  const reason = guardCall(whole, 'deny', SETTINGS).then(
    (output) => output.hookSpecificOutput?.permissionDecisionReason ?? output,
  );
  return { path, reason };
}

const decide = (session, input) => start({ 's.jsonl': session.text }, input).reason;

test('a call with hidden reasoning is held, with the cause and the remedy', async () => {
  expect(await decide(begin().turn([thinking(), call], {}, { thinkingDisplay: 'omitted' }))).toMatch(
    /encrypted \(cause: display_omitted\).*--thinking-display summarized/,
  );
});

test('it is silent for an explained call, a turn that did not reason, and a harmless tool', async () => {
  expect(await decide(begin().turn([thinking('Why.'), call]))).toEqual({});
  expect(await decide(begin().turn([call]))).toEqual({});
  expect(await start({}, { tool_name: 'Read' }).reason).toEqual({});
});

test('long lines before and after the call do not hide its reasoning', async () => {
  const [long, other] = ['x'.repeat(3_000_000), toolUse('Read')];
  const session = begin()
    .turn([thinking(), text(long), other, call])
    .result(other, { content: long });
  expect(await decide(session)).toContain('encrypted');
});

test('it waits for a line that is late, and is not misled by an earlier call with the same id', async () => {
  const session = begin()
    .turn([thinking('Why.'), call])
    .result(call);
  const before = session.text;
  const { path, reason } = start({ 's.jsonl': before });
  appendFileSync(path, session.turn([thinking(), call]).text.slice(before.length));
  expect(await reason).toContain('encrypted');
});

test("a workflow's subagent is covered", async () => {
  const files = {
    's.jsonl': begin().text,
    's/subagents/workflows/w/agent-a1.jsonl': begin().turn([thinking(), call]).text,
  };
  expect(await start(files, { agent_id: 'a1' }).reason).toContain('encrypted');
});

test('a broken line in the turn holds the call, and one before its prompt does not', async () => {
  const lines = begin().turn([thinking(), call]).text.split('\n');
  const cut = (index) => start({ 's.jsonl': lines.with(index, '{"type":"assi').join('\n') }).reason;
  expect([await cut(-3), await cut(1)]).toEqual([
    expect.stringContaining('cannot be read'),
    expect.stringContaining('encrypted'),
  ]);
});

test('where it cannot see, it holds the call and says so', async () => {
  expect(
    await Promise.all([decide(begin()), start({}).reason, start({}, { tool_use_id: undefined }).reason]),
  ).toEqual([
    expect.stringContaining('could not find its turn'),
    expect.stringContaining('could not find its turn'),
    expect.stringContaining('does not name the call'),
  ]);
});

import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { auditInputs } from '@thinkspan/audit/read';
import { findInputs } from '@thinkspan/records';
import { hasSamples, NO_SAMPLES, SAMPLES, scratch, writeFiles } from '../../../test/support/files.js';
import {
  hasSqlite,
  openDatabase,
  Session,
  thought,
  tool,
  WITH_SQLITE,
  words,
} from '../../../test/support/opencode-log.js';
import { spansAt, STRICT, valuesOf } from './agent-logs.js';
import { outline } from './harness.js';

const spansOf = ({ writes }, options) => spansAt(openDatabase(writes).path, options);
const ofTools = (log, name) => valuesOf(spansOf(log), 'execute_tool', `thinkspan.tool.${name}`);
const claude = { model: 'claude-opus-5', provider: 'anthropic' };
const gemini = { model: 'gemini-3.5-flash', provider: 'google' };
const signed = { ...words(), native: { thoughtSignature: 'x' } };
const counts = (output, reasoning, total) => ({ input: 70, output, reasoning, total, cache: { read: 30 } });

describe.skipIf(!hasSqlite)(WITH_SQLITE, () => {
  describe.skipIf(!hasSamples)(hasSamples ? 'the samples' : NO_SAMPLES, () => {
    const folder = join(SAMPLES, 'opencode/current');
    const totals = hasSamples ? JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8')) : {};
    test.each(Object.entries(totals))(
      '%s has its expected totals, in whole trees',
      async (name, expected) => {
        const path = join(folder, name);
        const auditor = await auditInputs(findInputs([path], STRICT.onProblem), { ...STRICT, filters: {} });
        expect(auditor.findings({})).toMatchObject(expected);
        const spans = spansAt(path);
        expect(outline(spans)).toHaveLength(spans.length);
      },
    );
  });

  describe.each([1, 2])('%i.x', (major) => {
    const begin = () => new Session(major).prompt();

    test.each([
      ['summarized', [thought('Why.')]],
      ['encrypted unrecorded', [thought()]],
      ['encrypted titles_only', [thought('**Looking**')]],
      ['encrypted partial', [thought('Why.'), thought()]],
      [
        'summarized',
        [thought('Why.', { itemId: 'a' }), thought('', { itemId: 'a', reasoningEncryptedContent: 'x' })],
      ],
      ['encrypted unrecorded', [thought('', { signature: 'x' })], claude],
      ['encrypted redacted', [thought('', { redactedData: 'x' })], claude],
      ['full', [thought('Why.', {})], { model: 'deepseek-v4-pro' }],
      ['full', [words('<think>Why.</think>')], { model: 'deepseek-v4-pro' }],
      ['encrypted unrecorded', [signed], gemini],
      ['encrypted unrecorded', [thought('', { interactionSignature: 'x' })], gemini],
      ['none', [signed], { ...gemini, tokens: counts(20, 0) }],
      ['encrypted unrecorded', [thought('', {}), signed], gemini],
      ['none', [thought('', {})], { model: 'qwen3-32b', tokens: counts(20, 0) }],
      ['withheld no_block', [thought('', {})], { ...claude, tokens: counts(20, 0) }],
      ['withheld not_returned', [thought('', { newBlob: 'x' })], { tokens: counts(20, 0) }],
      ['withheld not_returned', []],
      ['none', [], { tokens: counts(20, 0) }],
    ])('a response is %s: %j', (marks, reasoning, how = {}) => {
      const spans = spansOf(begin().reply([...reasoning, words()], how));
      expect(outline(spans)).toEqual(['invoke_agent opencode', `  chat ${marks}`]);
    });

    test('input gains the cache, output gains the reasoning, and a variant is the effort', () => {
      const spans = spansOf(begin().reply([words()], { variant: 'high' }).reply([words()]));
      expect(valuesOf(spans, 'chat', 'gen_ai.usage.input_tokens')).toEqual([100, 100]);
      expect(valuesOf(spans, 'chat', 'gen_ai.usage.output_tokens')).toEqual([50, 50]);
      expect(valuesOf(spans, 'chat', 'gen_ai.request.reasoning.level')).toEqual(['high', undefined]);
    });

    test('a failed request is no turn, and a cut response is one with no usage', () => {
      const log = begin().reply([], { status: 400 }).prompt();
      const spans = spansOf(log.reply([thought('Why.')], { isKilled: true }));
      expect(valuesOf(spans, 'chat', 'error.type')[0]).toBe('400');
      expect(valuesOf(spans, 'chat', 'gen_ai.response.id').map(Boolean)).toEqual([false, true]);
      expect(valuesOf(spans, 'chat', 'thinkspan.turn.incomplete')[1]).toBe(true);
      expect(valuesOf(spans, 'chat', 'gen_ai.usage.input_tokens')).toEqual([undefined, undefined]);
    });

    test.each([
      ['ok', { metadata: { exit: 0 } }],
      ['error', { metadata: { exit: 2 } }],
      ['error', { metadata: { exit: null } }],
      ['error', { status: 'error', error: 'No such folder' }],
      ['denied', { status: 'error', error: 'The user rejected permission to use this specific tool call.' }],
      ['denied', { status: 'error', error: { type: 'permission.rejected', message: 'No.' } }],
      ['unanswered', { status: 'running' }],
    ])('the outcome of a command is %s with %j', (outcome, state) => {
      expect(ofTools(begin().reply([tool('bash', undefined, state)]), 'outcome')).toEqual([outcome]);
    });

    test('a subagent goes under its call', () => {
      expect(outline(spansOf(begin().delegate()))).toEqual([
        'invoke_agent opencode',
        '  chat summarized',
        `  ${major === 1 ? 'task' : 'subagent'} summarized ok`,
        '    invoke_agent general',
        '      chat withheld not_returned',
      ]);
    });

    test("a fork's copies count once", () => {
      const parent = begin().reply([words()]).idle();
      const fork = parent.fork().prompt().reply([words()]);
      expect(valuesOf(spansOf(fork), 'chat', 'session.id').sort()).toEqual([parent.id, fork.id]);
    });

    test('a row that is not JSON is reported, and the rest is read', () => {
      const log = begin().reply([thought('Why.'), words()]);
      log.writes.at(-1)[1].data = '{"role":';
      const problems = [];
      const spans = spansOf(log.prompt().reply([words()]), {
        onProblem: ({ reason }) => problems.push(reason),
      });
      expect(problems).toEqual([expect.stringContaining('is not JSON')]);
      expect(valuesOf(spans, 'chat', 'session.id')).toEqual([log.id]);
    });
  });

  test.each([
    ['1.3.13', counts(50, 30), 50],
    ['1.3.13', counts(50, 30, 180), 80],
    ['1.19.5', counts(50, 30, 150), 50],
    ['1.19.5', counts(50, 30), 80],
  ])('reasoning counts once in the output of %s with %j', (version, tokens, output) => {
    const log = new Session(1, { version }).prompt().reply([words()], { tokens });
    expect(valuesOf(spansOf(log), 'chat', 'gen_ai.usage.output_tokens')).toEqual([output]);
  });

  test.each([
    { type: 'reasoning', text: '', state: { itemId: 'a', reasoningEncryptedContent: 'x' } },
    { ...tool(), providerState: { thoughtSignature: 'x' } },
  ])('early 2.x has its blob in the state: %j', (part) => {
    expect(outline(spansOf(new Session(2).prompt().reply([part])))[1]).toBe('  chat encrypted unrecorded');
  });

  test('a script that fetches, and an MCP tool, bring content in', () => {
    for (const first of [tool('execute', { code: 'await fetch(url)' }), tool('notes_get_page', {})]) {
      const log = new Session(2).prompt().reply([first]);
      expect(ofTools(log.reply([tool('shell', { command: 'git push' })]), 'after_fetch').at(-1)).toBe(true);
    }
  });

  test('an upgrade, which leaves messages in both stores, changes no span', () => {
    const older = new Session(1).prompt().reply([thought('Why.'), words()]);
    const before = spansOf(older);
    const [[, session]] = older.writes;
    const newer = Object.assign(new Session(2), { id: older.id, shared: older.shared, writes: older.writes });
    newer.write('session_v2', session);
    for (const [, { id, time_created: at, data }] of older.writes.filter(([table]) => table === 'message'))
      newer.message(data.role, { content: [words()] }, { id, at });
    expect(spansOf(newer.prompt().reply([words()])).slice(0, -2)).toEqual(before);
  });

  test('a database is told by its content, and reading it leaves its folder as it was', () => {
    const { path, close } = openDatabase(
      new Session(2).prompt().reply([words()]).writes,
      join(scratch(), 'a#b?.bak'),
    );
    close();
    const before = readFileSync(path);
    expect(spansAt(dirname(path))).toHaveLength(2);
    expect(readdirSync(dirname(path))).toEqual(['a#b?.bak']);
    expect(readFileSync(path).equals(before)).toBe(true);
  });
});

test('the JSON files of older versions give the same tree, with no SQLite', () => {
  const log = new Session(1).prompt().delegate();
  const files = log.writes.map(([table, { id, data, time_created: created, ...row }]) => {
    const content = { id, parentID: row.parent_id, ...data, time: { created, ...data?.time } };
    const path = `storage/${table}/${row.message_id ?? row.session_id ?? 'project'}/${id}.json`;
    return [path, JSON.stringify(content, null, 2)];
  });
  expect(outline(spansAt(writeFiles(scratch(), Object.fromEntries(files))))).toEqual([
    'invoke_agent opencode',
    '  chat summarized',
    '  task summarized ok',
    '    invoke_agent general',
    '      chat withheld not_returned',
  ]);
});

import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { traceRequest, turn } from '../../../test/support/otlp.js';
import { thinkspan } from '../../../test/support/processes.js';
import { LONG_AGO, toLines, Transcript } from '../../../test/support/transcripts.js';
import { Auditor } from '../src/findings.js';

const DAY = 86_400_000;
const USUAL = {
  kind: 'turn',
  source: 'claude-code',
  visibility: 'summarized',
  clientVersion: '2.1.9',
  model: 'a',
};

/** Turns a minute apart. A field that is a function gets the turn's number. */
const turns = (count, day, fields = {}) =>
  Array.from({ length: count }, (_, index) => ({
    ...USUAL,
    end: LONG_AGO + day * DAY + index * 60_000,
    ...Object.fromEntries(
      Object.entries(fields).map(([name, value]) => [
        name,
        typeof value === 'function' ? value(index) : value,
      ]),
    ),
  }));

function findingsOf(...rows) {
  const auditor = new Auditor();
  for (const row of rows.flat()) auditor.add(row);
  return auditor.findings({ skippedLines: 0, skippedFiles: 0 });
}

const MEASURES = [
  ['changes', { visibility: 'summarized' }, { visibility: 'encrypted' }, 1, 0],
  ['effortChanges', { effort: 'high' }, { effort: 'low' }, 'high', 'low'],
  ['reasoningFalls', { reasoningTokens: 800 }, { reasoningTokens: 400 }, 800, 400],
];

test.each(MEASURES)('%s names the version, the model or the day', (key, early, late, before, after) => {
  for (const [by, at, fields] of [
    ['clientVersion', '2.1.10', { clientVersion: '2.1.10' }],
    ['model', 'b', { model: 'b' }],
    ['day', '2026-03-02', {}],
  ]) {
    const rows = [...turns(10, 0, early), ...turns(10, 1, { ...late, ...fields })];
    const expected = [{ agent: 'claude-code', by, at, date: '2026-03-02', before, after }];
    expect(findingsOf(rows)[key]).toEqual(expected);
    expect(findingsOf(rows.toReversed())[key]).toEqual(expected);
  }
});

test.each(MEASURES)('%s needs ten turns on each side, from any number of days', (key, early, late) => {
  expect(findingsOf(turns(9, 0, early), turns(50, 1, late))[key]).toEqual([]);
  expect(findingsOf(turns(50, 0, early), turns(9, 1, late), turns(50, 2, early))[key]).toEqual([]);
  const slowly = [0, 1, 2, 3, 4, 5].map((day) => turns(4, day, day < 3 ? early : late));
  expect(findingsOf(...slowly)[key]).toMatchObject([{ by: 'day', at: '2026-03-04' }]);
});

test.each([
  ['falls by less than half', 800, { reasoningTokens: 401 }],
  ['doubles', 400, { reasoningTokens: 800 }],
  ['was zero already', 0, { reasoningTokens: 0 }],
  ['halves within its own scatter', (index) => 2 * 2 ** index, { reasoningTokens: (index) => 2 ** index }],
  ['is from turns that were cut', 800, { reasoningTokens: 5, incomplete: true }],
  [
    'is no longer counted where a turn reasoned',
    800,
    { reasoningTokens: (index) => (index % 3 ? undefined : 0) },
  ],
  ['was not counted before', undefined, { reasoningTokens: 5 }],
])('nothing is said of a median that %s', (_what, reasoningTokens, late) => {
  expect(findingsOf(turns(30, 0, { reasoningTokens }), turns(30, 1, late)).reasoningFalls).toEqual([]);
});

test('a small model that works beside a large one is no change', () => {
  const both = [0, 1].flatMap((day) => [
    turns(30, day, { effort: 'high', reasoningTokens: 800 }),
    turns(20, day + 0.01, { model: 'b', effort: 'low', reasoningTokens: 20 }),
  ]);
  expect(findingsOf(...both)).toMatchObject({ effortChanges: [], reasoningFalls: [] });
});

const audit = async (files, format) =>
  (await thinkspan(['audit', writeFiles(scratch(), files), '--format', format])).stdout;

test('each finding is one sentence in the terminal and the page, and a healthy record has none', async () => {
  const usage = (tokens) => ({
    input_tokens: 9,
    output_tokens: 999,
    output_tokens_details: { thinking_tokens: tokens },
  });
  const early = new Transcript({ version: '2.1.9' }).answers(
    11,
    { summary: 'Hm.', usage: usage(900) },
    { effort: 'high' },
  );
  const late = new Transcript({ version: '2.1.10', start: LONG_AGO + DAY }).answers(
    10,
    { model: 'claude-opus-4-8', usage: usage(90) },
    { effort: 'low', requestedModel: 'claude-opus-5-6' },
  );
  const live = ['kept', 'kept', 'dropped', 'cleared'].map((carried) =>
    turn('none', undefined, 0, { 'thinkspan.reasoning.carried': carried }),
  );
  const files = {
    'early.jsonl': early.text,
    'late.jsonl': late.text,
    'spans.jsonl': toLines([traceRequest(live)]),
  };

  for (const format of ['table', 'html']) {
    const report = (await audit(files, format)).replace(/\s+/g, ' ');
    for (const sentence of [
      'Earlier reasoning was dropped from 1 request that answered tool calls',
      'The API reports that it cleared earlier reasoning from 1 request.',
      'Another model than was asked for answered 10 turns: claude-opus-4-8 in place of claude-opus-5-6.',
      'In claude-code, the commonest effort changes from high to low at version 2.1.10, on 2026-03-02.',
      'In claude-code, the median of billed reasoning tokens falls from 900 to 90 at version 2.1.10, on 2026-03-02.',
      'In claude-code, summaries stop at version 2.1.10, on 2026-03-02 (100% to 0%).',
    ])
      expect(report).toContain(sentence);
  }
  expect(await audit({ 'early.jsonl': early.text }, 'table')).not.toMatch(/earlier|asked for|effort|median/i);

  expect(JSON.parse(await audit(files, 'json'))).toMatchObject({
    carried: { kept: 2, dropped: 1, cleared: 1 },
    swaps: [{ asked: 'claude-opus-5-6', served: 'claude-opus-4-8', turns: 10 }],
    byEffort: [
      { name: 'high', turns: 11 },
      { name: 'low', turns: 10 },
    ],
  });
  const endings = parse(await audit(files, 'csv'), { columns: true }).map(({ carried, swapped, effort }) =>
    [carried, swapped, effort].join(),
  );
  expect(new Set(endings)).toEqual(new Set([',,high', ',true,low', 'kept,,', 'dropped,,', 'cleared,,']));
});

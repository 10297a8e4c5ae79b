import { expect, test } from 'vitest';
import { readSettings, statedChars, statedCharsInAnswer } from '../src/index.js';

const { reasonFields } = readSettings({});

test('only text in a top-level field is a stated reason', () => {
  const values = [
    { Reason: 'Four' },
    { reasoning: ['a', 'b'] },
    { reason: ' ' },
    { reason: 1 },
    { a: { reason: 'x' } },
    'reason',
    null,
  ];
  expect(values.map((value) => statedChars(value, reasonFields) ?? 0)).toEqual([4, 2, 0, 0, 0, 0, 0]);
  const own = readSettings({ THINKSPAN_REASON_FIELDS: 'Why' }).reasonFields;
  expect(statedChars({ why: 'abc', reason: 'x' }, own)).toBe(3);
});

test('an answer states a reason only if it is JSON', () => {
  const answers = [
    ' {"reason":"ab"}',
    '```json\n{"reason":"ab"}\n```',
    'Use {"reason":"ab"}',
    '{"reason":"ab',
    '[{"reason":"ab"}]',
  ];
  expect(answers.map((answer) => statedCharsInAnswer(answer, reasonFields) ?? 0)).toEqual([2, 2, 0, 0, 0]);
});

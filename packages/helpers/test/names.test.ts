import { expect, test } from 'vitest';
import { asName, MAX_NAME_CHARS } from '../src/index.js';

test('a name within the limit stays as it is', () => {
  expect(asName('x'.repeat(MAX_NAME_CHARS))).toBe('x'.repeat(MAX_NAME_CHARS));
});

test.each(['x', '😀', 'x😀'])('long names of %s are cut once, and still differ', (piece) => {
  const [one, other] = ['1', '2'].map((end) => asName(piece.repeat(1000) + end));
  expect(one).toHaveLength(MAX_NAME_CHARS);
  expect(one.isWellFormed()).toBe(true);
  expect(one).not.toBe(other);
  expect(asName(one)).toBe(one);
});

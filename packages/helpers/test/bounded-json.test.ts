import { expect, test } from 'vitest';
import { parseBoundedJson } from '../src/index.js';

const MANY = '0,'.repeat(1_000_001);

test.each(['', 'word', '"', '\\', '\\"', '"\\\\'])(
  'values are counted after the string %j, and not in it',
  (text) => {
    expect(parseBoundedJson(`[${JSON.stringify(text)},${MANY}0]`) === undefined).toBe(true);
    expect(parseBoundedJson(JSON.stringify([text + MANY, MANY]))).toHaveLength(2);
  },
);

test('a long string that never closes is not JSON', () => {
  expect(parseBoundedJson(`["${MANY}\\"`)).toBeUndefined();
});

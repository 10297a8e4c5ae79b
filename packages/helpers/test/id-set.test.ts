import { expect, test } from 'vitest';
import { IdSet } from '../src/index.js';

test('half a million ids that differ little are each new once, and then known', () => {
  const ids = Array.from({ length: 500_000 }, (_, index) => `msg_${index.toString(36).padStart(8, '0')}`);
  const set = new IdSet();
  expect(ids.filter((id) => !set.add(id))).toEqual([]);
  expect(ids.filter((id) => set.add(id) || !set.has(id) || set.has(`${id}x`))).toEqual([]);
});

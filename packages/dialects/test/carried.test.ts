import { readSettings } from '@thinkspan/core';
import { expect, test } from 'vitest';
import { ollama } from '../src/ollama/index.js';

const turnWith = (thinking) => ({ role: 'assistant', thinking, tool_calls: [{ function: { name: 'ls' } }] });

function givenIn(thinking) {
  const reader = ollama.reader(readSettings({}));
  reader.body({ message: turnWith(thinking), done: true });
  reader.finish(undefined, undefined);
  return reader.given;
}

test('what is kept of a turn has none of its text, and does not grow with it', () => {
  const kept = JSON.stringify(givenIn('A secret plan. '.repeat(100_000)));
  expect(kept).not.toContain('secret');
  expect(kept.length).toBeLessThan(200);
});

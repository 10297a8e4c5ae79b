import { readSettings } from '@thinkspan/core';
import { expect, test } from 'vitest';
import { CarryCheck, History } from '../src/index.js';
import { ollama } from '../src/ollama/index.js';

const prompt = { role: 'user', content: 'Go.' };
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

test("another loop's reasoning is known for a while, and then forgotten", () => {
  const history = new History(ollama, [prompt, turnWith('Its plan.'), { role: 'tool' }]);
  const print = history.printOfEntry(0);
  const turn = {
    opening: { index: 0, print },
    historyLength: 1,
    argumentsPrint: history.echo.argumentsPrint,
    outline: { api: ollama.api, model: undefined, lastPrint: print },
    given: givenIn('My plan.'),
  };
  const check = new CarryCheck();
  check.remember(givenIn('Its plan.'));
  expect(check.compare(turn, history, {}).sent).toBeUndefined();
  for (let digest = 0; digest <= 40_000; digest++) check.remember({ blocks: [{ digests: [digest] }] });
  expect(check.compare(turn, history, {}).sent).toBe('dropped');
});

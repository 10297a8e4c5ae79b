import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasSamples, NO_SAMPLES, SAMPLES } from '../../../test/support/files.js';
import { runtime } from '../src/runtime.js';
import { chats, recorder, tools } from './harness.js';
import { exchange, theTurn } from './wire.js';

const read = (...path) => JSON.parse(readFileSync(join(SAMPLES, ...path), 'utf8'));
const list = (folder) => (hasSamples ? readdirSync(join(SAMPLES, folder)) : []);
/** The span's values for the expected names, with `null` for an absent one. */
const valuesOf = (span, expected = {}) =>
  Object.fromEntries(Object.keys(expected).map((name) => [name, span.attributes[name] ?? null]));

describe.skipIf(!hasSamples)(hasSamples ? 'the sample' : NO_SAMPLES, () => {
  test.each(list('loops'))('loop %s', async (name) => {
    const { exchanges, expected } = read('loops', name);
    for (const each of exchanges) await exchange({ ...each, sizes: [61] });
    runtime().recorder.abandonAll();

    expect(chats().map((span, index) => valuesOf(span, expected.chats[index]))).toEqual(expected.chats);
    if (expected.tools) {
      const named = tools().map((span) => [span.attributes['gen_ai.tool.name'], span]);
      expect(new Map(named).size).toBe(named.length);
      const values = named.map(([tool, span]) => [tool, valuesOf(span, expected.tools[tool])]);
      expect(Object.fromEntries(values)).toMatchObject(expected.tools);
    }
    if (expected.traces)
      expect(new Set(recorder.spans.map((span) => span.spanContext().traceId)).size).toBe(expected.traces);
  });

  const live = list('misread').filter((name) => existsSync(join(SAMPLES, 'misread', name, 'exchange.json')));
  test.each(live.flatMap((name) => [1, Infinity].map((size) => [name, size])))(
    'exchange %s, in chunks of %d',
    async (name, size) => {
      await exchange({ ...read('misread', name, 'exchange.json'), sizes: [size] });
      expect(theTurn()).toMatchObject(read('misread', name, 'expected.json'));
    },
  );
});

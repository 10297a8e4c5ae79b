import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasSamples, NO_SAMPLES, SAMPLES } from '../../../test/support/files.js';
import { captureContent, chats, recorder, reset } from './harness.js';
import { exchange, theTurn } from './wire.js';

const read = (name) => JSON.parse(readFileSync(join(SAMPLES, 'wire', name), 'utf8'));
let hosts = 0;

/** On a host of its own, since a polled response counts only once for each. */
function replay(sample, sizes) {
  const url = Object.assign(new URL(sample.url), { host: `host${hosts++}.invalid` });
  return exchange({ ...sample, url, body: Buffer.from(sample.body, sample.bodyEncoding), sizes });
}

describe.skipIf(!hasSamples)(hasSamples ? 'the recorded exchanges' : NO_SAMPLES, () => {
  const cases = hasSamples ? Object.entries(read('expected.json')) : [];

  test.each(cases)('%s gives its expected values, however it is split', async (name, expected) => {
    const sample = read(name);
    const smallest = Math.ceil(sample.body.length / 5000);
    const splits = fc.sample(fc.array(fc.integer({ min: smallest, max: 700 }), { minLength: 1 }), {
      seed: 3,
      numRuns: 3,
    });
    const turns = [];
    for (const sizes of [[Infinity], [smallest], ...splits]) {
      await replay(sample, sizes);
      turns.push(theTurn());
      // One recording is of OpenRouter's fallback from Gemini to Grok, and one goes on from the one before it.
      const { 'thinkspan.model.swapped': swapped = false, 'thinkspan.reasoning.carried': carried = 'kept' } =
        chats()[0].attributes;
      expect([swapped, carried]).toEqual([name.endsWith('30-grok-4.json'), 'kept']);
      reset();
    }
    expect(turns[0]).toMatchObject(expected);
    expect(turns[0].cause).not.toBe('unreadable');
    expect(turns).toEqual(turns.map(() => turns[0]));
  });

  test('no recorded response of the Messages API is marked as swapped or dropped', async () => {
    for (const name of readdirSync(join(SAMPLES, 'api')).filter((each) => each.endsWith('.json'))) {
      await exchange({ ...read(`../api/${name}`), url: '/v1/messages' });
      const { 'thinkspan.model.swapped': swapped, 'thinkspan.reasoning.carried': carried = 'kept' } =
        chats()[0].attributes;
      expect([swapped, carried], name).toEqual([undefined, 'kept']);
      reset();
    }
  });

  test.each(cases)('%s leaves no blob on a span, with capture on', async (name) => {
    captureContent(true);
    const sample = read(name);
    await replay(sample);
    theTurn();
    const sent = JSON.stringify(sample.request) + Buffer.from(sample.body, sample.bodyEncoding);
    const blobs = [
      ...sent.matchAll(/"(?:\w*[sS]ignature|encrypted_\w+|data|redactedContent)": ?"([\w+/=-]{24})/g),
    ];
    const exported = JSON.stringify(recorder.spans.map(({ attributes }) => attributes));
    expect(blobs.filter(([, start]) => exported.includes(start))).toEqual([]);
  });
});

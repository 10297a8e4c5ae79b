import { expect, test } from 'vitest';
import { message, thinking, toolUse } from '../../../examples/scripted-api.js';
import { send, startProxy, startUpstream } from '../../../test/support/proxy.js';

test('a drop and a swap are marked, a drop is told once, and no request is repaired', async () => {
  const upstream = await startUpstream((response) => {
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(message([thinking('Hm.'), toolUse('ls')], { model: 'claude-opus-5' })));
  });
  const proxy = await startProxy(upstream.url);
  const messages = [{ role: 'user', content: 'Go.' }];
  const sent = [];
  for (const from of [0, 1, 1, 0]) {
    const model = sent.length === 0 ? 'claude-opus-5-5' : 'claude-opus-5';
    sent.push(JSON.stringify({ model, messages }));
    const { content } = JSON.parse(
      (await send(`${proxy.url}/v1/messages`, { body: Buffer.from(sent.at(-1)) })).body,
    );
    messages.push(
      { role: 'assistant', content: content.slice(from) },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: content[1].id }] },
    );
  }
  expect(upstream.seen.map(({ body }) => String(body))).toEqual(sent);
  const { spans, stderr } = await proxy.stop();
  const marks = (name) => spans.flatMap(({ attributes }) => attributes[`thinkspan.${name}`] ?? []);
  expect(marks('reasoning.carried')).toEqual(['kept', 'dropped', 'dropped']);
  expect(marks('model.swapped')).toEqual([true]);
  expect(stderr.match(/.*without the reasoning.*/g)).toEqual([expect.stringContaining('redacted_thinking')]);
});

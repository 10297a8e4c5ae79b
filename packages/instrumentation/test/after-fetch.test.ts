import { expect, test } from 'vitest';
import { runtime } from '../src/runtime.js';
import { marksOf, tools } from './harness.js';
import { exchange } from './wire.js';

const call = (name) => ({ type: 'function_call', call_id: name, name, arguments: '{}' });

/** Each list of items is a response, and the next request answers its calls. */
async function loop(prompt, ...responses) {
  const input = [{ role: 'user', content: prompt }];
  for (const output of responses) {
    const body = { id: `${prompt} ${input.length}`, status: 'completed', output, usage: { input_tokens: 3 } };
    await exchange({ url: '/v1/responses', request: { model: 'gpt-6', input }, body });
    const asked = output.filter(({ call_id: id }) => id);
    input.push(
      ...output,
      ...asked.map(({ call_id }) => ({ type: 'function_call_output', call_id, output: '' })),
    );
  }
}

function afterFetch() {
  runtime().recorder.abandonAll();
  return tools().flatMap((span) =>
    marksOf(span)['tool.after_fetch'] ? span.attributes['gen_ai.tool.name'] : [],
  );
}

test('a fetch marks the later turns of its own loop', async () => {
  await loop('One.', [call('before')], [call('web_fetch'), call('beside')], [call('next')], [call('last')]);
  await loop('Two.', [call('apart')]);
  expect(afterFetch()).toEqual(['next', 'last']);
});

test("a server's MCP call marks the rest of its response too", async () => {
  await loop('Three.', [call('before'), { type: 'mcp_call', id: 'm', name: 'get_issue' }, call('after')]);
  expect(afterFetch()).toEqual(['after']);
});

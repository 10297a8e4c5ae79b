// A million calls through the one import, each with a tool call that the next request answers.
// It prints the heap and the resident megabytes after each fifth of them.

import 'thinkspan/register';

import Anthropic from '@anthropic-ai/sdk';
import { message, thinking, toolUse } from '../../../examples/scripted-api.js';

const client = new Anthropic({
  fetch: () => Promise.resolve(Response.json(message([thinking(), toolUse('read_file')]))),
});
let content: Anthropic.ToolResultBlockParam[] = [];
for (let call = 1; call <= 1_000_000; call++) {
  const response = await client.messages.create({
    model: 'claude-opus-5-6',
    max_tokens: 9,
    messages: [{ role: 'user', content }],
  });
  content = response.content.flatMap((block) =>
    block.type === 'tool_use' ? { type: 'tool_result', tool_use_id: block.id } : [],
  );
  await new Promise(setImmediate);
  if (call % 200_000 > 0) continue;
  globalThis.gc?.();
  const { heapUsed, rss } = process.memoryUsage();
  console.log([call, heapUsed / 1e6, rss / 1e6].map((value) => value.toFixed(0)).join(' '));
}

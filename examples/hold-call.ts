// A tool loop that refuses a sensitive call unless the record has readable reasoning behind it.
import 'thinkspan/register';

import Anthropic from '@anthropic-ai/sdk';
import { denyTool, reasoningOf, traceTool } from 'thinkspan';

function answer(call: Anthropic.ToolUseBlock): Anthropic.ToolResultBlockParam {
  const { sensitive, visibility, cause } = reasoningOf(call);
  if (sensitive && visibility !== 'full' && visibility !== 'summarized') {
    console.log(`Held ${call.name}: ${visibility} (${cause ?? 'the turn did not reason'})`);
    denyTool(call);
    return {
      type: 'tool_result',
      tool_use_id: call.id,
      is_error: true,
      content: 'A person must approve this.',
    };
  }
  console.log(`Ran ${call.name}`);
  return { type: 'tool_result', tool_use_id: call.id, content: traceTool(call, () => 'Done.') };
}

const client = new Anthropic();
const messages: Anthropic.MessageParam[] = [{ role: 'user', content: 'Refund my last order.' }];

for (let turn = 0; turn < 8; turn++) {
  const { content } = await client.messages.create({
    model: 'claude-opus-5-6',
    max_tokens: 4096,
    thinking: { type: 'adaptive', display: 'summarized' },
    tools: ['list_orders', 'create_refund'].map((name) => ({ name, input_schema: { type: 'object' } })),
    messages,
  });
  const calls = content.filter((block) => block.type === 'tool_use');
  if (calls.length === 0) break;
  messages.push({ role: 'assistant', content }, { role: 'user', content: calls.map(answer) });
}

// An ordinary hand-written tool loop. The first line is all that tracing needs.
import 'thinkspan/register';

import Anthropic from '@anthropic-ai/sdk';
import { traceTool } from 'thinkspan';

const files = new Map([['notes.txt', 'apples: 3\npears: 5\n']]);

const tools: Anthropic.Tool[] = [
  {
    name: 'read_file',
    description: 'Read a file.',
    input_schema: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
  },
  {
    name: 'write_file',
    description: 'Write a file.',
    input_schema: {
      type: 'object',
      properties: { path: { type: 'string' }, text: { type: 'string' } },
      required: ['path', 'text'],
    },
  },
];

function runTool({ name, input }: Anthropic.ToolUseBlock): string {
  const { path, text = '' } = input as { path: string; text?: string };
  if (name === 'write_file') files.set(path, text);
  return files.get(path) ?? 'No such file.';
}

const client = new Anthropic();
const messages: Anthropic.MessageParam[] = [
  { role: 'user', content: 'Add up the fruit in notes.txt, and write the total to total.txt.' },
];

for (let turn = 0; turn < 8; turn++) {
  const response = await client.messages.create({
    model: 'claude-opus-5-6',
    max_tokens: 4096,
    // As in most apps, nothing here asks for a summary.
    thinking: { type: 'adaptive' },
    tools,
    messages,
  });
  const calls = response.content.filter((block) => block.type === 'tool_use');
  if (calls.length === 0) break;
  messages.push(
    { role: 'assistant', content: response.content },
    {
      role: 'user',
      content: calls.map((call) => ({
        type: 'tool_result',
        tool_use_id: call.id,
        // Optional. Without it the tool still gets a span, with inferred times.
        content: traceTool(call, () => runTool(call)),
      })),
    },
  );
}

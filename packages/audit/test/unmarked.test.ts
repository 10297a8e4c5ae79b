import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { thinkspan } from '../../../test/support/processes.js';

test("other tracers' spans give their billed reasoning by model, once for each call", async () => {
  const chat = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': 'gpt-5',
    'gen_ai.usage.reasoning.output_tokens': 100,
  };
  const spans = [
    chat,
    { ...chat, 'gen_ai.response.id': 'twice' },
    { ...chat, 'gen_ai.response.id': 'twice' },
    { ...chat, 'gen_ai.operation.name': 'invoke_agent' },
    {
      'openinference.span.kind': 'LLM',
      'llm.model_name': 'o3',
      'llm.token_count.completion_details.reasoning': 1500,
    },
  ].map((attributes, index) => ({
    traceId: 'a'.repeat(32),
    spanId: String(index + 1).repeat(16),
    name: 'call',
    startTimeUnixNano: '1700000000000000000',
    endTimeUnixNano: '1700000001000000000',
    attributes: Object.entries(attributes).map(([key, value]) => ({
      key,
      value: typeof value === 'number' ? { intValue: value } : { stringValue: value },
    })),
  }));
  const file = JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
  const { stdout } = await thinkspan(['audit', join(writeFiles(scratch(), { 'a.json': file }), 'a.json')]);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/billed: 1,500 for o3, 200 for gpt-5\..*thinkspan run --/);
});

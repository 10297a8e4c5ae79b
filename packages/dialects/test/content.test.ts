import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSettings } from '@thinkspan/core';
import { anthropic, requestContent, responseContent, toolContent } from '../src/index.js';

const TRUNCATED = 'thinkspan.content.truncated';

test('any value becomes JSON under 60 kB, marked exactly when it was cut', () => {
  const big = fc.oneof(
    fc.jsonValue(),
    fc
      .tuple(fc.constantFrom('a', '語', '😀', '\n'), fc.nat(90_000))
      .map(([unit, count]) => unit.repeat(count)),
    fc.nat(20_000).map((length) => Array.from({ length }, (_, index) => ({ index }))),
    fc
      .nat(20_000)
      .map((length) => Object.fromEntries(Array.from({ length }, (_, index) => [`k${index}`, index]))),
  );
  fc.assert(
    fc.property(big, (value) => {
      const attributes = toolContent({ value }, undefined);
      const json = attributes['gen_ai.tool.call.arguments'];
      expect(Buffer.byteLength(json)).toBeLessThan(60_000);
      expect(JSON.parse(json)).toHaveProperty('value');
      expect(attributes[TRUNCATED] ?? false).toBe(json !== JSON.stringify({ value }));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a long history keeps its newest messages, and its oldest are never read', () => {
  const messages = Array.from({ length: 5000 }, (_, index) => ({
    role: 'user',
    content: `${index} ${'x'.repeat(500)}`,
  }));
  Object.defineProperty(messages, 100, { get: () => expect.unreachable() });
  const attributes = requestContent(anthropic, { history: messages });
  expect(JSON.parse(attributes['gen_ai.input.messages']).at(-1).parts[0].content).toMatch(/^4999 /);
  expect(attributes[TRUNCATED]).toBe(true);
});

test('signatures, encrypted fields and file data are left out', () => {
  const blocks = [
    { type: 'thinking', thinking: 'A summary.', signature: 'OPAQUE' },
    { type: 'redacted_thinking', data: 'OPAQUE' },
    { type: 'image', source: { data: 'OPAQUE' } },
    {
      type: 'web_search_tool_result',
      tool_use_id: 't',
      content: [{ title: 'A page', encrypted_content: 'OPAQUE' }],
    },
  ];
  const json = JSON.stringify([
    responseContent(anthropic.readMessage({ content: blocks }).parts, 'end_turn'),
    toolContent({}, { content: blocks }),
  ]);
  expect(json).not.toContain('OPAQUE');
  expect(json).toMatch(/A summary.*A page/);
});

test.each([
  ['true', true],
  ['SPAN_ONLY', true],
  ['event_only', false],
  ['false', false],
  [undefined, false],
])('capture set to %s is %s', (value, expected) => {
  expect(readSettings({ OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: value }).captureContent).toBe(
    expected,
  );
});

import { expect, test } from 'vitest';
import { text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { toLines, Transcript } from '../../../test/support/transcripts.js';
import { outline, read } from './harness.js';

const agentCall = (prompt = 'Help.') => toolUse('Task', { prompt, subagent_type: 'helper' });
const agentOf = (main, agentId, prompt = 'Help.') =>
  new Transcript({ sessionId: main.id, start: main.now, isSidechain: true, agentId })
    .prompt(prompt)
    .turn([thinking('Hm.'), text('Helped.')]);

const NESTED = [
  'invoke_agent claude-code',
  '  chat none',
  '  Task none ok',
  '    invoke_agent helper',
  '      chat summarized',
  '  chat none',
];

test.each([
  ['its .meta.json', (main, call) => [`${main.id}/subagents/agent-a.jsonl`, {}, { toolUseId: call.id }]],
  ['the result, for a flat file', () => ['agent-a.jsonl', { agentId: 'a' }]],
  ['its prompt, when nothing else does', () => ['agent-a.jsonl', {}]],
])("a subagent's file is tied to its call by %s", (_how, layout) => {
  const call = agentCall();
  const main = new Transcript().prompt().turn([call]);
  const [path, toolUseResult, meta] = layout(main, call);
  const files = { [path]: agentOf(main, 'a', meta || toolUseResult.agentId ? 'Other words.' : 'Help.').text };
  if (meta) files[path.replace('.jsonl', '.meta.json')] = JSON.stringify(meta);
  files[`${main.id}.jsonl`] = main.result(call, {}, { toolUseResult }).turn([text('Done.')]).text;
  expect(outline(read(files).spans)).toEqual(NESTED);
});

test('inline subagents that interleave go under their own calls', () => {
  const calls = [agentCall('One.'), toolUse('Task', { prompt: 'Two.', subagent_type: 'second' })];
  const main = new Transcript().prompt().turn(calls);
  const [two, one] = ['Two.', 'One.'].map((prompt) => agentOf(main, undefined, prompt).records);
  main.records.push(...two.flatMap((record, index) => [record, one[index]]));
  main
    .result(calls[0])
    .result(calls[1])
    .turn([text('Done.')]);
  expect(outline(read({ 'session.jsonl': toLines(main.records) }).spans)).toEqual(
    NESTED.toSpliced(5, 0, '  Task none ok', '    invoke_agent second', '      chat summarized'),
  );
});

test("a subagent's subagent nests, whichever file comes first", () => {
  const [outer, inner] = [agentCall(), agentCall()];
  const main = new Transcript().prompt().turn([outer]);
  const middle = new Transcript({ sessionId: main.id, isSidechain: true })
    .prompt()
    .turn([inner])
    .result(inner, {}, { toolUseResult: { agentId: 'a' } });
  const { spans } = read({
    [`${main.id}/subagents/agent-a.jsonl`]: agentOf(main, 'a').text,
    [`${main.id}/subagents/agent-b.jsonl`]: middle.text,
    [`${main.id}.jsonl`]: main.result(outer, {}, { toolUseResult: { agentId: 'b' } }).text,
  });
  expect(outline(spans).slice(-3)).toEqual([
    '      Task none ok',
    '        invoke_agent helper',
    '          chat summarized',
  ]);
});

test("a background agent's notification continues the prompt's trace", () => {
  const call = agentCall();
  const main = new Transcript()
    .prompt()
    .turn([call])
    .result(call, {}, { toolUseResult: { status: 'async_launched', agentId: 'a' } });
  main
    .turn([text('Waiting.')])
    .prompt('<task-notification>\n<task-id>a</task-id>')
    .turn([text('Done.')]);
  const { spans } = read({ [`${main.id}.jsonl`]: main.text, 'agent-a.jsonl': agentOf(main, 'a').text });
  expect(outline(spans)).toEqual([...NESTED, '  chat none']);
  expect(spans.find(({ parentSpanId }) => !parentSpanId).end).toBe(main.now);
});

test('an agent that no call started gets its own trace, once the session is over', () => {
  const main = new Transcript().prompt().turn([text('Done.')]);
  const files = { [`${main.id}.jsonl`]: main.text, 'agent-a.jsonl': agentOf(main, 'a', 'Warmup').text };
  expect(outline(read(files, {}, { now: main.now + 60_000 }).spans)).toEqual([
    'invoke_agent claude-code',
    '  chat none',
  ]);
  expect(outline(read(files).spans).slice(2)).toEqual(['invoke_agent subagent', '  chat summarized']);
});

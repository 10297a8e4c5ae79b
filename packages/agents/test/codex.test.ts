import { describe, expect, test } from 'vitest';
import {
  answer,
  call,
  reasoning,
  Rollout,
  USAGE_ORDERS,
  zstdFrame,
} from '../../../test/support/codex-log.js';
import { toLines } from '../../../test/support/transcripts.js';
import { folderOf, spansAt, spansOfFirst, spansOfLogs, valuesOf } from './agent-logs.js';
import { outline, SETTINGS } from './harness.js';

const TOKENS = 'gen_ai.usage.reasoning.output_tokens';
const EXCHANGE = [
  'invoke_agent codex',
  '  chat encrypted unrecorded',
  '  shell encrypted unrecorded ok',
  '  chat none',
];

describe.each(Object.keys(USAGE_ORDERS))('version %s', (version) => {
  test('each response gets its own usage, however often a count is repeated', () => {
    const log = new Rollout({ version })
      .prompt()
      .repeatCount()
      .turn([reasoning('First.'), call('read'), call('grep')], { tokens: 1 })
      .repeatCount()
      .turn([reasoning(), call()], { tokens: 2 })
      .turn([reasoning('Last.'), answer()], { tokens: 3 })
      .repeatCount()
      .complete();
    const spans = spansOfLogs(log);
    expect(outline(spans)).toEqual([
      'invoke_agent codex',
      '  chat summarized',
      '  read summarized ok',
      '  grep summarized ok',
      '  chat encrypted unrecorded',
      '  shell encrypted unrecorded ok',
      '  chat summarized',
    ]);
    expect(valuesOf(spans, 'chat', TOKENS)).toEqual([1, 2, 3]);
    const id = expect.stringMatching(version === '0.177.3' ? /^resp/ : /^codex-[0-9a-f]{16}$/);
    expect(valuesOf(spans, 'chat', 'gen_ai.response.id')).toEqual([id, id, id]);
    expect(spans[0].attributes).toMatchObject({
      'gen_ai.provider.name': 'openai',
      'gen_ai.conversation.id': log.id,
      'gen_ai.response.model': 'gpt-6',
      'gen_ai.usage.input_tokens': 100,
      'gen_ai.usage.output_tokens': 21,
      'thinkspan.source': 'codex',
    });
  });

  test('each prompt is a trace', () => {
    const spans = spansOfLogs(new Rollout({ version }).exchange().exchange());
    expect(outline(spans)).toEqual([...EXCHANGE, ...EXCHANGE]);
    expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(2);
  });
});

test('the oldest files, with bare items and no usage, are read', () => {
  const items = new Rollout().exchange('Hm.').records.filter(({ type }) => type === 'response_item');
  const text = toLines([
    { id: 'old', timestamp: '2025-08-01T10:00:00Z' },
    { record_type: 'state' },
    ...items.map(({ payload }) => payload),
  ]);
  const spans = spansOfLogs({ path: 'rollout-old.jsonl', text });
  expect(outline(spans).sort()).toEqual([
    '  chat none',
    '  chat summarized',
    '  shell summarized ok',
    'invoke_agent codex',
  ]);
  expect(valuesOf(spans, 'chat', TOKENS)).toEqual([undefined, undefined]);
});

test.each([
  ['a summary', undefined, [reasoning('Because.')], 'summarized'],
  ['only a heading', 'detailed', [reasoning('**Planning**')], 'encrypted titles_only'],
  ['a summary beside none', 'detailed', [reasoning('Because.'), reasoning()], 'encrypted partial'],
  ['no summary, though one was asked for', 'detailed', [reasoning()], 'encrypted empty_summary'],
  ['no summary, as was asked', 'none', [reasoning()], 'encrypted display_omitted'],
  ['billed reasoning with no item', undefined, [], 'withheld not_returned'],
  [
    'a garbled summary',
    undefined,
    [reasoning('', { summary: 7, encrypted_content: null })],
    'unknown unreadable',
  ],
])('marks %s', (_what, setting, items, marks) => {
  const log = new Rollout();
  if (setting) log.event('thread_settings_applied', { thread_settings: { reasoning_summary: setting } });
  log.prompt().turn([...items, answer()], { tokens: 40 });
  expect(outline(spansOfLogs(log))[1]).toBe(`  chat ${marks}`);
});

describe('tools', () => {
  const script = (...texts) => texts.map((text) => ({ type: 'input_text', text }));
  const outcomes = (log) => valuesOf(spansOfLogs(log), 'execute_tool', 'thinkspan.tool.outcome');

  test.each([
    ['Process exited with code 0\nOutput:\nScript failed', 'ok'],
    ['Process exited with code 2\nOutput:\n', 'error'],
    ['Exit code: 1\nOutput:\n', 'error'],
    ['{"output":"","metadata":{"exit_code":0}}', 'ok'],
    ['{"output":"","metadata":{"exit_code":1}}', 'error'],
    [script('Script completed\nOutput:\n', 'rejected by user'), 'ok'],
    [script('Script failed\nOutput:\n', 'Script error:\nTypeError'), 'error'],
    ['aborted by user after 2s', 'error'],
    ['exec command rejected by user', 'denied'],
  ])('the output %j is %s', (output, outcome) => {
    const log = new Rollout().prompt();
    expect(outcomes(log.turn([call()], { onCall: (each) => log.result(each, output) }))).toEqual([outcome]);
  });

  test('calls that share an id each get their own result, and one with no result is unanswered', () => {
    const [same, log] = [call(), new Rollout().prompt()];
    log
      .turn([same])
      .turn([same], { onCall: () => log.result(same, 'Exit code: 1') })
      .turn([same], { onCall: () => undefined });
    expect(outcomes(log)).toEqual(['ok', 'error', 'unanswered']);
  });

  test('a search that the API ran needs no result', () => {
    expect(
      outcomes(new Rollout().prompt().turn([{ type: 'web_search_call', status: 'completed' }, answer()])),
    ).toEqual(['ok']);
  });
});

describe('subagents and forks', () => {
  const WITH_SUBAGENT = [
    'invoke_agent codex',
    '  chat none',
    '  spawn_agent none ok',
    '    invoke_agent subagent',
    ...EXCHANGE.slice(1).map((line) => `    ${line}`),
  ];

  test.each(['0.140.0', '0.177.3'])(
    "in %s, a subagent is under its call, and comes with its parent's file",
    (version) => {
      const parent = new Rollout({ version }).prompt();
      const child = parent.spawn().exchange();
      const spans = spansOfFirst(parent, child, new Rollout().exchange());
      expect(outline(spans)).toEqual(WITH_SUBAGENT);
      expect(new Set(spans.map(({ attributes }) => attributes['gen_ai.conversation.id']))).toEqual(
        new Set([parent.id]),
      );
    },
  );

  test("a subagent's copy of its parent's history is passed over", () => {
    const parent = new Rollout().exchange().prompt();
    const count = parent.records.length;
    const child = parent.spawn({ subagent_history_start_ordinal: count + 2 });
    child.replay(parent, count).event('turn_aborted').exchange();
    expect(outline(spansOfLogs(parent, child))).toEqual([...EXCHANGE, ...WITH_SUBAGENT]);
  });

  test("a subagent whose parent's file is gone is a trace of its own", () => {
    const child = new Rollout().prompt().spawn().exchange();
    expect(outline(spansOfLogs(child))).toEqual(['invoke_agent subagent', ...EXCHANGE.slice(1)]);
  });

  test('an older fork counts neither the turns that it replays nor the total that it inherits', () => {
    const parent = new Rollout({ version: '0.140.0' }).exchange().exchange();
    const fork = new Rollout({ version: '0.140.0', start: parent.now, forked_from_id: parent.id }).replay(
      parent,
    );
    fork.prompt().repeatCount().turn([reasoning(), answer()], { tokens: 7 }).complete();
    expect(valuesOf(spansOfLogs(parent, fork), 'chat', TOKENS)).toEqual([40, 0, 40, 0, 7]);
  });

  test("a replay is passed over even without the parent's own first line", () => {
    const parent = new Rollout({ version: '0.140.0' }).exchange();
    const fork = new Rollout({ version: '0.140.0', start: parent.now, forked_from_id: parent.id }).replay(
      parent,
    );
    fork.records.splice(1, 1);
    fork.prompt().turn([reasoning(), answer()], { tokens: 7 }).complete();
    expect(valuesOf(spansOfLogs(parent, fork), 'chat', TOKENS)).toEqual([40, 0, 7]);
  });

  test("today's fork, which copies nothing, does not count its parent's last usage", () => {
    const parent = new Rollout().exchange();
    const fork = new Rollout({ start: parent.now, forked_from_id: parent.id, history_base: {} }).prompt();
    fork.event('token_count', parent.records.at(-2).payload).turn([reasoning(), answer()], { tokens: 7 });
    expect(valuesOf(spansOfLogs(parent, fork), 'chat', TOKENS)).toEqual([40, 0, 7]);
  });
});

test('an interrupt leaves a turn that is incomplete, and the next prompt is whole', () => {
  const spans = spansOfLogs(new Rollout().prompt().items(reasoning()).event('turn_aborted').exchange());
  expect(outline(spans)).toEqual([...EXCHANGE.slice(0, 2), ...EXCHANGE]);
  expect(valuesOf(spans, 'chat', 'thinkspan.turn.incomplete')).toEqual([true, undefined, undefined]);
  expect(valuesOf(spans, 'chat', TOKENS)).toEqual([undefined, 40, 0]);
});

test('a failed request is one span, though two events tell of it', () => {
  const error = { message: 'Too many.', codex_error_info: 'usage_limit_exceeded' };
  const spans = spansOfLogs(new Rollout().prompt().event('error', error).complete({ error }));
  expect(outline(spans)).toEqual(['invoke_agent codex', '  chat unknown request_failed']);
  expect(spans[0]).toMatchObject({ failed: true, attributes: { 'error.type': 'usage_limit_exceeded' } });
});

test("a compaction's history and its estimate are no turns", () => {
  const log = new Rollout({ version: '0.140.0' }).prompt().turn([reasoning(), call()]);
  log.add('compacted', { replacement_history: [reasoning(), answer()] });
  log.event('token_count', { info: { total_token_usage: {}, last_token_usage: { total_tokens: 900 } } });
  const spans = spansOfLogs(log.turn([answer()]));
  expect(valuesOf(spans, 'chat', TOKENS)).toEqual([40, 0]);
  expect(outline(spans)).toContain('  compact');
});

test('a log gives the same spans once it is compressed, or archived', () => {
  const log = new Rollout().exchange('Ünïcode 😀').exchange();
  const spans = spansOfLogs(log);
  expect(spans).toHaveLength(8);
  expect(spansOfLogs({ path: `${log.path}.zst`, text: zstdFrame(log.text) })).toEqual(spans);
  expect(spansOfLogs({ path: 'archived_sessions/rollout.jsonl', text: log.text })).toEqual(spans);
});

test('content is recorded only when it is asked for', () => {
  const folder = folderOf(new Rollout().prompt('PROMPT').turn([reasoning('SUMMARY'), answer('ANSWER')]));
  const words = (options) =>
    JSON.stringify(spansAt(folder, options)).match(/PROMPT|SUMMARY|ANSWER|environment_context|blob/g);
  expect(words()).toBeNull();
  expect(new Set(words({ settings: { ...SETTINGS, captureContent: true } }))).toEqual(
    new Set(['PROMPT', 'SUMMARY', 'ANSWER']),
  );
});

import { expect, test } from 'vitest';
import { Events, item, request } from '../../../test/support/copilot-log.js';
import { folderOf, spansAt, spansOfLogs, valuesOf } from './agent-logs.js';
import { outline, SETTINGS } from './harness.js';

const begin = () => new Events().prompt();
const ofTools = (log, name) => valuesOf(spansOfLogs(log), 'execute_tool', `thinkspan.tool.${name}`);
const claude = { model: 'claude-opus-5' };
const gemini = { model: 'gemini-3.5-flash', reasoningOpaque: 'x' };
const older = (fields) => ({ usage: null, parts: [{ requestId: 'r', outputTokens: 9, ...fields }] });

test.each([
  ['summarized', { blocks: [item('Why.')] }],
  ['encrypted titles_only', { blocks: [item('**Looking**')] }],
  [
    'encrypted partial',
    { parts: [item('Why.'), item()].map((each) => ({ reasoningBlocks: { blocks: [each] } })) },
  ],
  [
    'encrypted redacted',
    { ...claude, reasoningText: 'Why.', blocks: [{ type: 'redacted_thinking', data: 'x' }] },
  ],
  ['unknown unreadable', { blocks: [item('Why.'), { type: 'new_kind' }] }],
  ['withheld not_returned', { usage: { reasoningTokens: 5 } }],
  ['withheld no_block', { ...claude, usage: { reasoningTokens: 5 } }],
  ['full', { model: 'deepseek-v4-pro', reasoningText: 'Why.' }],
  ['full', { model: 'deepseek-v4-pro', content: '<think>Why.</think>Done.', usage: { reasoningTokens: 5 } }],
  ['encrypted unrecorded', older({ reasoningOpaque: 'rs_1', encryptedContent: 'x' })],
  ['withheld not_returned', older({ reasoningOpaque: 'rs_1' })],
  ['encrypted unrecorded', older({ ...claude, reasoningOpaque: 'x' })],
  ['none', { ...gemini, usage: { reasoningTokens: 0 } }],
  ['encrypted unrecorded', gemini],
  ['none', older({})],
  ['none', older({ requestId: undefined, rte: true })],
  ['none', older({ requestId: undefined, rte: false, providerId: 'copilot' })],
  ['unknown not_reported', older({ requestId: undefined })],
])('a response is %s: %j', (marks, response) => {
  expect(outline(spansOfLogs(begin().turn(response)))).toEqual([
    'invoke_agent copilot-cli',
    `  chat ${marks}`,
  ]);
});

test('each turn has its own provider, effort and usage', () => {
  const log = begin()
    .turn({ usage: { providerType: 'anthropic' }, calls: [request()] })
    .turn(older({}));
  const spans = spansOfLogs(log);
  expect(valuesOf(spans, 'chat', 'gen_ai.provider.name')).toEqual(['anthropic', 'github']);
  expect(valuesOf(spans, 'execute_tool', 'gen_ai.provider.name')).toEqual(['anthropic']);
  expect(valuesOf(spans, 'chat', 'gen_ai.request.reasoning.level')).toEqual(['high', 'low']);
  expect(valuesOf(spans, 'chat', 'gen_ai.usage.output_tokens')).toEqual([20, 9]);
});

test("Gemini's output gains the reasoning that it cannot hold", () => {
  const log = begin();
  for (const reasoningTokens of [5, 40]) log.turn({ ...gemini, usage: { reasoningTokens } });
  expect(valuesOf(spansOfLogs(log), 'chat', 'gen_ai.usage.output_tokens')).toEqual([20, 60]);
});

test('a search that the vendor ran is a call, and brings content in', () => {
  const serverTools = { items: [{ type: 'web_search_call', id: 'ws_1', status: 'completed' }] };
  const log = begin().turn({ serverTools, calls: [request()] });
  expect(ofTools(log, 'effect')).toEqual(['fetch', 'read']);
  expect(ofTools(log, 'outcome')).toEqual(['ok', 'ok']);
  expect(ofTools(log, 'after_fetch')).toEqual([undefined, true]);
});

test('a turn that names no model has that of its results, or else the last that was named', () => {
  const unnamed = { ...older({}), model: undefined };
  const log = begin()
    .turn({ ...unnamed, calls: [request()], result: claude })
    .turn(unnamed)
    .add('session.model_change', { newModel: 'auto' })
    .add('session.auto_mode_resolved', { chosenModel: 'gpt-5-mini' })
    .turn(unnamed);
  const models = valuesOf(spansOfLogs(log), 'chat', 'gen_ai.response.model');
  expect(models).toEqual([claude.model, claude.model, 'gpt-5-mini']);
});

test('a prompt has the branch that the session had moved to', () => {
  const log = new Events()
    .add('session.context_changed', { cwd: '/srv/shop', branch: 'fix' })
    .prompt()
    .turn();
  const spans = spansAt(folderOf(log), { settings: { ...SETTINGS, recordsIdentity: true } });
  expect(valuesOf(spans, 'invoke_agent', 'vcs.ref.head.name')).toEqual(['fix']);
});

test.each([
  ['error', 'bash', { shellExecution: { exitCode: 2 } }],
  ['error', 'bash', { result: { content: 'no\n<exited with exit code 1>' } }],
  ['ok', 'bash', { result: { content: 'exit code 1>\n<shellId: 0 completed with exit code 0>' } }],
  ['ok', 'view', { result: { content: '<exited with exit code 1>' } }],
  ['error', 'view', { success: false, error: { code: 'failure' } }],
  ['denied', 'bash', { success: false, error: { code: 'denied' } }],
])('the outcome is %s for %s with %j', (outcome, name, result) => {
  expect(ofTools(begin().turn({ calls: [request(name)], result }), 'outcome')).toEqual([outcome]);
});

test('a command is judged by its text, its own to-do table is no action, and an MCP tool brings content in', () => {
  const log = begin()
    .turn({
      calls: ["UPDATE todos SET status = 'done'", 'DELETE FROM todos'].map((query) =>
        request('sql', { query }),
      ),
    })
    .turn({ calls: [request('notes-get_page', {}, { mcpServerName: 'notes' })] })
    .turn({ calls: [request('bash', '{"command":"git push"}')] });
  expect(ofTools(log, 'effect')).toEqual(['read', 'read', 'read', 'publish']);
  expect(ofTools(log, 'after_fetch').map(Boolean)).toEqual([false, false, false, true]);
});

test('an older log, which names no server, has an MCP tool bring content in too', () => {
  const log = begin()
    .turn({ calls: [request('notes-get_page', {})] })
    .turn({ calls: [request()] });
  expect(ofTools(log, 'after_fetch')).toEqual([undefined, true]);
});

test('a call says who let it run only where the log does', () => {
  const log = begin();
  for (const decisionSource of ['human_response', 'assisted_approval', undefined]) {
    const call = request();
    log.ask({ calls: [call] });
    log
      .add('permission.completed', {
        toolCallId: call.toolCallId,
        decisionSource,
        result: { kind: 'approved' },
      })
      .result(call);
  }
  log.add('session.permissions_changed', { mode: 'allow-all' }).turn({ calls: [request()] });
  log.add('session.resume').turn({ calls: [request()] });
  expect(ofTools(log, 'approval')).toEqual(['person', 'model', undefined, 'bypass', undefined]);
});

test('a call that the user refused, and that got no result, has no approval', () => {
  const call = request();
  const refusal = { decisionSource: 'human_response', result: { kind: 'denied-interactively-by-user' } };
  const log = begin()
    .ask({ calls: [call] })
    .add('permission.completed', { toolCallId: call.toolCallId, ...refusal });
  expect(ofTools(log.add('abort'), 'approval')).toEqual([undefined]);
});

test.each([false, true])('a subagent goes under its call (in the background: %s)', (inBackground) => {
  const log = begin().delegate((sub) => sub.turn({ blocks: [item()] }), { inBackground });
  expect(outline(spansOfLogs(log))).toEqual([
    'invoke_agent copilot-cli',
    '  chat none',
    '  task none ok',
    '    invoke_agent explore',
    '      chat encrypted unrecorded',
  ]);
});

test("a fork's copies count once, and a clock that is set back loses nothing", () => {
  const parent = begin().turn();
  const fork = parent.fork().prompt();
  fork.now -= 60_000;
  const sessions = valuesOf(spansOfLogs(parent, fork.turn()), 'chat', 'session.id');
  expect(sessions.sort()).toEqual([parent.id, fork.id].sort());
});

test("only a request's error is a failure, and neither a skill nor the user's command starts a trace", () => {
  const log = begin()
    .turn()
    .add('session.error', { errorType: 'policy' })
    .result(request())
    .prompt('Read this.', { source: 'skill-pdf' })
    .add('session.error', { errorType: 'query', statusCode: 400 });
  const spans = spansOfLogs(log);
  expect(valuesOf(spans, 'chat', 'error.type')).toEqual([undefined, '400']);
  expect(spans).toHaveLength(3);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
});

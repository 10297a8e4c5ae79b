import { describe, expect, test } from 'vitest';
import { answer, call, reasoning, Rollout } from '../../../test/support/codex-log.js';
import { Chat, toolCall } from '../../../test/support/gemini-log.js';
import { thinkspan } from '../../../test/support/processes.js';
import { folderOf, spansAt, spansOfLogs, valuesOf } from './agent-logs.js';
import { SETTINGS } from './harness.js';

const OUTCOME = 'thinkspan.tool.outcome';
const NAME = 'gen_ai.tool.name';

/** Each call as its name and outcome, after its script's id if it has one. */
const callsOf = (log) =>
  spansOfLogs(log).flatMap(({ attributes, parentSpanId }, _index, spans) => {
    const script = spans.find(({ spanId }) => spanId === parentSpanId)?.attributes['gen_ai.tool.call.id'];
    return attributes[NAME]
      ? [[script, attributes[NAME], attributes[OUTCOME]].filter(Boolean).join(' ')]
      : [];
  });

describe('a call in Codex', () => {
  const ended = (code) => `Chunk ID: 1f\nWall time: 0.1 seconds\nProcess exited with code ${code}\nOutput:\n`;
  const rejected = (why) =>
    `exec_command failed for \`rm x\`: CreateProcess { message: "Rejected(\\"${why}\\")" }`;

  test.each([
    ['exec_command', `Command: echo ${'pear '.repeat(200)}\nOutput:\n${ended(1)}`, 'error'],
    ['exec_command', `Command: cat <<E\nExit code: 1\nE\n${ended(0)}${ended(1)}`, 'ok'],
    ['exec_command', rejected('not on this host'), 'denied'],
    ['exec_command', rejected('Failed to create unified exec process'), 'error'],
    ['shell', '`rm x` rejected: policy forbids commands starting with `rm`', 'denied'],
    ['apply_patch', 'patch rejected: writing outside of the project', 'denied'],
    ['spawn_agent', 'Agent depth limit reached.', 'error'],
    ['view_image', 'unable to locate image at `a.png`', 'error'],
    ['made_up', 'unsupported call: made_up', 'error'],
    ['mcp__ci__run', 'Tool call blocked by PreToolUse hook: No. Tool: mcp__ci__run', 'denied'],
    ['mcp__ci__log', 'build failed\nExit code: 1', 'ok'],
    ['mcp__ci__log', 'The change was rejected by user 7', 'ok'],
  ])('%s, result %#', (name, output, outcome) => {
    const log = new Rollout().prompt();
    log.turn([call(name)], { onCall: (each) => log.result(each, output) });
    expect(callsOf(log)).toEqual([`${name} ${outcome}`]);
  });

  test.each([
    ['mcp_tool_call_end', { result: { Ok: { isError: true } } }, 'Fine.', 'error'],
    ['mcp_tool_call_end', { result: { Err: 'timed out' } }, 'Fine.', 'error'],
    ['mcp_tool_call_end', { result: { Err: 'user rejected MCP tool call' } }, 'Fine.', 'denied'],
    ['mcp_tool_call_end', { result: { Ok: {} } }, 'rejected by user', 'ok'],
    ['exec_command_end', { exit_code: 3 }, 'Fine.', 'error'],
    ['patch_apply_end', { success: false, status: 'declined' }, 'Fine.', 'denied'],
  ])('%s with %j outweighs the words %j', (type, fields, output, outcome) => {
    const log = new Rollout().prompt();
    const onCall = (each) => log.event(type, { call_id: each.call_id, ...fields }).result(each, output);
    expect(callsOf(log.turn([call('tool')], { onCall }))).toEqual([`tool ${outcome}`]);
  });

  test.each([
    ['mcp__gh', 'peek', ['mcp__gh__*'], 'mcp__gh__peek'],
    ['mcp__gh__', 'peek', ['peek'], 'mcp__gh__peek'],
    ['mcp__chat', 'send_message', [], 'mcp__chat__send_message'],
  ])(
    'in the namespace %s, %s is sensitive under the rules %j',
    (namespace, name, sensitiveTools, fullName) => {
      const log = new Rollout().prompt().turn([{ ...call(name), namespace }]);
      const spans = spansAt(folderOf(log), { settings: { ...SETTINGS, sensitiveTools } });
      expect(valuesOf(spans, 'execute_tool', NAME)).toEqual([fullName]);
      expect(valuesOf(spans, 'execute_tool', 'thinkspan.tool.sensitive')).toEqual([true]);
    },
  );
});

describe("Codex's scripts", () => {
  const script = (id, input = '') => ({ type: 'custom_tool_call', name: 'exec', call_id: id, input });
  const pieces = (...texts) => texts.map((text) => ({ type: 'input_text', text }));
  const command = (cmd, code) => ({
    item: { type: 'CommandExecution', id: `exec-${cmd}`, command: ['/bin/sh', '-lc', cmd], exit_code: code },
  });
  const mcp = { type: 'McpToolCall', id: 'exec-m', server: 'my-gh', tool: 'get_issue', status: 'failed' };

  function threeCalls() {
    const log = new Rollout().prompt();
    const onCall = (each) =>
      log
        .event('item_completed', command('make', 7))
        .event('item_completed', command('ls', 0))
        .event('item_completed', { item: { ...mcp, arguments: { id: 4 } } })
        .result(each, pieces('Script completed\n'));
    return log.turn([reasoning(), script('a')], { onCall }).complete();
  }

  test('each call has a span under the script, with its arguments and outcome', () => {
    expect(callsOf(threeCalls())).toEqual([
      'a exec_command error',
      'a exec_command ok',
      'a mcp__my_gh__get_issue error',
      'exec ok',
    ]);
    const spans = spansAt(folderOf(threeCalls()), { settings: { ...SETTINGS, captureContent: true } });
    expect(valuesOf(spans, 'execute_tool', 'gen_ai.tool.call.arguments').slice(0, 3)).toEqual([
      '{"cmd":"make"}',
      '{"cmd":"ls"}',
      '{"id":4}',
    ]);
  });

  test('the calls are the actions, and the script is the tool call', async () => {
    const { stdout } = await thinkspan(['audit', folderOf(threeCalls()), '--format', 'json']);
    expect(JSON.parse(stdout)).toMatchObject({
      toolCalls: 1,
      actions: { total: 1, missing: 1 },
      unexplainedTools: [{ name: 'exec_command', calls: 2 }, { name: 'mcp__my_gh__get_issue' }],
    });
  });

  test('a blocked call is denied, and so is its script unless that had run something', () => {
    const blocked = pieces('Script failed\n', 'Hi', 'Script error:\nCommand blocked by PreToolUse hook: No');
    const log = new Rollout().prompt();
    log.turn([script('a')], { onCall: (each) => log.result(each, blocked) });
    log.turn([script('b')], {
      onCall: (each) => log.event('item_completed', command('ls', 0)).result(each, blocked),
    });
    expect(callsOf(log)).toEqual([
      'a exec_command denied',
      'exec denied',
      'b exec_command ok',
      'b exec_command denied',
      'exec error',
    ]);
  });

  const running = (...commands) =>
    commands.map((cmd) => `await tools.exec_command({ cmd: ${cmd} });`).join('');
  test.each([
    [running('"ls"', String.raw`"rm -r \"a b\""`), 'destroy'],
    [running('"ls"', '"rm -r a"', '"pwd"'), 'run'],
    [running('"ls"', 'other', '"pwd"'), 'run'],
    [running('"ls"', '"cat a" + rest'), 'run'],
    [`await tools.apply_patch(patch); ${running('"pwd"')}`, 'run'],
  ])('the blocked call of %s has the effect %s', (source, effect) => {
    const blocked = pieces('Script failed\n', 'Script error:\nCommand blocked by PreToolUse hook: No');
    const onCall = (each) => log.event('item_completed', command('ls', 0)).result(each, blocked);
    const log = new Rollout().prompt();
    log.turn([script('a', source)], { onCall });
    expect(valuesOf(spansOfLogs(log), 'execute_tool', 'thinkspan.tool.effect')).toEqual([
      'read',
      effect,
      'run',
    ]);
  });

  test('a script that runs on keeps its calls, and ends with the wait for it', () => {
    const log = new Rollout().prompt();
    log.turn([script('a', 'make')], {
      onCall: (each) => log.result(each, 'Script running with cell ID 1\n'),
    });
    log.turn([script('b', 'ls')], {
      onCall: (each) =>
        log
          .event('item_completed', command('make', 2))
          .event('item_completed', command('ls', 0))
          .result(each, 'Script completed'),
    });
    log.turn([{ ...call('wait'), arguments: '{"cell_id":"1"}' }], {
      onCall: (each) => log.result(each, 'Script failed'),
    });
    expect(callsOf(log)).toEqual([
      'a exec_command error',
      'b exec_command ok',
      'exec ok',
      'exec error',
      'wait error',
    ]);
  });
});

describe("what is not a Codex session's own", () => {
  const version = '0.140.0';
  const inputsOf = (log) => valuesOf(spansOfLogs(log), 'chat', 'gen_ai.usage.input_tokens');

  test('a count that an older rate limit repeats', () => {
    const log = new Rollout({ version }).prompt().turn([call()]);
    const stale = log.records.at(-1).payload;
    log.turn([call()]).event('token_count', stale).turn([answer()]).event('token_count', stale).complete();
    expect(inputsOf(log)).toEqual([100, 100, 100]);
  });

  test.each([
    ['parent_thread_id', ({ type }) => type !== 'session_meta'],
    ['forked_from_id', ({ type, payload }) => type === 'turn_context' || payload.info],
  ])("a copy under %s that lacks the parent's first line", (key, isCopied) => {
    const parent = new Rollout({ version }).exchange();
    parent.records = parent.records.filter(isCopied);
    const child = new Rollout({ version, start: parent.now, [key]: parent.id }).replay(parent).exchange();
    expect(inputsOf(child)).toEqual([100, 100]);
  });

  test('a session that was imported from another agent', () => {
    const log = new Rollout({ version }).event('task_started', { turn_id: 'external-import-turn-1' });
    expect(inputsOf(log.items(answer()).complete().exchange())).toEqual([100, 100]);
  });

  test('the count that a fork inherits, where counts are the only usage', () => {
    const info = { total_token_usage: { input_tokens: 7 }, last_token_usage: { input_tokens: 7 } };
    const log = new Rollout({ version, history_base: { thread_id: 'other' } });
    expect(inputsOf(log.event('token_count', { info }).exchange())).toEqual([100, 100]);
  });
});

describe('a command in Gemini CLI', () => {
  const PGID = '\nProcess Group PGID: 5';

  test.each([
    [{ output: `<untrusted_context>\nOutput: no\nExit Code: 2${PGID}\n</untrusted_context>` }, 'no', 'error'],
    [{ output: `Output: (empty)\nSignal: 9${PGID}` }, undefined, 'error'],
    [{ output: `Command: ls\nError: (none)\nExit Code: 1\nSignal: (none)${PGID}` }, undefined, 'error'],
    [{ output: `Command: ls\nError: (none)\nExit Code: 0\nSignal: (none)${PGID}` }, undefined, 'ok'],
    [{ output: `Output: a\nExit Code: 2\nb${PGID}` }, undefined, 'ok'],
    [{ output: `Output: a\nExit Code: 2${PGID}` }, 'a\nExit Code: 2', 'ok'],
    [{ output: 'Command was automatically cancelled because it exceeded the timeout' }, undefined, 'error'],
    [{ error: 'Agent execution stopped by hook: No.' }, undefined, 'denied'],
    [{ error: 'The server said: denied by policy' }, undefined, 'error'],
  ])('with the response %j, shown as %j, is %s', (response, resultDisplay, outcome) => {
    const status = 'error' in response ? 'error' : 'success';
    const result = [{ functionResponse: { response } }];
    const calls = [{ ...toolCall(), status, result, resultDisplay }];
    expect(callsOf(new Chat().prompt().turn({ calls }))).toEqual([`run_shell_command ${outcome}`]);
  });
});

// Calls that are decided in one response and arrive in another, and results that hide their failure.

import { describe, expect, test } from 'vitest';
import { message, thinking } from '../../../examples/scripted-api.js';
import { reasoningOf, traceTool } from '../src/index.js';
import { runtime } from '../src/runtime.js';
import { chats, marksOf, tools } from './harness.js';
import { exchange, theTurn } from './wire.js';

/** Ends what waits, and gives each tool's name, visibility, turn and outcome. */
function calls() {
  runtime().recorder.abandonAll();
  return tools()
    .map((span) => {
      const marks = marksOf(span);
      const values = [marks.visibility, marks['turn.id'] ?? '-', marks['tool.outcome']];
      return [span.attributes['gen_ai.tool.name'], ...values].join(' ');
    })
    .sort();
}

describe('the Responses API', () => {
  const sealed = { type: 'reasoning', summary: [], encrypted_content: 'sealed' };
  const summary = { type: 'reasoning', summary: [{ text: 'It worked.' }] };
  const respond = (id, output, input = []) =>
    exchange({
      url: '/v1/responses',
      request: { model: 'gpt-6', input },
      body: { id, status: 'completed', output, usage: { input_tokens: 3, output_tokens: 4 } },
    });
  const call = (name, more) => ({ type: 'function_call', call_id: name, name, arguments: '{}', ...more });

  test("a program's call has the turn that wrote the program, and a direct call has its own", async () => {
    await respond('wrote', [sealed, { type: 'program', call_id: 'script' }]);
    const ofProgram = call('wipe', { caller: { type: 'program', caller_id: 'script' } });
    await respond('ran', [ofProgram, call('tell', { caller: { type: 'direct' } })]);
    expect(reasoningOf(ofProgram).visibility).toBe('encrypted');
    expect(calls()).toEqual(['tell none ran unanswered', 'wipe encrypted wrote unanswered']);
  });

  test('an approved call has the turn that asked, also after the wait limit', async () => {
    const request = { type: 'mcp_approval_request', id: 'may-i', name: 'refund' };
    await respond('asked', [sealed, request]);
    expect(reasoningOf(request).visibility).toBe('encrypted');
    expect(calls()).toEqual([]);
    await respond(
      'ran',
      [{ type: 'mcp_call', id: 'did', approval_request_id: 'may-i', name: 'refund' }, summary],
      [{ type: 'mcp_approval_response', approval_request_id: 'may-i', approve: true }],
    );
    expect(calls()).toEqual(['refund encrypted asked ok']);
    expect(new Set(chats().map((span) => span.spanContext().traceId)).size).toBe(1);
  });

  test('a call that was decided in another process is unknown, and not none', async () => {
    await respond('ran', [{ type: 'mcp_call', id: 'did', approval_request_id: 'elsewhere', name: 'refund' }]);
    expect(calls()).toEqual(['refund unknown - ok']);
    expect(marksOf(tools()[0]).cause).toBe('not_observed');
  });

  test('a namespace is part of the name, and does not decide whether the tool is sensitive', async () => {
    const item = call('delete_index', { namespace: 'search' });
    await respond('one', [item]);
    expect(reasoningOf(item)).toMatchObject({ visibility: 'none', sensitive: true });
    expect(calls()).toEqual(['search.delete_index none one unanswered']);
    expect(marksOf(tools()[0])['tool.sensitive']).toBe(true);
  });

  test.each([
    [{ type: 'exit', exit_code: 0 }, 'ok'],
    [{ type: 'exit', exit_code: 127 }, 'error'],
    [{ type: 'timeout' }, 'error'],
  ])('a shell whose second command ends with %j is %s', async (outcome, expected) => {
    await respond('one', [{ type: 'shell_call', call_id: 'sh', action: {} }]);
    const output = [{ outcome: { type: 'exit', exit_code: 0 } }, { outcome }];
    await respond('two', [], [{ type: 'shell_call_output', call_id: 'sh', output }]);
    expect(calls()).toEqual([`shell none one ${expected}`]);
  });
});

test("a call from Claude's code has the turn that wrote the code, whose exit code counts", async () => {
  const respond = (id, content) =>
    exchange({
      url: '/v1/messages',
      request: { model: 'claude-opus-5-6', messages: [] },
      body: message(content, { id }),
    });
  await respond('wrote', [thinking(''), { type: 'server_tool_use', id: 'code', name: 'code_execution' }]);
  await respond('ran', [{ type: 'tool_use', id: 'inner', name: 'wipe', caller: { tool_id: 'code' } }]);
  await respond('ended', [
    { type: 'code_execution_tool_result', tool_use_id: 'code', content: { return_code: 2 } },
  ]);
  expect(calls()).toEqual(['code_execution encrypted wrote error', 'wipe encrypted wrote unanswered']);
});

describe("Gemini's continuation", () => {
  const PARTS = {
    encrypted: [{ text: '', thoughtSignature: 'sealed' }],
    summarized: [{ thought: true, text: 'Hm.' }],
    none: [],
  };
  const hop = (responseId, kind, continuationToken, next) =>
    exchange({
      url: '/models/gemini-3-pro:generateContent',
      request: { contents: [], continuationToken },
      body: {
        responseId,
        candidates: [
          {
            content: { parts: [...PARTS[kind], ...(next ? [] : [{ functionCall: { name: 'wipe' } }])] },
            finishReason: next ? 'CONTINUATION' : 'STOP',
            continuationToken: next,
          },
        ],
        usageMetadata: {
          promptTokenCount: 3,
          candidatesTokenCount: 1,
          thoughtsTokenCount: kind === 'none' ? 0 : 9,
        },
      },
    });

  test.each([
    ['encrypted none none', 'encrypted hop0'],
    ['encrypted summarized', 'encrypted hop0'],
    ['summarized encrypted', 'encrypted hop1'],
    ['none summarized none', 'summarized hop1'],
  ])('over responses that are %s gives a call that is %s', async (kinds, expected) => {
    const hops = kinds.split(' ');
    const tokenAt = (index) => (hops[index + 1] && index >= 0 ? kinds.repeat(99) + index : undefined);
    for (const [index, kind] of hops.entries())
      await hop(`hop${index}`, kind, tokenAt(index - 1), tokenAt(index));
    expect(calls()).toEqual([`wipe ${expected} unanswered`]);
  });

  test('of a response that was not seen gives a call that is unknown', async () => {
    await hop('last', 'none', 'from elsewhere');
    expect(calls()).toEqual(['wipe unknown - unanswered']);
  });
});

describe('Interactions', () => {
  const model = 'gemini-3-pro';
  const usage = { total_input_tokens: 3, total_output_tokens: 4, total_thought_tokens: 9 };
  const thought = { type: 'thought', signature: 'sealed' };
  const wipe = { type: 'function_call', id: 'w', name: 'wipe' };
  const post = (request, body) =>
    exchange({ url: '/v1beta/interactions', request: { input: 'Go.', ...request }, body });
  const stream = (id, ...steps) =>
    [
      { event_type: 'interaction.created', interaction: { id, model } },
      ...steps.flatMap(([step, ...deltas], index) => [
        { event_type: 'step.start', index, step },
        ...deltas.map((delta) => ({ event_type: 'step.delta', index, delta })),
        { event_type: 'step.stop', index },
      ]),
      { event_type: 'interaction.completed', interaction: { id, status: 'completed', usage } },
    ].map((event, place) => ({ ...event, event_id: `e${place}` }));
  const resume = (id, body) =>
    exchange({ url: `/v1beta/interactions/${id}?stream=true&last_event_id=e`, method: 'GET', body });

  test('a stream that is resumed twice, with events repeated, is one turn', async () => {
    const events = stream('twice', [thought], [wipe]);
    await post({ model, background: true, stream: true }, events.slice(0, 3));
    await resume('twice', events.slice(1, 4));
    await resume('twice', events.slice(3));
    const turn = theTurn();
    expect(turn).toMatchObject({ visibility: 'encrypted', 'blocks.encrypted': 1, error: undefined });
    expect(turn).not.toHaveProperty(['turn.incomplete']);
    expect(calls()).toEqual(['wipe encrypted twice unanswered']);
  });

  test('a stream whose start another process read is unknown and incomplete', async () => {
    await resume('late', stream('late', [thought], [wipe]).slice(3));
    expect(theTurn()).toMatchObject({ visibility: 'unknown', 'turn.incomplete': true, toolCalls: 1 });
  });

  test('a continuation has the reasoning of the response before', async () => {
    const first = { status: 'requires_continuation', continuation_token: 'more', steps: [thought], usage };
    await post({ model }, { id: 'first', model, ...first });
    await post(
      { model, continuation_token: 'more' },
      { id: 'next', model, status: 'completed', steps: [wipe] },
    );
    expect(calls()).toEqual(['wipe encrypted first unanswered']);
  });

  test.each([
    [{ agent: 'antigravity-1' }, ['wipe encrypted run error']],
    [{ model }, []],
  ])("for %j, a call with its result is the agent's own work, or else input", async (who, expected) => {
    const steps = [thought, wipe, { type: 'function_result', call_id: 'w', is_error: true }];
    await post(who, { id: 'run', status: 'completed', steps, usage, ...who });
    expect(calls()).toEqual(expected);
  });

  test("a failure that comes in a result's delta is an error", async () => {
    const result = [{ type: 'url_context_result', call_id: 'u' }, { is_error: true }];
    await post({ model }, stream('s', [thought], [{ type: 'url_context_call', id: 'u' }], result));
    expect(calls()).toEqual(['url_context encrypted s error']);
  });
});

test.each([
  [{ type: 'tool_use', id: 'unseen1', name: 'a', input: {} }, 'anthropic-sdk'],
  [{ type: 'function_call', call_id: 'unseen2', name: 'a', arguments: '{}' }, 'fetch'],
  [{ type: 'function', id: 'unseen3', function: { name: 'a' } }, 'fetch'],
  [{ toolUse: { toolUseId: 'unseen4', name: 'a' } }, 'aws-sdk'],
])('traceTool gives the unseen call %j the source %s', (call, source) => {
  traceTool(call, () => undefined);
  expect(tools().map(marksOf)).toMatchObject([{ source, visibility: 'unknown' }]);
});

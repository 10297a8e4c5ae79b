import { trace } from '@opentelemetry/api';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { message, text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { startApi } from '../../../test/support/servers.js';
import { shutdown, traceTool } from '../src/index.js';
import { MAX_TRACKED_CALLS } from '../src/recorder/tool-registry.js';
import {
  captureContent,
  chats,
  collect,
  marksOf,
  NOT_TRACING,
  PARAMS,
  recorder,
  STREAMED,
  tools,
  TRACING,
  VARIANTS,
} from './harness.js';

const traceOf = (span) => span.spanContext().traceId;
const nameOf = (span) => span.attributes['gen_ai.tool.name'];

const summaryOf = (span) => [
  nameOf(span),
  marksOf(span).visibility,
  marksOf(span)['tool.outcome'],
  marksOf(span).timing,
];

/** Asks for `read` with a summary, then for `fail` with only a signature, and then answers. */
function startLoopApi() {
  const turnOf = new Map();
  return startApi(({ messages }) => {
    const turn = turnOf.get(messages.at(-1).content[0].tool_use_id) ?? 0;
    if (turn === 2) return message([text('SECRET answer')]);
    const call = toolUse(turn === 0 ? 'read' : 'fail', { path: 'SECRET path' });
    turnOf.set(call.id, turn + 1);
    return message([thinking(turn === 0 ? 'SECRET summary' : '', 'OPAQUE'), call]);
  });
}

function runTool({ name }) {
  if (name === 'fail') throw new Error('SECRET error');
  return 'SECRET result';
}

async function loop(send, run = runTool) {
  const messages = [{ role: 'user', content: 'SECRET prompt' }];
  for (;;) {
    const { content } = await send({ ...PARAMS, system: 'SECRET system', messages });
    const call = content.find((block) => block.type === 'tool_use');
    if (!call) return;
    const result = await (async () => ({ content: await run(call) }))().catch(() => ({ is_error: true }));
    messages.push(
      { role: 'assistant', content },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: call.id, ...result }] },
    );
  }
}

function runner(client, extra) {
  const tool = (name) => ({
    name,
    input_schema: { type: 'object' },
    parse: (input) => input,
    run: () => runTool({ name }),
  });
  return client.beta.messages.toolRunner({ ...PARAMS, tools: [tool('read'), tool('fail')], ...extra });
}

const twoTools = (timing) => [
  ['read', 'summarized', 'ok', timing],
  ['fail', 'encrypted', 'error', timing],
];

describe.each(VARIANTS)('$name', (variant) => {
  const connect = async () => variant.client((await startLoopApi()).url).messages;

  test.each(['create', 'stream'])('a loop on %s is one trace, with a span for each tool', async (method) => {
    const messages = await connect();
    await loop((params) =>
      method === 'create' ? messages.create(params) : messages.stream(params).finalMessage(),
    );
    expect(tools().map(summaryOf)).toEqual(twoTools('inferred'));
    expect(tools().map((span) => marksOf(span)['turn.id'])).toEqual(
      chats()
        .slice(0, 2)
        .map((span) => span.attributes['gen_ai.response.id']),
    );
    expect(new Set(recorder.spans.map(traceOf)).size).toBe(1);
    expect(recorder.spans).toHaveLength(5);
  });

  test("a loop's spans are children of the app's span", async () => {
    const messages = await connect();
    const parent = await trace.getTracer('app').startActiveSpan('job', async (span) => {
      await loop((params) => messages.create(params));
      return span.spanContext().spanId;
    });
    expect(recorder.spans.map((span) => span.parentSpanContext.spanId)).toEqual(Array(5).fill(parent));
  });

  test('concurrent loops do not mix', async () => {
    const messages = await connect();
    await Promise.all(Array.from({ length: 20 }, () => loop((params) => messages.create(params))));
    expect(new Set(recorder.spans.map(traceOf)).size).toBe(20);
    for (const tool of tools()) {
      const turn = chats().find((span) => span.attributes['gen_ai.response.id'] === marksOf(tool)['turn.id']);
      expect(traceOf(tool)).toBe(traceOf(turn));
      expect(recorder.spans.filter((span) => traceOf(span) === traceOf(tool))).toHaveLength(5);
    }
  });

  test('traceTool measures a tool, makes no duplicate, and parents the spans inside it', async () => {
    const messages = await connect();
    const run = (call) =>
      traceTool(call, async () => {
        trace.getTracer('app').startSpan('query').end();
        return runTool(call);
      });
    await loop((params) => messages.create(params), run);
    await shutdown();
    expect(tools().map(summaryOf)).toEqual(twoTools('measured'));
    expect(
      recorder.spans.filter(({ name }) => name === 'query').map((span) => span.parentSpanContext.spanId),
    ).toEqual(tools().map((span) => span.spanContext().spanId));
    expect(new Set(recorder.spans.map(traceOf)).size).toBe(1);
  });

  test.each([PARAMS, STREAMED])('server and MCP tools get spans (streamed: $stream)', async (params) => {
    const api = await startApi(() =>
      message([
        { type: 'server_tool_use', id: 's1', name: 'web_search', input: {} },
        {
          type: 'web_search_tool_result',
          tool_use_id: 's1',
          content: { type: 'web_search_tool_result_error' },
        },
        { type: 'mcp_tool_use', id: 'm1', name: 'lookup', input: {} },
        { type: 'mcp_tool_result', tool_use_id: 'm1', content: [] },
        // The verdict comes after both tools have finished.
        thinking(),
      ]),
    );
    const result = await variant.client(api.url).beta.messages.create(params);
    if (params.stream) await collect(result);
    expect(tools().map(summaryOf)).toEqual([
      ['web_search', 'encrypted', 'error', 'inferred'],
      ['lookup', 'encrypted', 'ok', 'inferred'],
    ]);
  });

  test('no content and no signature is exported by default', async () => {
    const messages = await connect();
    await loop((params) => messages.create(params));
    await loop(
      (params) => messages.stream(params).finalMessage(),
      (call) => traceTool(call, () => runTool(call)),
    );
    if (variant.current) await runner(variant.client((await startLoopApi()).url));
    const exported = JSON.stringify(
      recorder.spans.map(({ name, attributes, status, events }) => [name, attributes, status, events]),
    );
    expect(exported).toContain('summarized');
    expect(exported).not.toMatch(/SECRET|OPAQUE/);
  });

  test('with capture on, content is recorded and signatures are not', async () => {
    captureContent(true);
    const messages = await connect();
    await loop((params) => messages.create(params));
    await collect(await messages.create(STREAMED));
    const parsed = (span, name) => JSON.parse(span.attributes[`gen_ai.${name}`]);

    expect(parsed(chats()[0], 'system_instructions')).toEqual([{ type: 'text', content: 'SECRET system' }]);
    expect(parsed(chats()[0], 'input.messages')).toEqual([
      { role: 'user', parts: [{ type: 'text', content: 'SECRET prompt' }] },
    ]);
    for (const span of [chats()[0], chats()[3]]) {
      expect(parsed(span, 'output.messages')[0].parts).toEqual([
        { type: 'reasoning', content: 'SECRET summary' },
        { type: 'tool_call', id: expect.any(String), name: 'read', arguments: { path: 'SECRET path' } },
      ]);
    }
    expect(parsed(tools()[0], 'tool.call.arguments')).toEqual({ path: 'SECRET path' });
    expect(parsed(tools()[0], 'tool.call.result')).toBe('SECRET result');
    expect(JSON.stringify(recorder.spans.map((span) => span.attributes))).not.toContain('OPAQUE');
  });
});

describe.each([
  [TRACING, 'measured'],
  [NOT_TRACING, 'inferred'],
])('toolRunner on $0.name', (variant, timing) => {
  test.each([{}, { stream: true }, { stream: true, runToolsEagerly: true }])('with %o', async (extra) => {
    await runner(variant.client((await startLoopApi()).url), extra);
    await shutdown();
    expect(tools().map(summaryOf)).toEqual(twoTools(timing));
    expect(chats().map((span) => marksOf(span).visibility)).toEqual(['summarized', 'encrypted', 'none']);
    expect(new Set(recorder.spans.map(traceOf)).size).toBe(1);
    expect(recorder.spans.every((span) => marksOf(span).source === 'anthropic-sdk')).toBe(true);
  });

  test('with capture on, its tool spans have the result', async () => {
    captureContent(true);
    await runner(variant.client((await startLoopApi()).url));
    expect(tools()[0].attributes['gen_ai.tool.call.result']).toBe('"SECRET result"');
  });
});

test('a paused server tool is answered by the next response, in the same trace', async () => {
  const paused = message([thinking(), { type: 'server_tool_use', id: 's2', name: 'web_search', input: {} }]);
  const resumed = message([{ type: 'web_search_tool_result', tool_use_id: 's2', content: [] }]);
  const api = await startApi(({ messages }) => (messages.length === 1 ? paused : resumed));
  const { messages } = TRACING.client(api.url);
  await messages.create(PARAMS);
  await messages.create({
    ...PARAMS,
    messages: [...PARAMS.messages, { role: 'assistant', content: paused.content }],
  });
  expect(tools().map(summaryOf)).toEqual([['web_search', 'encrypted', 'ok', 'inferred']]);
  expect(new Set(recorder.spans.map(traceOf)).size).toBe(1);
});

test('a call that is never answered ends as unanswered after ten minutes', async () => {
  const { messages } = TRACING.client((await startLoopApi()).url);
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'Date'] });
  onTestFinished(() => void vi.useRealTimers());
  await messages.create(PARAMS);
  vi.advanceTimersByTime(9 * 60_000);
  expect(tools()).toEqual([]);
  vi.advanceTimersByTime(2 * 60_000);
  expect(tools().map(summaryOf)).toEqual([['read', 'summarized', 'unanswered', 'inferred']]);
});

test('past the limit on pending calls the oldest end, and none is lost', async () => {
  const calls = Array.from({ length: MAX_TRACKED_CALLS + 1 }, () => toolUse('read'));
  const api = await startApi(({ max_tokens }) =>
    message(max_tokens === 1 ? calls.slice(1) : calls.slice(0, 1)),
  );
  const { messages } = TRACING.client(api.url);
  await messages.create({ ...PARAMS, max_tokens: 1 });
  expect(tools()).toHaveLength(0);
  await messages.create(PARAMS);
  expect(tools()).toHaveLength(MAX_TRACKED_CALLS / 10);
  await shutdown();
  expect(tools()).toHaveLength(calls.length);
});

test('traceTool returns and throws as its function does, also for a call that it never saw', () => {
  TRACING.client('http://127.0.0.1:1');
  expect(traceTool({ id: 'a', name: 'read' }, () => 7)).toBe(7);
  expect(() => traceTool({ id: 'b', name: 'fail' }, () => runTool({ name: 'fail' }))).toThrow('SECRET error');
  expect(tools().map(summaryOf)).toEqual([
    ['read', 'unknown', 'ok', 'measured'],
    ['fail', 'unknown', 'error', 'measured'],
  ]);
});

test("traceTool keeps its turn's verdict when it is retried, or called after the wait limit", async () => {
  const { content } = await TRACING.client((await startLoopApi()).url).messages.create(PARAMS);
  await shutdown();
  expect(() => traceTool(content[1], () => runTool({ name: 'fail' }))).toThrow();
  traceTool(content[1], () => undefined);
  expect(tools().map(summaryOf)).toEqual([
    ['read', 'summarized', 'unanswered', 'inferred'],
    ['read', 'summarized', 'error', 'measured'],
    ['read', 'summarized', 'ok', 'measured'],
  ]);
  expect(new Set(recorder.spans.map(traceOf)).size).toBe(1);
});

test.each([
  ['a promise with extras', (work) => Object.assign(work(), { child: 1 })],
  [
    'a thenable that runs when it is awaited',
    (work) => ({ then: (...handlers) => work().then(...handlers) }),
  ],
])('traceTool gives back %s as it is, and times it', async (_what, make) => {
  const work = vi.fn(() => new Promise((_resolve, reject) => setTimeout(reject, 5, new Error('mine'))));
  const value = make(work);
  expect(traceTool({ id: 'a', name: 'slow' }, () => value)).toBe(value);
  expect(tools()).toEqual([]);
  await expect((async () => await value)()).rejects.toThrow('mine');
  expect([work.mock.calls.length, ...tools().map(summaryOf)]).toEqual([
    1,
    ['slow', 'unknown', 'error', 'measured'],
  ]);
});

test('traceTool runs a frozen thenable once, and keeps extras under a symbol', async () => {
  const then = vi.fn((resolve) => resolve(1));
  expect(await traceTool({ id: 'a', name: 'frozen' }, () => Object.freeze({ then }))).toBe(1);
  expect(then).toHaveBeenCalledOnce();
  const marked = Object.assign(Promise.resolve(), { [Symbol('extra')]: 1 });
  expect(traceTool({ id: 'b', name: 'marked' }, () => marked)).toBe(marked);
});

test('a call reads only the end of its history', async () => {
  const old = {
    role: 'user',
    toJSON: () => ({}),
    get content() {
      return expect.unreachable();
    },
  };
  const api = await startApi(() => message([text('Hi')]));
  const messages = [old, { role: 'assistant', content: 'Yes' }, ...PARAMS.messages];
  const client = VARIANTS.at(-1).client(api.url);
  await client.messages.create({ ...PARAMS, messages });
  expect(marksOf(chats()[0]).visibility).toBe('none');
});

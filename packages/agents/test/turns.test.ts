import { describe, expect, test } from 'vitest';
import { text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { ofOperation } from '../../../test/support/servers.js';
import { LONG_AGO, toLines, Transcript } from '../../../test/support/transcripts.js';
import { outline, read, SETTINGS, spansOf } from './harness.js';

const EXCHANGE = [
  'invoke_agent claude-code',
  '  chat encrypted unrecorded',
  '  Bash encrypted unrecorded ok',
  '  chat none',
];
const chats = (transcript) => ofOperation(spansOf(transcript), 'chat');
const seconds = ({ start, end }) => [start, end].map((time) => (time - LONG_AGO) / 1000);
const request = (id, display) => ({
  type: 'api-request',
  id,
  uuid: undefined,
  params: { thinking: { type: 'adaptive', display } },
});

test('each prompt is a trace, with the session, version and project but no path or content', () => {
  const session = new Transcript().exchange().prompt('<command-name>/model</command-name>').exchange();
  const spans = spansOf(session);
  expect(outline(spans)).toEqual([...EXCHANGE, ...EXCHANGE]);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(2);
  for (const { attributes } of spans) {
    expect(attributes).toMatchObject({
      'session.id': session.id,
      'thinkspan.client.version': '2.1.300',
      'thinkspan.project': 'shop',
      'thinkspan.source': 'claude-code',
    });
  }
  expect(JSON.stringify(spans)).not.toMatch(/someone|Go on|Done\.|Fine\./);
});

test.each([
  ['/home/someone', '~'],
  ['C:\\Users\\someone', '~'],
  ['C:\\Users\\someone\\shop', 'shop'],
])('the project of %s is %s', (cwd, project) => {
  expect(spansOf(new Transcript({ cwd }).exchange())[0].attributes['thinkspan.project']).toBe(project);
});

test('captured content has summaries and tool data, and no signature', () => {
  const call = toolUse('Bash', { command: 'ls' });
  const session = new Transcript()
    .prompt('List.')
    .turn([thinking('A summary.', 'SIGNATURE'), call])
    .result(call);
  const exported = JSON.stringify(spansOf(session, { settings: { ...SETTINGS, captureContent: true } }));
  for (const content of ['List.', 'A summary.', 'ls', 'Fine.'])
    expect(exported).toContain(`\\"${content}\\"`);
  expect(exported).not.toContain('SIGNATURE');
});

describe('times', () => {
  test('are inferred from the lines around a turn', () => {
    const spans = spansOf(new Transcript().exchange());
    expect(spans.map(seconds)).toEqual([
      [1, 3],
      [3, 4],
      [4, 5],
      [1, 5],
    ]);
    expect(new Set(spans.map(({ attributes }) => attributes['thinkspan.timing']))).toEqual(
      new Set(['inferred']),
    );
  });

  test('are measured where the request and the start of the call are recorded', () => {
    const call = toolUse('Write');
    const session = new Transcript()
      .prompt()
      .add(request('a'))
      .add({ type: 'system', subtype: 'api_error' })
      .add(request('b', 'omitted'));
    session
      .turn([thinking(), call], {}, { requestRef: 'b' })
      .add({ type: 'call-started', toolUseId: call.id })
      .result(call);
    const [chat, tool] = spansOf(session);
    expect([chat, tool].map(seconds)).toEqual([
      [2, 6],
      [7, 8],
    ]);
    expect(chat.attributes).toMatchObject({
      'thinkspan.timing': 'measured',
      'http.request.resend_count': 1,
      'thinkspan.reasoning.cause': 'display_omitted',
    });
    expect(tool.attributes['thinkspan.timing']).toBe('measured');
  });

  test('that run backwards or are missing give no negative length', () => {
    const { records } = new Transcript().exchange().exchange();
    const times = records
      .map(({ timestamp }) => timestamp)
      .reverse()
      .with(3, 'soon');
    const spans = spansOf(toLines(records.map((record, index) => ({ ...record, timestamp: times[index] }))));
    expect(spans.map(({ start, end }) => end >= start && start > LONG_AGO)).toEqual(Array(8).fill(true));
  });
});

describe('a turn counts once', () => {
  test('with its last usage, when the usage grows and results sit between its lines', () => {
    const [first, second] = [toolUse('Read'), toolUse('Grep')];
    const part = (output_tokens) => ({
      id: 'msg',
      stop_reason: null,
      usage: { input_tokens: 5, output_tokens },
    });
    const session = new Transcript()
      .prompt()
      .turn([first], part(3))
      .result(first)
      .turn([thinking('Then this.'), second], part(90))
      .result(second);
    expect(outline(spansOf(session)).slice(1)).toEqual([
      '  chat summarized',
      '  Read summarized ok',
      '  Grep summarized ok',
    ]);
    expect(chats(session)[0].attributes['gen_ai.usage.output_tokens']).toBe(90);
  });

  test("when another turn's line sits between its lines", () => {
    const { records } = new Transcript().exchange();
    expect(outline(spansOf(toLines([0, 1, 4, 2, 3].map((index) => records[index])))).sort()).toEqual(
      EXCHANGE.toSorted(),
    );
  });

  test('when lines repeat', () => {
    const { records, text: clean } = new Transcript().exchange().exchange();
    expect(
      spansOf(toLines(records.flatMap((record, index) => [record, record, ...records.slice(0, index)]))),
    ).toEqual(spansOf(clean));
  });

  test('and in the session that made it, whether or not the origin is read', () => {
    const origin = new Transcript().exchange();
    const fork = new Transcript({ start: origin.now });
    fork.records = origin.records.map((record) => ({
      ...record,
      sessionId: fork.id,
      ...(record.type === 'assistant' && { requestSessionId: origin.id }),
    }));
    const files = { [`${fork.id}.jsonl`]: fork.exchange().text };
    origin.now += 60_000;
    const sessions = ({ spans }) =>
      spans
        .map(({ attributes }) => (attributes['session.id'] === origin.id ? 'o' : 'f'))
        .sort()
        .join('');
    expect(sessions(read(files))).toBe('ffffoooo');
    expect(sessions(read({ ...files, [`${origin.id}.jsonl`]: origin.exchange().text }))).toBe('ffffoooooooo');
  });

  test('and not from the copies that other records hold', () => {
    const session = new Transcript().exchange();
    const { message } = new Transcript().exchange().records[1];
    session
      .add({ type: 'progress', data: { type: 'assistant', message } })
      .add({ type: 'api-request-blob', message });
    session.turn([text('No response requested.')], { model: '<synthetic>' });
    expect(outline(spansOf(session))).toEqual(EXCHANGE);
  });
});

describe('what went wrong shows as what it is', () => {
  test('denied, failed and unanswered tools', () => {
    const calls = ['A', 'B', 'C', 'D'].map((name) => toolUse(name));
    const session = new Transcript().prompt().turn(calls);
    session.result(calls[0], { is_error: true }, { permissionDecision: { decision: 'reject' } });
    session.result(calls[1], {
      is_error: true,
      content: "The user doesn't want to proceed with this tool use.",
    });
    session.result(calls[2], { is_error: true });
    const spans = spansOf(session);
    expect(outline(spans).slice(2)).toEqual([
      '  A none denied',
      '  B none denied',
      '  C none error',
      '  D none unanswered',
    ]);
    expect(spans.filter(({ failed }) => failed).map(({ name }) => name)).toEqual(['execute_tool C']);
  });

  test('a failed request', () => {
    const failure = { isApiErrorMessage: true, apiErrorType: 'overloaded_error' };
    const [chat] = chats(
      new Transcript().prompt().turn([text('API Error')], { model: '<synthetic>' }, failure),
    );
    expect(chat).toMatchObject({
      failed: true,
      attributes: { 'error.type': 'overloaded_error', 'thinkspan.reasoning.cause': 'request_failed' },
    });
    expect(chat.attributes['gen_ai.response.id']).toBeUndefined();
  });

  const usage = { input_tokens: 5, output_tokens: 1 };
  test.each([
    [
      'a cut connection',
      (session) => session.turn([thinking()], { usage }).prompt('Cut off.', { isMeta: true }),
    ],
    [
      'Esc',
      (session) =>
        session.turn([thinking(), text('So')], { usage, stop_reason: null }, { isAbortedMidStream: true }),
    ],
    [
      'Esc between blocks',
      (session) =>
        session.turn([thinking()], { usage, stop_reason: null }).prompt('[Request interrupted by user]'),
    ],
  ])('%s', (_what, cut) => {
    const [{ attributes }] = chats(cut(new Transcript().prompt()));
    expect(attributes).toMatchObject({
      'thinkspan.turn.incomplete': true,
      'thinkspan.reasoning.visibility': 'encrypted',
      'gen_ai.usage.output_tokens': undefined,
      'gen_ai.response.finish_reasons': undefined,
    });
  });

  test('compaction', () => {
    const compact = (trigger) => ({
      type: 'system',
      subtype: 'compact_boundary',
      compactMetadata: { trigger, preTokens: 9 },
    });
    const session = new Transcript()
      .prompt()
      .add(compact('auto'))
      .prompt('Summary', { isCompactSummary: true })
      .turn([text('Done.')])
      .add(compact('manual'));
    expect(outline(spansOf(session))).toEqual([
      'invoke_agent claude-code',
      '  compact',
      '  chat none',
      'invoke_agent claude-code',
      '  compact',
    ]);
  });

  test('zero thinking tokens beside a thinking block are not a count', () => {
    const zero = { usage: { output_tokens: 9, output_tokens_details: { thinking_tokens: 0 } } };
    expect(
      chats(new Transcript().prompt().turn([thinking()], zero))[0].attributes[
        'gen_ai.usage.reasoning.output_tokens'
      ],
    ).toBeUndefined();
  });
});

describe('bad input', () => {
  const clean = new Transcript().prompt('a\u2028b\u0000').exchange({ summary: 'é\u2029😀' }).text;

  test.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['a byte order mark', `\ufeff${clean}`],
    ['blank lines', clean.replaceAll('\n', '\n \n\n')],
    ['numbers in quotes', clean.replace(/:(\d+)(?=[,}])/g, ':"$1"')],
    ['no last line feed', clean.trimEnd()],
    ['unknown records', `{"type":"new"}\n{}\n{"type":"assistant","message":7}\n${clean}`],
  ])('%s changes nothing', (_what, variant) => {
    expect(read({ 'session.jsonl': variant })).toEqual({ spans: spansOf(clean), problems: [] });
  });

  test('a broken line costs that line, and is reported', () => {
    const { spans, problems } = read({ 'session.jsonl': `\n{"type":"us\n${clean}[1]\n{"ty` });
    expect(spans).toEqual(spansOf(clean));
    expect(problems.map(({ line }) => line)).toEqual([2, 9, 10]);
  });

  test('a line past the limit is reported, and the rest is read', () => {
    const { spans, problems } = read({ 'session.jsonl': `"${'x'.repeat(64 * 1024 * 1024)}"\n${clean}` });
    expect(spans).toEqual(spansOf(clean));
    expect(problems).toMatchObject([{ line: 1, reason: 'longer than the limit of 64 MiB' }]);
  });
});

import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { ifAsked, message, thinking } from '../../../examples/scripted-api.js';
import { startUpstream } from '../../../test/support/proxy.js';
import { instrumentFetch, ThinkspanInstrumentation } from '../src/index.js';
import { chats, reset } from './harness.js';

const warn = vi.spyOn(console, 'warn').mockImplementation(() => undefined);
afterEach(() => warn.mockClear());
const lines = () => warn.mock.calls.flat();

const turn = (summaries) => new ThinkspanInstrumentation({ summaries, enabled: false });
const body = (model, rest = '') => `{"model":"${model}","messages":[{"role":"user","content":"é"}]${rest}}`;
const ASKED = ',"thinking":{"type":"adaptive","display":"summarized"}';
const marks = () =>
  chats().map(({ attributes }) => [
    attributes['thinkspan.reasoning.cause'] ?? attributes['thinkspan.reasoning.visibility'],
    attributes['thinkspan.reasoning.asked'],
  ]);

async function connect() {
  const { url, seen } = await startUpstream((response, request) => {
    const sent = JSON.parse(request.body);
    if (sent.model === 'claude-bad-5' || (sent.model === 'claude-refusing-5' && sent.thinking))
      return response.writeHead(400).end(sent.thinking ? 'changed' : 'original');
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(message([thinking(ifAsked(sent, 'Hm.'))])));
  });
  return { url: `${url}/v1/messages`, seen, bodies: () => seen.map((request) => String(request.body)) };
}

const post = (body, headers = {}) => ({ method: 'POST', body, headers });
const length = (text) => ({ 'Content-Length': String(Buffer.byteLength(text)) });
const SHAPES = {
  string: (url, text) => [url, post(text)],
  bytes: (url, text) => [url, post(Buffer.from(`xx${text}`).subarray(2))],
  ArrayBuffer: (url, text) => [url, post(new TextEncoder().encode(text).buffer)],
  Blob: (url, text) => [url, post(new Blob([text], { type: 'application/json' }))],
  Request: (url, text) => [new Request(url, post(text))],
  'Request with options': (url, text) => [new Request(url, post(text)), { headers: { 'x-key': 'dummy' } }],
  'Request as options': (url, text) => [url, new Request(url, post(text))],
  'Request with a length': (url, text) => [new Request(url, post(text, length(text)))],
  'string with a length': (url, text) => [url, post(text, length(text))],
  'length in pairs': (url, text) => [url, post(text, Object.entries(length(text)))],
};
// A Request in the place of options gives its body as a stream.
const HELD = Object.keys(SHAPES).filter((name) => name !== 'Request as options');

test.each(HELD)('a body given as %s asks, and its other headers stay', async (shape) => {
  const { url, seen, bodies } = await connect();
  for (const mode of ['off', 'ask']) {
    turn(mode);
    await (await instrumentFetch(fetch)(...SHAPES[shape](url, body('claude-opus-5')))).text();
  }
  expect(bodies()).toEqual([body('claude-opus-5'), body('claude-opus-5', ASKED)]);
  expect(seen[1].headers).toEqual({ ...seen[0].headers, 'content-length': String(seen[1].body.length) });
  expect(marks()).toEqual([
    ['model_default', undefined],
    ['summarized', true],
  ]);
  expect(lines()).toEqual([]);
});

const LAYERS = {
  'one tap': (inner) => inner,
  "a client's own fetch around the global one": (inner) => instrumentFetch((...args) => inner(...args)),
  'one that makes a Request': (inner) => instrumentFetch(async (...args) => inner(new Request(...args))),
};

test.each(Object.keys(LAYERS).flatMap((layers) => ['string', 'Request'].map((shape) => [layers, shape])))(
  'through %s, a %s is asked once, and a 400 with its retry is one turn',
  async (layers, shape) => {
    turn('ask');
    const { url, bodies } = await connect();
    const tapped = LAYERS[layers](instrumentFetch(fetch));
    const call = async (model) => (await tapped(...SHAPES[shape](url, body(model)))).text();
    const [refusing, bad, good] = ['claude-refusing-5', 'claude-bad-5', 'claude-opus-5'];
    await call(refusing);
    await call(refusing);
    expect([await call(bad), await call(bad)]).toEqual(['original', 'original']);
    await Promise.all([call(good), call(good)]);
    const twice = (model) => [body(model, ASKED), body(model)];
    expect(bodies()).toEqual([
      ...twice(refusing),
      body(refusing),
      ...twice(bad),
      ...twice(bad),
      body(good, ASKED),
      body(good, ASKED),
    ]);
    expect(marks()).toEqual(
      [
        ['model_default', undefined],
        ['request_failed', undefined],
        ['summarized', true],
      ].flatMap((each) => [each, each]),
    );
    expect(lines()).toEqual([expect.stringMatching(/claude-refusing-5.* 400 .*no longer asked/)]);
  },
);

test('a thread that began without a summary does not stop the asking, on which other threads depend', async () => {
  turn('ask');
  const { url, bodies } = await connect();
  const thread = ',"thread":{"previous_message_id":"msg_1"}';
  for (const rest of [thread, '', thread])
    await (await instrumentFetch(fetch)(url, post(body('claude-refusing-5', rest)))).text();
  expect(bodies().map((text) => text.includes(ASKED))).toEqual([true, false, true, false, true, false]);
});

test('what cannot be changed goes as it is, with one line for each reason', async () => {
  const { url, bodies } = await connect();
  const text = body('claude-opus-5');
  const calls = [
    ['ask', () => [url, post(text, { Authorization: 'AWS4-HMAC-SHA256 Credential=dummy' })]],
    ['ask', () => [url.replace('messages', 'chat/completions'), post(text)]],
    ['ask', () => SHAPES['Request as options'](url.replace('v1/messages', 'model/claude/invoke'), text)],
    ['true', () => [url, post(text)]],
  ];
  for (const [mode, args] of [...calls, ...calls]) {
    turn(mode);
    await (await instrumentFetch(fetch)(...args())).text();
  }
  expect(bodies()).toEqual(Array(8).fill(text));
  expect(lines()).toEqual(
    ['is signed', 'the format has no field', 'is a stream', 'ask, always or off, not "true"'].map((words) =>
      expect.stringContaining(words),
    ),
  );
});

const gap = fc.constantFrom('', ' ', '\n\t', '\r\n');
const value = fc.oneof(
  fc.json({ maxDepth: 2, stringUnit: 'grapheme' }),
  fc.bigInt().map(String),
  fc.constantFrom('1.0', '1E400', '"\\u00e9"', '{"thinking":{"display":null}}'),
);
const members = fc
  .array(fc.tuple(gap, fc.constantFrom('2', '1', 'x', 'é', 'display', '__proto__'), gap, value, gap), {
    maxLength: 5,
  })
  .map((all) => all.map(([a, key, b, json, c]) => `${a}"${key}"${b}:${json}${c},`).join(''));
/** A path, and a body in which what the switch adds stands between ‹ and ›. */
const FORMATS = [
  [
    'v1/messages',
    '"model":"claude-opus-5","messages":[],"thinking":{"type":"adaptive" ‹,"display":"summarized"›}',
  ],
  ['v1/responses', '"model":"gpt-5.6","input":"" ‹,"reasoning":{"summary":"auto"}›'],
  [
    'v1beta/models/gemini-3-pro:generateContent',
    '"generation_config":{‹"thinkingConfig":{"includeThoughts":true}›}',
  ],
  [
    'v1beta/interactions',
    '"model":"gemini-3-pro","input":""‹,"generation_config":{"thinking_summaries":"auto"}›',
  ],
  [
    'model/anthropic.claude-opus-5/converse',
    '"additionalModelRequestFields":{"thinking":{"type":"enabled"‹,"display":"summarized"›}}',
  ],
  ['v1/chat/completions', '"model":"deepseek-v4","messages":[]'],
];

test.each([
  ['off, no byte changes', undefined, ''],
  ['on, only the field differs', 'always', '$1'],
])('with the switch %s', async (_, mode, added) => {
  turn(mode);
  const property = fc.asyncProperty(
    fc.constantFrom(...FORMATS),
    fc.constantFrom(...HELD),
    members,
    gap,
    async ([path, own], shape, others, end) => {
      const fill = (replacement) => `{${others}${own.replace(/‹(.*)›/, replacement)}}${end}`;
      let sent;
      const tapped = instrumentFetch(async (...args) => {
        sent = Buffer.from(await new Request(...args).arrayBuffer());
        return Response.json({});
      });
      await (await tapped(...SHAPES[shape](`http://127.0.0.1:1/${path}`, fill('')))).text();
      reset();
      expect(sent.equals(Buffer.from(fill(added)))).toBe(true);
    },
  );
  await fc.assert(property, { seed: 24, numRuns: 300 });
});

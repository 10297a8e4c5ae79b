import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ifAsked, message, thinking } from '../../../examples/scripted-api.js';
import { send, startProxy, startUpstream } from '../../../test/support/proxy.js';

const body = (model, rest = '') =>
  Buffer.from(
    `{"model":"${model}", "seed":12345678901234567890,"messages":[{"role":"user","content":"é"}]${rest}}`,
  );
const ASKED = ',"thinking":{"type":"adaptive","display":"summarized"}';
const OMITTED = ASKED.replace('summarized', 'omitted');

async function connect(env, flags) {
  const upstream = await startUpstream((response, request) => {
    const sent = request.headers['content-encoding'] ? {} : JSON.parse(request.body);
    if (sent.model === 'claude-bad-5' || (sent.model === 'claude-refusing-5' && sent.thinking))
      return response.writeHead(400).end(sent.thinking ? 'changed' : 'original');
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(message([thinking(ifAsked(sent, 'Hm.'))])));
  });
  const proxy = await startProxy(upstream.url, env, flags);
  const post = (bytes, headers = {}) => send(`${proxy.url}/v1/messages`, { body: bytes, headers });
  return { proxy, post, bodies: () => upstream.seen.map((request) => request.body) };
}

const marks = ({ attributes }) => [
  attributes['thinkspan.reasoning.cause'] ?? attributes['thinkspan.reasoning.visibility'],
  attributes['thinkspan.reasoning.asked'],
];

test('--summaries overrides the variable, and changes only the field, with a length or in chunks', async () => {
  const { proxy, post, bodies } = await connect({ THINKSPAN_SUMMARIES: 'ask' }, ['--summaries', 'always']);
  await post(body('claude-opus-5'));
  await post(body('claude-opus-5', OMITTED), { 'transfer-encoding': 'chunked' });
  await post(body('claude-opus-5', ASKED));
  expect(bodies()).toEqual(Array(3).fill(body('claude-opus-5', ASKED)));
  expect((await proxy.stop()).spans.map(marks)).toEqual([
    ['summarized', true],
    ['summarized', true],
    ['summarized', undefined],
  ]);
});

test('after a 400 the original goes once, as the same turn, and a model that takes it is not asked again', async () => {
  const { proxy, post, bodies } = await connect({ THINKSPAN_SUMMARIES: 'ask' });
  const [refusing, bad] = ['claude-refusing-5', 'claude-bad-5'];
  expect((await post(body(refusing))).statusCode).toBe(200);
  await post(body(refusing));
  expect(String((await post(body(bad))).body)).toBe('original');
  expect(bodies()).toEqual([
    body(refusing, ASKED),
    body(refusing),
    body(refusing),
    body(bad, ASKED),
    body(bad),
  ]);
  const { spans, stderr } = await proxy.stop();
  expect(spans.map(marks)).toEqual(
    ['model_default', 'model_default', 'request_failed'].map((cause) => [cause, undefined]),
  );
  expect(stderr.match(/.*no longer asked/g)).toEqual([expect.stringContaining(refusing)]);
});

test('a body that is signed, compressed or too large goes as it came, with one line for each reason', async () => {
  const { proxy, post, bodies } = await connect({}, ['--summaries', 'ask']);
  const plain = body('claude-opus-5');
  const calls = [
    [plain, { authorization: 'AWS4-HMAC-SHA256 Credential=dummy' }],
    [plain, { authorization: 'AWS4-HMAC-SHA256 Credential=dummy' }],
    [gzipSync(plain), { 'content-encoding': 'gzip' }],
    [body('claude-opus-5', `,"x":"${'x'.repeat(34 * 2 ** 20)}"`)],
  ];
  for (const [bytes, headers] of calls) expect((await post(bytes, headers)).statusCode).toBe(200);
  expect(bodies().map((bytes, index) => bytes.equals(calls[index][0]))).toEqual([true, true, true, true]);
  expect((await proxy.stop()).stderr.match(/(?<=for a summary: the body is )\w+/g)).toEqual([
    'signed',
    'compressed',
    'a',
  ]);
});

test.each([
  [{ THINKSPAN_SUMMARIES: 'yes' }, []],
  [{}, ['--summaries', 'yes']],
])('an unknown value stops it, and the message names the right ones: %j %j', async (env, flags) => {
  const { proxy } = await connect(env, flags);
  expect(await proxy.done).toMatchObject({ code: 2, stderr: expect.stringMatching(/ask, always/) });
});

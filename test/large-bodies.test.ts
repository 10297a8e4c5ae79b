// Bodies of about 30 MB, through a proxy and an app that each have a heap of 256 MB.

import { expect, test } from 'vitest';
import { message, text, thinking, toEvents, toolUse, toSse } from '../examples/scripted-api.js';
import { runApp } from './support/apps.js';
import { createApp } from './support/processes.js';
import { send, startProxy, startUpstream } from './support/proxy.js';
import { ofOperation } from './support/servers.js';

const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=256' };
const ASK = { model: 'claude-opus-5-6', max_tokens: 9, messages: [{ role: 'user', content: 'Hi.' }] };
const ANSWER = message([thinking(), text('Done.')]);
const empties = (count = 10e6) => `[${'{},'.repeat(count)}{}]`;
const withField = (object, name, json) =>
  JSON.stringify({ ...object, [name]: 'HERE' }).replace('"HERE"', json);
const turn = { role: 'user', content: [{ type: 'text', text: 'Say "{[,]}" \\'.repeat(10) }] };
const image = () => ({ type: 'image', source: { type: 'base64', data: 'A'.repeat(30e6) } });

function toolInput() {
  const events = toEvents(message([thinking(), toolUse('bash', { a: 1 })]));
  events.find(({ delta }) => delta?.type === 'input_json_delta').delta.partial_json = `{"a":${empties()}}`;
  const first = events.findIndex(({ delta }) => delta?.type === 'input_json_delta');
  return toSse(events.filter(({ delta }, at) => at === first || delta?.type !== 'input_json_delta'));
}

/** Each gives what differs from a small exchange, and then the turn's visibility and the request's `max_tokens`. */
const CASES = {
  'a request of empty objects': [
    () => ({ request: withField(ASK, 'messages', empties()) }),
    'encrypted',
    undefined,
  ],
  'a request of nested numeric keys': [
    () => ({ request: withField(ASK, 'extra', `${'{"34":'.repeat(900_000)}0${'}'.repeat(900_000)}`) }),
    'encrypted',
    undefined,
  ],
  'a response of empty objects': [
    () => ({ response: withField(ANSWER, 'content', empties()) }),
    'unknown',
    9,
  ],
  'an event of empty objects': [
    () => ({ response: `data: ${empties()}\n\n`, type: 'text/event-stream' }),
    'unknown',
    9,
  ],
  "a tool's input of empty objects": [
    () => ({ response: toolInput(), type: 'text/event-stream' }),
    'encrypted',
    9,
  ],
  'a request just within the limit': [
    () => ({ request: withField(ASK, 'messages', empties(499_000)) }),
    'encrypted',
    9,
  ],
  'a history of 100,000 messages': [
    () => ({ request: JSON.stringify({ ...ASK, messages: Array(100_000).fill(turn) }) }),
    'encrypted',
    9,
  ],
  'a model with a name of 30 MB': [
    () => ({ request: JSON.stringify({ ...ASK, model: 'm'.repeat(30e6) }) }),
    'encrypted',
    9,
  ],
  'an image': [
    () => ({ request: JSON.stringify({ ...ASK, messages: [{ role: 'user', content: [image()] }] }) }),
    'encrypted',
    9,
  ],
};

const APP = `import 'thinkspan/register';
  import { readFileSync } from 'node:fs';
  const response = await fetch(process.env.UPSTREAM + '/v1/messages', { method: 'POST', body: readFileSync('request.json', 'utf8') });
  console.log((await response.arrayBuffer()).byteLength);`;

test.each(Object.entries(CASES))('%s is passed on, and has its turn', async (_, [make, ...expected]) => {
  const {
    request = JSON.stringify(ASK),
    response = JSON.stringify(ANSWER),
    type = 'application/json',
  } = make();
  const upstream = await startUpstream((answer) =>
    answer.writeHead(200, { 'content-type': type }).end(response),
  );
  const proxy = await startProxy(upstream.url, SMALL_HEAP);
  const { body } = await send(`${proxy.url}/v1/messages`, { body: Buffer.from(request) });
  const app = await runApp(createApp({ 'app.mjs': APP, 'request.json': request }), ['app.mjs'], {
    env: { ...SMALL_HEAP, UPSTREAM: upstream.url },
  });

  expect([body.length, Number(app.stdout)]).toEqual([response.length, response.length]);
  expect(upstream.seen.map((seen) => String(seen.body) === request)).toEqual([true, true]);
  for (const { code, spans } of [await proxy.stop(), app]) {
    const turns = ofOperation(spans, 'chat').map(({ attributes }) => [
      attributes['thinkspan.reasoning.visibility'],
      attributes['gen_ai.request.max_tokens'],
    ]);
    expect([code, turns]).toEqual([0, [expected]]);
    expect(JSON.stringify(spans).length).toBeLessThan(100_000);
  }
});

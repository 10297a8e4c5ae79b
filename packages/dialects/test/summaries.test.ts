import { readSettings } from '@thinkspan/core';
import { expect, test } from 'vitest';
import { routeOf, SummarySwitch } from '../src/index.js';

/** The body that goes out, and what is said of it. */
async function sent(mode, path, body) {
  const said = [];
  const summaries = new SummarySwitch(
    () => readSettings({ THINKSPAN_SUMMARIES: mode }),
    (_, line) => said.push(line),
  );
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const request = {
    dialect: routeOf('POST', path).dialect,
    url: new URL(path, 'http://127.0.0.1'),
    text,
    header: () => undefined,
  };
  const out = await summaries.prepare(request)?.({}, { send: async (each) => each, statusOf: () => 200 });
  return { body: JSON.parse(out ?? text), said };
}

const claude = (model, rest) => ['/v1/messages', { model, max_tokens: 9, messages: [], ...rest }];
const gpt = (model, rest) => ['/v1/responses', { model, input: '', ...rest }];
const gemini = (model, rest) => [`/v1beta/models/${model}:generateContent`, { contents: [], ...rest }];
const interaction = (rest) => ['/v1beta/interactions', { input: '', ...rest }];
const chat = (model) => ['/v1/chat/completions', { model, messages: [] }];
const thinking = (type, display) => ({ thinking: { type, display } });
const thoughts = (thinkingConfig) => ({ generationConfig: { thinkingConfig } });
const [ADAPTIVE, AUTO] = [thinking('adaptive', 'summarized'), { reasoning: { summary: 'auto' } }];
const INCLUDED = thoughts({ includeThoughts: true });

test.each([
  ...['claude-opus-5-6', 'claude-fable-5', 'claude-mythos-preview', 'anthropic/claude-5-sonnet'].map(
    (model) => [...claude(model), ADAPTIVE],
  ),
  [...claude('claude-opus-5', { thinking: null }), ADAPTIVE],
  [...claude('claude-opus-4-8', thinking('adaptive', null)), ADAPTIVE],
  [
    ...claude('ours', { thinking: { type: 'enabled', budget_tokens: 5 } }),
    { thinking: { type: 'enabled', budget_tokens: 5, display: 'summarized' } },
  ],
  ...['gpt-5', 'gpt-5.6', 'gpt-5.2-codex', 'o4-mini'].map((model) => [...gpt(model), AUTO]),
  [
    ...gpt('gpt-5.4', { reasoning: { effort: 'low', summary: null } }),
    { reasoning: { effort: 'low', summary: 'auto' } },
  ],
  [...gemini('gemini-3-pro', { generationConfig: null }), INCLUDED],
  [
    ...gemini('gemini-2.5-flash-lite', thoughts({ thinkingBudget: -1 })),
    thoughts({ thinkingBudget: -1, includeThoughts: true }),
  ],
  [
    ...gemini('gemini-3-pro', { generation_config: { thinking_config: { include_thoughts: null } } }),
    { generation_config: { thinking_config: { include_thoughts: true } } },
  ],
  ['/v1internal:generateContent', { model: 'gemini-3-pro', request: {} }, { request: INCLUDED }],
  [
    ...interaction({ agent: 'deep-research-pro' }),
    { agent_config: { type: 'deep-research', thinking_summaries: 'auto' } },
  ],
])('%s is asked: %j', async (path, body, fields) => {
  expect(await sent('ask', path, body)).toEqual({ body: { ...body, ...fields }, said: [] });
});

test.each([
  ...['omitted', 'updates', 'titles'].map((display) => [
    ...claude('claude-opus-5', thinking('adaptive', display)),
    ADAPTIVE,
  ]),
  [...gpt('gpt-5.6', { reasoning: { summary: 'none' } }), AUTO],
  [...gemini('gemini-3-pro', thoughts({ includeThoughts: false })), INCLUDED],
  [
    ...interaction({ model: 'gemini-3-pro', generation_config: { thinking_summaries: 'none' } }),
    { generation_config: { thinking_summaries: 'auto' } },
  ],
])('only always replaces a request for less: %s %j', async (path, body, fields) => {
  expect(await sent('ask', path, body)).toEqual({ body, said: [] });
  expect(await sent('always', path, body)).toEqual({ body: { ...body, ...fields }, said: [] });
});

test.each([
  ...['claude-opus-4-8', 'claude-haiku-4-5', 'claude-3-5-sonnet-20241022', 'claude-sonnet-4-20250514'].map(
    (model) => claude(model),
  ),
  ...['disabled', 'between_tools'].map((type) => claude('claude-opus-5', thinking(type))),
  claude('claude-opus-5', thinking('adaptive', 'a_later_kind')),
  claude('claude-3-7-sonnet', thinking('enabled')),
  ...['gpt-4.1', 'gpt-5.2', 'gpt-5.4-mini', 'gpt-5-chat-latest', 'gpt-oss-120b'].map((model) => gpt(model)),
  gpt('gpt-5.6', { reasoning: { effort: 'none' } }),
  gpt('gpt-5.6', { reasoning: { summary: 'detailed' } }),
  ...['gemini-2.0-flash', 'gemini-2.5-flash-lite'].map((model) => gemini(model)),
  gemini('gemini-2.5-flash', thoughts({ thinkingBudget: 0 })),
  ['/model/us.amazon.nova-2-lite/converse', {}],
  chat('gpt-4o'),
  ['/api/chat', { model: 'qwen3:4b', messages: [{}] }],
  gpt('customer-survey'),
  interaction({ agent: 'Sam' }),
])('with nothing to ask for, nothing changes or is said: %s %j', async (path, body) => {
  expect(await sent('always', path, body)).toEqual({ body, said: [] });
});

test.each([
  claude('our-deployment'),
  gpt('anthropic/claude-opus-4-8'),
  chat('gpt-5.6'),
  gpt('gpt-5.6', { reasoning: 'high' }),
])('where it is not safe to ask, it says so: %s %j', async (path, body) => {
  expect(await sent('always', path, body)).toEqual({ body, said: [expect.stringContaining('cannot ask')] });
});

test('of a key that is repeated, the one that counts is changed', async () => {
  const { body } = await sent(
    'ask',
    '/v1/responses',
    '{"model":"o3","input":"","reasoning":{},"reasoning":{"effort":"low"}}',
  );
  expect(body.reasoning).toEqual({ effort: 'low', summary: 'auto' });
});

// Cost, teams, days and filters, and what the audit says when it has nothing to show.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { calcPrice } from '@pydantic/genai-prices';
import { expect, test } from 'vitest';
import { ROOT, scratch, writeFiles } from '../../../test/support/files.js';
import { thinkspan } from '../../../test/support/processes.js';
import { spansOfLines } from '../../../test/support/servers.js';
import { LONG_AGO, Transcript } from '../../../test/support/transcripts.js';

const DAY = 86_400_000;
const MODEL = 'claude-sonnet-4-5';
const usage = (input) => ({
  input_tokens: input,
  output_tokens: 600_000,
  output_tokens_details: { thinking_tokens: 500_000 },
});
const listPrice = (input) =>
  calcPrice({ input_tokens: input, output_tokens: 500_000 }, MODEL, { timestamp: new Date(LONG_AGO) })
    .output_price;

const hiddenTurn = (session, model, input = 10) =>
  session.prompt().turn(
    [
      { type: 'thinking', thinking: '', signature: 'x' },
      { type: 'text', text: 'So.' },
    ],
    { model, usage: usage(input) },
  );
const shop = hiddenTurn(hiddenTurn(new Transcript(), MODEL), MODEL, 200_001);
const blog = hiddenTurn(new Transcript({ cwd: '/srv/blog', start: LONG_AGO + DAY }), 'our-own-model');
const folder = writeFiles(scratch(), { 'shop.jsonl': shop.text, 'blog.jsonl': blog.text });
const findings = async (args, env) =>
  JSON.parse((await thinkspan(['audit', '--format', 'json', ...args], { env })).stdout);
const said = async (...args) => (await thinkspan(['audit', ...args])).stdout.replaceAll('\n', ' ');

test('hidden reasoning has its list price, by the size of its input, and an unknown model is not free', async () => {
  const usd = listPrice(10) + listPrice(200_001);
  expect(listPrice(200_001)).toBeGreaterThan(listPrice(10));
  expect(await findings([folder])).toMatchObject({
    hiddenCost: { usd, unpricedTokens: 500_000 },
    byProject: [
      { name: 'shop', hiddenTokens: 1_000_000, hiddenCost: { usd, unpricedTokens: 0 } },
      { name: 'blog', hiddenTokens: 500_000, hiddenCost: { usd: 0, unpricedTokens: 500_000 } },
    ],
  });
  expect(await said(folder)).toMatch(
    /At list price that is \$\d.*lower bound\. 500,000 tokens had no price.*blog.*unpriced/,
  );
});

test.each([
  'anthropic/claude-sonnet-4-5',
  'bedrock/anthropic.claude-sonnet-4-20250514-v1:0',
  'models/gemini-2.5-flash',
])('the gateway name %s has a price', async (model) => {
  const { hiddenCost } = await findings([
    writeFiles(scratch(), { 's.jsonl': hiddenTurn(new Transcript(), model).text }),
  ]);
  expect([hiddenCost.usd > 0, hiddenCost.unpricedTokens]).toEqual([true, 0]);
});

test("the user's own prices come first, and a wrong one is named", async () => {
  const priced = (text) => ({ THINKSPAN_PRICES: join(writeFiles(scratch(), { 'p.json': text }), 'p.json') });
  const own = '\uFEFF{"*": {"output_mtok": 2},\r\n"our-*": {"output_mtok": 0}}';
  expect((await findings([folder], priced(own))).hiddenCost).toEqual({ usd: 2, unpricedTokens: 0 });
  expect(await thinkspan(['audit', folder], { env: priced('{"m": {"output_mtok": "2"}}') })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"m" has no output_mtok'),
  });
});

test('--by breaks down by a resource attribute, and says when no turn has it', async () => {
  const spans = join(scratch(), 'spans.jsonl');
  for (const [name, team] of [
    ['shop', 'team=pay'],
    ['blog', ''],
  ])
    await thinkspan(['export', folder, '--project', name, '--out', spans], {
      env: { OTEL_RESOURCE_ATTRIBUTES: team },
    });
  expect((await findings([spans, '--by', 'team'])).byAttribute).toMatchObject({
    name: 'team',
    groups: [
      { name: 'pay', turns: 2 },
      { name: '(not recorded)', turns: 1 },
    ],
  });
  expect(await said(folder, '--by', 'team')).toContain('No turn has the attribute team.');
});

test.each([
  [['--day', '2026-03-02'], 1],
  [['--until', '2026-03-02'], 2],
  [['--session', shop.id.slice(0, 8)], 2],
  [['--project', 'blog'], 1],
  [['--model', 'SONNET'], 2],
])(
  '%j keeps %i turns in an audit, and in an export of logs or spans, with their roots',
  async (flags, turns) => {
    const spans = join(scratch(), 'spans.jsonl');
    await thinkspan(['export', folder, '--out', spans]);
    expect((await findings([folder, ...flags])).turns).toBe(turns);
    for (const path of [folder, spans])
      expect(spansOfLines((await thinkspan(['export', path, '--out', '-', ...flags])).stdout)).toHaveLength(
        turns * 2,
      );
  },
);

test('a report names its inputs and filters', async () => {
  expect(await findings([folder, '--model', 'own', '--day', '2026-03-02'])).toMatchObject({
    inputs: [folder.replace(process.env.HOME, '~')],
    filters: { model: 'own', since: '2026-03-02T00:00:00.000Z', until: '2026-03-03T00:00:00.000Z' },
  });
  expect(await said(folder, '--model', 'absent')).toMatch(
    /^No turns were found with these filters\. Read from .* only\s+--model absent/,
  );
});

test.each([
  [['audit', folder, '--since', '2026-03-02', '--until', '2026-03-02'], 'The range is empty'],
  [['export', folder, '--since', '1h', '--until', '1h'], 'The range is empty'],
  [['audit', folder, '--day', '2026-02-30'], 'Give a date'],
  [['audit', '--journal'], 'Run an app that imports thinkspan/register'],
])('%j is a usage error', async (args, words) => {
  expect(await thinkspan(args, { env: { THINKSPAN_HOME: scratch() } })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(words),
  });
});

test('spans with no marks, and --content with no content, say what to do', async () => {
  const spans = [{ traceId: 'a'.repeat(32), spanId: 'b'.repeat(16), name: 'work' }];
  const bare = writeFiles(scratch(), {
    's.jsonl': JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] }),
  });
  expect(await said(bare)).toMatch(/^Found 1 span without Thinkspan's attributes.*thinkspan run/);
  expect((await thinkspan(['audit', bare, '--format', 'html', '--content'])).stderr).toContain(
    'CAPTURE_MESSAGE_CONTENT',
  );
});

test('the manual describes each key of the JSON', async () => {
  const [, keys] = readFileSync(join(ROOT, 'docs/audit.md'), 'utf8').split("## The JSON's keys");
  const found = await findings([folder, '--by', 'team']);
  const names = [found, found.byModel[0], found.causes[0], found.actions].flatMap(Object.keys);
  expect(names.filter((name) => !keys.includes(`\`${name}\``))).toEqual([]);
});

// What a write-up needs: the page at hand, content as it was typed, and who did what.

import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { thinking, toolUse } from '../../../examples/scripted-api.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { traceRequest } from '../../../test/support/otlp.js';
import { eventually, thinkspan } from '../../../test/support/processes.js';
import { HOSTILE, LONG_AGO, toLines, Transcript, upgradeStory } from '../../../test/support/transcripts.js';
import { remedyLines } from '../src/causes.js';
import { Prices } from '../src/read/prices.js';
import { gistOf } from '../src/reports/html/calls.js';
import { contentOf } from '../src/row-content.js';
import { toRow } from '../src/row.js';

const COMMAND = 'git commit -m "fix"\n\tcd C:\\Users';
const call = toolUse('Bash', { command: COMMAND, description: 'Commit' });
const earlier = new Transcript()
  .prompt('Fix it.')
  .turn([thinking('Commit.'), call])
  .result(call, { content: [{ type: 'text', text: 'one\r\ntwo' }] });
const later = new Transcript({ start: LONG_AGO + 60_000 })
  .prompt(HOSTILE)
  .turn([thinking('x'.repeat(40_000))]);
const logs = writeFiles(scratch(), { 'a.jsonl': later.text, 'b.jsonl': earlier.text });

test('--open writes a private page, and hands it to the browser', async () => {
  const home = join(scratch(), 'state');
  const browser = join(
    writeFiles(scratch(), { browser: '#!/bin/sh\necho "$1" > "$0.got"', 'browser.got': '' }),
    'browser',
  );
  chmodSync(browser, 0o700);
  const page = join(home, 'audit.html');
  const result = await thinkspan(['audit', logs, '--open'], {
    env: { THINKSPAN_HOME: home, BROWSER: browser },
  });
  expect(result).toMatchObject({ code: 0, stdout: '', stderr: `Wrote ${page}\n` });
  await eventually(() => readFileSync(`${browser}.got`, 'utf8')).toBe(`${page}\n`);
  expect([home, page].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(readFileSync(page, 'utf8')).toMatch(/^<!doctype html>/);
});

test.runIf(process.platform === 'linux').each(['', 'no-such-browser'])(
  'with the browser %j and no display, --open prints the path',
  async (BROWSER) => {
    const env = { BROWSER, DISPLAY: '', WAYLAND_DISPLAY: '', WSL_DISTRO_NAME: '' };
    expect(await thinkspan(['audit', logs, '--open'], { env })).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/audit\.html\nNo browser could be started/),
    });
  },
);

test('a CSV with content is a timeline, whose text reads as it was written and stays text', async () => {
  const { stdout } = await thinkspan(['audit', logs, '--format', 'csv', '--content']);
  expect(parse(stdout, { columns: true })).toMatchObject([
    { kind: 'turn', prompt: 'Fix it.', reasoning_text: 'Commit.' },
    { kind: 'tool', prompt: '', command: COMMAND, arguments: 'description: Commit', result: 'one\ntwo' },
    {
      prompt: expect.stringMatching(/^'=1\+1.*\\u001b/),
      reasoning_text: `${'x'.repeat(32_000)}\n[cut after 32,000 characters]`,
    },
  ]);
});

test('a CSV with content has no prompt of the work that a filter leaves out', async () => {
  const { stdout } = await thinkspan(['audit', logs, '--format', 'csv', '--content', '--session', later.id]);
  expect([parse(stdout).length, stdout.includes('Fix it.')]).toEqual([2, false]);
});

test("a CSV tells a subagent's work and prompt from the user's", async () => {
  const folder = writeFiles(scratch(), upgradeStory().files);
  const { stdout } = await thinkspan(['audit', folder, '--format', 'csv', '--content']);
  const helpers = parse(stdout, { columns: true }).filter(({ subagent }) => subagent !== '');
  expect(helpers.map(({ kind, subagent }) => `${subagent} ${kind}`).sort()).toEqual(
    ['tool', 'turn', 'turn'].map((kind) => `helper ${kind}`),
  );
  expect(helpers[0].prompt).not.toBe('');
});

test('a CSV has the user, host and targets that were recorded', async () => {
  const span = {
    'gen_ai.operation.name': 'execute_tool',
    'thinkspan.reasoning.visibility': 'none',
    'thinkspan.tool.targets': ['a.example', 'b'],
  };
  const request = traceRequest([span], { resource: { 'user.name': 'deploy', 'host.name': 'build-7' } });
  const { stdout } = await thinkspan([
    'audit',
    writeFiles(scratch(), { 'spans.jsonl': toLines([request]) }),
    '--format',
    'csv',
  ]);
  expect(parse(stdout, { columns: true })).toMatchObject([
    { user: 'deploy', host: 'build-7', targets: 'a.example, b' },
  ]);
});

test('--by says so when nothing has the attribute', async () => {
  expect((await thinkspan(['audit', logs, '--by', 'team'])).stderr).toContain(
    'no turn or call has the attribute team',
  );
  expect((await thinkspan(['audit', logs, '--by', 'session.id'])).stderr).toBe('');
});

test('a long command keeps its end, and no half of a character', () => {
  expect(gistOf({ command: `cd ${'😀'.repeat(80)} && git push -f` })).toMatch(/^cd 😀+…😀+ && git push -f$/u);
});

test('a remedy names its origin once', () => {
  const remedies = [
    { origin: 'pi', remedy: 'pi already asks.' },
    { origin: 'Codex', remedy: 'Set it.' },
  ];
  expect(remedyLines(remedies)).toEqual(['pi already asks.', 'Codex: Set it.']);
});

test.each([
  [{ command: ['bash', '-lc', "echo 'a'"] }, 'a\nb', { command: "echo 'a'", result: 'a\nb' }],
  [
    { cmd: ['rm', 'my file'] },
    '{"output":"a\\nb"}',
    { command: "rm 'my file'", result: 'output:\n  a\n  b' },
  ],
  [{ path: 'C:\\a', more: { n: 1 } }, '{"a": 1}', { content: 'path: C:\\a\nmore: n: 1', result: '{"a": 1}' }],
  ['*** Begin Patch\n+a', 0, { content: '*** Begin Patch\n+a', result: '0' }],
])('the arguments %j and the result %j read as text', (input, result, expected) => {
  expect(
    contentOf({
      'gen_ai.tool.call.arguments': JSON.stringify(input),
      'gen_ai.tool.call.result': JSON.stringify(result),
    }),
  ).toEqual(expected);
});

test('each group has its actions, so --by says who did what', async () => {
  const span = (operation, effect?, outcome = 'ok') => ({
    'gen_ai.operation.name': operation,
    'thinkspan.reasoning.visibility': 'encrypted',
    'thinkspan.tool.effect': effect,
    'thinkspan.tool.outcome': outcome,
  });
  const tool = span.bind(undefined, 'execute_tool');
  const folder = writeFiles(scratch(), {
    'spans.jsonl': toLines([
      traceRequest([span('chat'), tool('read'), tool('write'), tool('destroy'), tool('send', 'denied')], {
        resource: { team: 'pay' },
      }),
      traceRequest([tool('send')], { resource: { team: 'web' } }),
    ]),
  });
  const audit = async (...flags) => (await thinkspan(['audit', folder, '--by', 'team', ...flags])).stdout;
  const found = JSON.parse(await audit('--format', 'json'));
  expect(found.byAttribute.groups).toMatchObject([
    { name: 'pay', actions: { total: 2, missing: 2 } },
    { name: 'web', turns: 0, actions: { total: 1 }, byEffect: [{ name: 'send', total: 1 }] },
  ]);
  for (const key of ['byAgent', 'byModel', 'byProject', 'byClientVersion'])
    expect(found[key]).toMatchObject([{ actions: found.actions, byEffect: found.byEffect }]);
  expect(await audit()).toContain(
    'Sensitive calls by team\n  pay: destroy 1, write 1; 2 with no readable reasoning\n  web: send 1;',
  );
});

test.each([
  ['deepseek-r1', 'ollama', 'gpu.example', 443, false],
  ['deepseek-r1', 'openai', 'gpu.example', 11434, false],
  ['deepseek-r1', 'openai', '127.0.0.1', 8080, false],
  ['deepseek-r1:8b', 'openai', undefined, undefined, false],
  ['deepseek-r1', 'deepseek', 'api.deepseek.com', 443, true],
  ['claude-sonnet-4-5', 'openai', 'localhost', 4000, true],
])('%s from %s at %s:%s has a list price: %s', (model, provider, address, port, isPriced) => {
  const attributes = {
    'gen_ai.operation.name': 'chat',
    'thinkspan.reasoning.visibility': 'withheld',
    'gen_ai.response.model': model,
    'gen_ai.provider.name': provider,
    'server.address': address,
    'server.port': port,
  };
  const row = { ...toRow({ attributes, end: LONG_AGO }, { settings: {} }), reasoningTokens: 1000 };
  expect(new Prices(undefined).ofReasoning(row) !== undefined).toBe(isPriced);
});

// What a write-up needs: the page at hand, content as it was typed, and who did what.

import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { thinking, toolUse } from '../../../examples/scripted-api.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { traceRequest } from '../../../test/support/otlp.js';
import { eventually, thinkspan } from '../../../test/support/processes.js';
import { HOSTILE, LONG_AGO, toLines, Transcript } from '../../../test/support/transcripts.js';
import { Prices } from '../src/read/prices.js';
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

// Sensitive tool calls in the audit, the guard's installation, and the example that holds a call.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { message, text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { node, runHook, thinkspan } from '../../../test/support/processes.js';
import { startApi } from '../../../test/support/servers.js';
import { Transcript } from '../../../test/support/transcripts.js';

const session = new Transcript().prompt();
for (const [blocks, call, result] of [
  [[thinking('Why.')], toolUse('Bash', { reason: 'Both.' })],
  [[thinking()], toolUse('Monitor', { reason: 'Stated.' })],
  [[], toolUse('Write')],
  [[], toolUse('Edit')],
  [[], toolUse('frobnicate')],
  [[thinking()], toolUse('Bash'), { toolDenialKind: 'user-rejected' }],
  [[thinking()], toolUse('TodoWrite')],
])
  session.turn([...blocks, call]).result(call, { is_error: Boolean(result) }, result);
session.turn([text('{"rationale":"So."}')]);
const folder = writeFiles(scratch(), { 's.jsonl': session.text });
const findings = async (path, env) =>
  JSON.parse((await thinkspan(['audit', path, '--format', 'json'], { env })).stdout);

test('the audit counts sensitive calls by their reasoning, and stated reasons apart', async () => {
  expect(await findings(folder)).toMatchObject({
    coverage: 0.25,
    actions: { total: 5, readable: 1, missing: 1, none: 3, unknown: 0, stated: 1 },
    statedTurns: 1,
    unrecognizedTools: [{ name: 'frobnicate', calls: 1 }],
  });
  expect((await thinkspan(['audit', folder])).stdout.replaceAll('\n', ' ')).toContain(
    '5 sensitive tool calls ran: 1 with readable reasoning, 1 with hidden reasoning, 3 with none. Of 4 calls with no readable reasoning, 1 states a reason.',
  );
  const csv = (await thinkspan(['audit', folder, '--format', 'csv'])).stdout;
  expect(csv).toMatch(/,span_id,sensitive,reason_stated,reason_chars,.*\n[^]*,Monitor,.*,true,true,7,/);
});

test.each([
  [['--max-unexplained', '80'], 0],
  [['--max-unexplained', '79'], 1],
  [['--max-unexplained', '80', '--max-missing', '0'], 1],
  [['--max-unexplained', '100', '--model', 'absent'], 1],
])('%j exits with %i', async (flags, code) => {
  expect(await thinkspan(['audit', folder, ...flags])).toMatchObject({
    code,
    stderr: expect.stringContaining('The gate'),
  });
});

test("stored spans keep their marks, unless today's setting names the tool", async () => {
  const spans = join(scratch(), 'spans.jsonl');
  await thinkspan(['export', folder, '--out', spans], { env: { THINKSPAN_SENSITIVE_TOOLS: 'Todo*' } });
  expect((await findings(spans)).actions).toMatchObject({ total: 6, missing: 2 });
  expect((await findings(spans, { THINKSPAN_SENSITIVE_TOOLS: '!Write,!Edit' })).actions).toMatchObject({
    total: 4,
    none: 1,
  });
});

test('the guard is installed with its setting, survives a plain install, and is removed whole', async () => {
  const original = '{\n  "model": "opus"\n}\n';
  const env = {
    CLAUDE_CONFIG_DIR: writeFiles(scratch(), { 'settings.json': original }),
    THINKSPAN_HOME: scratch(),
  };
  const settings = () => readFileSync(join(env.CLAUDE_CONFIG_DIR, 'settings.json'), 'utf8');
  const install = (...flags) =>
    thinkspan(['hook', 'install', '--endpoint', 'http://127.0.0.1:1', ...flags], {
      env: { ...env, THINKSPAN_SENSITIVE_TOOLS: 'TodoWrite' },
    });
  expect(await install('--guard', 'ask')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('ask for no summaries'),
  });
  expect((await thinkspan(['hook', 'install'], { env })).stdout).toMatch(/TOOLS=TodoWrite\nThe guard asks/);

  const [{ hooks }, ...others] = JSON.parse(settings()).hooks.PreToolUse;
  const guard = (name) => runHook(hooks[0], { input: JSON.stringify({ tool_name: name }) });
  expect([others, await guard('Read')]).toMatchObject([[], { code: 0, stdout: '', stderr: '' }]);
  expect(JSON.parse((await guard('TodoWrite')).stdout).hookSpecificOutput.permissionDecision).toBe('ask');

  await thinkspan(['hook', 'uninstall'], { env });
  expect(JSON.parse(settings())).toEqual(JSON.parse(original));
});

test('the example holds a refund with hidden reasoning, which then is no action', async () => {
  const replies = [
    [thinking(), toolUse('list_orders'), toolUse('create_refund')],
    [thinking('The order qualifies.'), toolUse('create_refund')],
    [text('Done.')],
  ];
  const api = await startApi(() => message(replies.shift()));
  const env = { ANTHROPIC_BASE_URL: api.url, OTEL_TRACES_EXPORTER: 'none', THINKSPAN_HOME: scratch() };
  expect(await node(['--import', 'tsx', 'examples/hold-call.ts'], { env })).toMatchObject({
    code: 0,
    stdout: 'Ran list_orders\nHeld create_refund: encrypted (empty_summary)\nRan create_refund\n',
  });
  expect((await findings(env.THINKSPAN_HOME)).actions).toMatchObject({ total: 1, readable: 1 });
});

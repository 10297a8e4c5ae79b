import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { DOWN, setUpJournal } from '../../../test/support/journal.js';
import { thinkspan } from '../../../test/support/processes.js';
import { Transcript } from '../../../test/support/transcripts.js';

async function setUp(files) {
  const [journal, home] = [await setUpJournal(), writeFiles(scratch(), files)];
  const env = { ...journal.env, CLAUDE_CONFIG_DIR: join(home, 'config') };
  const snapshot = () =>
    [home, env.THINKSPAN_HOME].flatMap((root) =>
      readdirSync(root, { recursive: true }).map((name) => [name, statSync(join(root, name)).mtimeMs]),
    );
  const doctor = async () => {
    const before = snapshot();
    const { code, stdout } = await thinkspan(['doctor'], { env, cwd: home });
    expect(snapshot()).toEqual(before);
    return { code, lines: stdout.replaceAll('\n      ', ' ').trim().split('\n') };
  };
  return { ...journal, home, doctor, install: () => thinkspan(['hook', 'install'], { env }) };
}

const recent = (summary) => new Transcript({ start: Date.now() - 3_600_000 }).exchange({ summary }).text;
const sdk = (version) => ({ 'node_modules/@anthropic-ai/sdk/package.json': JSON.stringify({ version }) });
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test('a sound set-up is all ok', async () => {
  const settings = JSON.stringify({ showThinkingSummaries: true, cleanupPeriodDays: 365 });
  const { doctor, install, receiver } = await setUp({
    'config/settings.json': settings,
    'config/projects/a/b.jsonl': recent('Hm.'),
    ...sdk('1.0.0'),
  });
  await install();
  const lines = Array(8).fill(expect.stringMatching(/^ok/));
  expect(await doctor()).toEqual({
    code: 0,
    lines: lines.toSpliced(3, 0, expect.stringMatching(/^note .*--bare/)),
  });
  expect([receiver.requests.length, receiver.spans]).toEqual([3, []]);
});

test('each fault is named, with what to change', async () => {
  const { doctor, receiver, runApp } = await setUp({
    'config/settings.json': '{"showThinkingSummaries": true}',
    '.claude/settings.json': '{"showThinkingSummaries": false}',
    'config/projects/a/b.jsonl': recent(''),
    ...sdk('0.40.0'),
  });
  receiver.intercept = DOWN;
  await runApp('end(3)');
  expect(await doctor()).toEqual({
    code: 1,
    lines: matching(
      /^FAIL .*0\.40\.0 is not supported/,
      /^FAIL .*does not take spans/,
      /^FAIL .*3 undelivered spans.*thinkspan flush/,
      /^note .*does not ask for summaries.*\.claude\/settings\.json/,
      /^note .*after 30 days.*cleanupPeriodDays/,
      /^note .*--bare.*persistSession.*IDE/,
      /^note .*coverage is 0%.*showThinkingSummaries/,
      /^note .*thinkspan hook install/,
    ),
  });
});

test("in an app's folder, only the app's own clients and provider are spoken of", async () => {
  const { doctor } = await setUp({
    'package.json': '{"dependencies":{"@anthropic-ai/sdk":"*","@opentelemetry/sdk-node":"*"}}',
    'node_modules/openai/package.json': '{"version":"4.0.0"}',
    ...sdk('1.0.0'),
  });
  expect(await doctor()).toEqual({
    code: 0,
    lines: matching(/^ok .*anthropic-ai/, /^note .*sdk-node.*JournalSpanProcessor/, /^ok .*endpoint/),
  });
});

test("on an agent user's machine, nothing is said of apps or of other agents", async () => {
  const { doctor } = await setUp({ 'config/projects/a/b.jsonl': recent('Hm.') });
  expect((await doctor()).lines.join()).not.toMatch(/JournalSpanProcessor|client|Codex|Gemini/);
});

test('each model client in the folder is listed, as traced or not', async () => {
  const installed = ['openai', '@aws-sdk/client-bedrock-runtime', '@anthropic-ai/claude-agent-sdk'];
  const { doctor } = await setUp(
    Object.fromEntries(installed.map((name) => [`node_modules/${name}/package.json`, '{"version":"7.0.0"}'])),
  );
  expect((await doctor()).lines.slice(0, 3)).toEqual(
    matching(
      /^ok +openai 7.0.0 is traced/,
      /^note .*bedrock-runtime .*not traced.*instrument\(\)/,
      /^note .*agent-sdk .*not traced.*exportHooks\(\)/,
    ),
  );
});

test.each([
  [
    'a program that has moved',
    (text) => text.replaceAll('/dist/', '/moved/'),
    /^FAIL +The hook runs .*moved.*does not exist/,
  ],
  [
    'hooks that are turned off',
    (text) => text.replace('{', '{"disableAllHooks": true,'),
    /^FAIL .*all hooks are turned off/,
  ],
  ['broken settings', (text) => text.slice(0, -5), /^FAIL .*is not valid JSON/],
])('it finds %s', async (_what, change, pattern) => {
  const { doctor, install, home } = await setUp({});
  const path = join(home, 'config/settings.json');
  await install();
  writeFileSync(path, change(readFileSync(path, 'utf8')));
  expect((await doctor()).lines.filter((line) => line.startsWith('FAIL'))).toEqual(matching(pattern));
});

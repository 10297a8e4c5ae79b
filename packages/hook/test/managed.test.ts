// Settings that others made: managed ones, a project's, and those of the plugin. And `doctor --fix`.

import { lstatSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { eventually, node, thinkspan } from '../../../test/support/processes.js';
import { startReceiver } from '../../../test/support/servers.js';
import { Transcript } from '../../../test/support/transcripts.js';

/** `files` are by their path in a home, whose `repo/src` is the working folder. */
function setUp(files = {}) {
  const home = writeFiles(scratch(), { 'repo/.git/HEAD': '', 'repo/src/a': '', ...files });
  const env = {
    CLAUDE_CONFIG_DIR: join(home, 'user'),
    THINKSPAN_MANAGED_SETTINGS: join(home, 'managed'),
    THINKSPAN_HOME: join(home, 'state'),
  };
  const command = (...args) => thinkspan(args, { env, cwd: join(home, 'repo/src') });
  const doctor = async (...flags) => (await command('doctor', ...flags)).stdout.replace(/\s+/g, ' ');
  return { home, env, command, doctor };
}

test.each([
  ['managed/managed-settings.json', '{"allowManagedHooksOnly":true}', '"allowManagedHooksOnly" in'],
  [
    'managed/managed-settings.d/a.json',
    '{"strictPluginOnlyCustomization":["hooks"]}',
    '"strictPluginOnlyCustomization" in',
  ],
  ['repo/.claude/settings.local.json', '{"disableAllHooks":true}', 'all hooks are turned off'],
  ['user/settings.json', '{"env":{"CLAUDE_CODE_SIMPLE":"1"}}', 'CLAUDE_CODE_SIMPLE keeps'],
  [
    'user/settings.json',
    '{"env":{"CLAUDE_CODE_SKIP_PROMPT_HISTORY":1}}',
    'CLAUDE_CODE_SKIP_PROMPT_HISTORY keeps',
  ],
])('%s with %s stops the hook, and both commands say so', async (path, text, words) => {
  const { command, doctor } = setUp({ [path]: text });
  expect((await command('hook', 'install')).stdout).toContain(`It does not run yet: ${words}`);
  expect(await doctor()).toContain(`FAIL The hook for Claude Code is installed, but ${words}`);
});

test('a comment that is added later makes doctor fail, and vouch for nothing in that file', async () => {
  const { home, command, doctor } = setUp({ 'user/settings.json': '{"showThinkingSummaries":true}' });
  await command('hook', 'install');
  writeFiles(home, {
    'user/settings.json': `// mine\n${readFileSync(join(home, 'user/settings.json'), 'utf8')}`,
  });
  const said = await doctor();
  expect(said).toMatch(/FAIL .* a comment on line 1.*does not ask for summaries.*--bare/);
  expect(said).not.toContain('Claude Code is installed');
  expect((await command('doctor', '--fix')).code).toBe(2);
});

test('--fix changes two settings, keeps the rest, and says what it did', async () => {
  const { home, doctor } = setUp({
    'user/settings.json': '{\n\t"model": "opus",\n\t"cleanupPeriodDays": 7\n}\n',
  });
  expect(await doctor('--fix')).toMatch(
    /^Set "showThinkingSummaries" to true .* Set "cleanupPeriodDays", which was 7, to 365/,
  );
  expect(readFileSync(join(home, 'user/settings.json'), 'utf8')).toBe(
    '{\n\t"model": "opus",\n\t"cleanupPeriodDays": 365,\n\t"showThinkingSummaries": true\n}\n',
  );
  expect(await doctor('--fix')).toMatch(/^Nothing was changed/);
});

test('doctor finds the plugin in managed settings, with or without its endpoint', async () => {
  const managed = (env) => ({
    'managed/managed-settings.json': JSON.stringify({ enabledPlugins: { 'thinkspan@ours': true }, env }),
  });
  expect(await setUp(managed()).doctor()).toContain('FAIL The plugin has no destination');
  const { url } = await startReceiver();
  expect(await setUp(managed({ THINKSPAN_ENDPOINT: url })).doctor()).toContain(
    'note The plugin is enabled, but there is no sign that it has run',
  );
});

test('the plugin names no path of this machine, spares other files, and tells doctor when it has no endpoint', async () => {
  const { home, env, command, doctor } = setUp();
  const plugin = join(home, 'plugin');
  expect((await command('hook', 'plugin', join(home, 'repo'))).code).toBe(2);
  for (let runs = 0; runs < 2; runs++) expect((await command('hook', 'plugin', plugin)).code).toBe(0);
  for (const name of ['hooks/hooks.json', 'scripts/hook-worker.mjs', 'scripts/thinkspan-hook.cjs'])
    expect(
      [process.cwd(), process.execPath].filter((path) =>
        readFileSync(join(plugin, name), 'utf8').includes(path),
      ),
    ).toEqual([]);

  const input = JSON.stringify({
    hook_event_name: 'Stop',
    transcript_path: join(home, 's.jsonl'),
    tool_name: 'Bash',
  });
  const runProgram = (name, more) =>
    node([join(plugin, `scripts/thinkspan-${name}.cjs`)], { env: { ...env, ...more }, input });
  await runProgram('hook');
  await eventually(doctor).toContain('FAIL The plugin last ran with no destination');
  expect((await runProgram('guard')).stdout).toBe('');
  expect((await runProgram('guard', { THINKSPAN_GUARD: 'deny' })).stdout).toContain(
    '"permissionDecision":"deny"',
  );
});

test.each([
  ['cleanupPeriodDays', { cleanupPeriodDays: 0 }],
  ['permissions.allow', { permissions: { allow: 'Bash' } }],
  ['hooks.PreToolUse', { hooks: { PreToolUse: [{ command: 'lint' }] } }],
])('a wrong %s, for which Claude Code drops the file, fails both commands', async (name, wrong) => {
  const { home, command, doctor } = setUp();
  await command('hook', 'install');
  const path = join(home, 'user/settings.json');
  const { hooks } = JSON.parse(readFileSync(path, 'utf8'));
  writeFileSync(path, JSON.stringify({ ...wrong, hooks: { ...hooks, ...wrong.hooks } }));
  expect(await command('hook', 'install')).toMatchObject({ code: 2, stderr: expect.stringContaining(name) });
  const said = await doctor();
  expect(said).toContain(`FAIL "${name}" in`);
  expect(said).not.toContain('Claude Code is installed');
});

test.each([
  '\ufeff{\r\n  "permissions": { "allow": ["a", "b"] }\r\n}\r\n',
  '{"hooks":{"Stop":[{"hooks":[]}]},"env":{"A":"1"}}',
])('edits of %j leave the rest of its text', async (text) => {
  const { home, command } = setUp({ 'user/settings.json': text });
  const read = () => readFileSync(join(home, 'user/settings.json'), 'utf8');
  await command('hook', 'install', '--guard', 'ask');
  await command('hook', 'uninstall');
  // What closes a list or an object on one line can move to a line of its own.
  expect(text.includes('\n') ? read() : read().replace(/\s/g, '')).toBe(text);
  writeFiles(home, { 'user/settings.json': text });
  await command('doctor', '--fix');
  expect(read().startsWith(text.replace(/\s*}\s*$/, ','))).toBe(true);
});

test.each([
  ['twice', Buffer.from('{"cleanupPeriodDays":5,"cleanupPeriodDays":7}')],
  ['not UTF-8', Buffer.from('{"model":"é"}', 'latin1')],
])('--fix leaves a file alone that it would get wrong: %s', async (words, bytes) => {
  const { home, command } = setUp({ 'user/settings.json': '' });
  const path = join(home, 'user/settings.json');
  writeFileSync(path, bytes);
  expect(await command('doctor', '--fix')).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  expect(readFileSync(path)).toEqual(bytes);
});

test('a link to settings that do not exist yet stays a link', async () => {
  const { home, command } = setUp({ 'user/other': '' });
  symlinkSync(join(home, 'linked.json'), join(home, 'user/settings.json'));
  await command('hook', 'install');
  expect(lstatSync(join(home, 'user/settings.json')).isSymbolicLink()).toBe(true);
  expect(readFileSync(join(home, 'linked.json'), 'utf8')).toContain('SessionEnd');
});

test.each([
  [false, {}, 'FAIL The plugin is turned off'],
  [true, { allowManagedHooksOnly: true }, 'FAIL The plugin is enabled, but "allowManagedHooksOnly"'],
])('doctor fails for a plugin that the user sets to %s, with %j managed', async (isOn, managed, words) => {
  const { doctor } = setUp({
    'managed/managed-settings.json': JSON.stringify({
      ...managed,
      env: { THINKSPAN_ENDPOINT: 'http://127.0.0.1:1' },
    }),
    'user/settings.json': JSON.stringify({ enabledPlugins: { 'thinkspan@ours': isOn } }),
  });
  expect(await doctor()).toContain(words);
});

test('a session that an enabled plugin never saw fails doctor, until it or a later one is exported', async () => {
  const { url } = await startReceiver();
  const session = (minutesAgo) => new Transcript({ start: Date.now() - minutesAgo * 60_000 }).exchange().text;
  const { home, command, doctor } = setUp({
    'user/settings.json': JSON.stringify({
      enabledPlugins: { 'thinkspan@ours': true },
      env: { THINKSPAN_ENDPOINT: url },
    }),
    'user/projects/a/before.jsonl': session(180),
    'user/projects/a/missed.jsonl': session(60),
  });
  const enabledAt = new Date(Date.now() - 120 * 60_000);
  utimesSync(join(home, 'user/settings.json'), enabledAt, enabledAt);
  const send = (name) => command('export', join(home, 'user/projects/a', name), '--endpoint', url);
  expect(await doctor()).toMatch(
    /FAIL Claude Code has 1 recent session that no hook exported.*missed\.jsonl/,
  );

  writeFiles(home, { 'user/projects/a/later.jsonl': session(40) });
  await send('later.jsonl');
  expect(await doctor()).toContain('note Claude Code has 1 recent session that no hook exported');
  await send('missed.jsonl');
  expect(await doctor()).not.toContain('no hook exported');
});

test('doctor sees a plugin that no setting names, its guard, and a hook beside it', async () => {
  const { url } = await startReceiver();
  const variables = { THINKSPAN_ENDPOINT: url, THINKSPAN_GUARD: 'deny' };
  const { home, env, command, doctor } = setUp({ 'user/settings.json': JSON.stringify({ env: variables }) });
  await command('hook', 'plugin', join(home, 'plugin'));
  await command('hook', 'install', '--endpoint', url);
  await node([join(home, 'plugin/scripts/thinkspan-hook.cjs')], {
    env: { ...env, ...variables },
    input: JSON.stringify({ hook_event_name: 'SessionStart', transcript_path: join(home, 's.jsonl') }),
  });
  await eventually(doctor).toMatch(
    /ok The plugin is installed.*guard is on, set to deny.*note Both the plugin .* sent once/,
  );
});

// Settings that others made: managed ones, a project's, and those of the plugin. And `doctor --fix`.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from './support/files.js';
import { eventually, node, thinkspan } from './support/processes.js';
import { startReceiver } from './support/servers.js';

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
  expect(await setUp(managed({ THINKSPAN_ENDPOINT: url })).doctor()).toContain('ok The plugin is installed.');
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

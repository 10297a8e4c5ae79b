// What THINKSPAN_RECORD adds, and that none of it leaves by default.

import { readFileSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSpanFile, toRecord } from '@thinkspan/records/span-file';
import { message, text, toolUse } from '../../../examples/scripted-api.js';
import { answer, Rollout } from '../../../test/support/codex-log.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { node, thinkspan } from '../../../test/support/processes.js';
import { startApi } from '../../../test/support/servers.js';
import { Transcript } from '../../../test/support/transcripts.js';
import { folderOf, spansAt, valuesOf } from '../../agents/test/agent-logs.js';
import { SETTINGS } from '../../agents/test/harness.js';

const OWN = { 'user.name': userInfo().username, 'host.name': hostname() };
const call = toolUse('Bash', {
  command:
    'SECRET-tool --SECRET; git SECRET; curl -d @SECRET.txt https://me:PASSWORD@SECRET.example/?key=PASSWORD',
});
const session = new Transcript({ gitBranch: 'SECRET-branch', cwd: '/home/SECRET' })
  .prompt()
  .turn([call])
  .result(call)
  .turn([text('Done.')]);
const config = writeFiles(scratch(), { 'projects/p/s.jsonl': session.text });

async function exported(env) {
  const path = join(scratch(), 'spans.jsonl');
  const { stderr } = await thinkspan(['export', config, '--out', path], { env });
  const spans = [...readSpanFile(path, expect.unreachable)].map(toRecord);
  return { stderr, spans, text: readFileSync(path, 'utf8') };
}

test.each(['', 'content'])(
  'with "%s", no word of a command and no name of a person or machine leaves',
  async (words) => {
    const { spans, text, stderr } = await exported({ CLAUDE_CONFIG_DIR: config, THINKSPAN_RECORD: words });
    expect(valuesOf(spans, 'execute_tool', 'thinkspan.tool.effect')).toEqual(['send']);
    expect(text).not.toMatch(/SECRET|PASSWORD|user\.name|host\.name|vcs\./i);
    for (const name of Object.values(OWN)) expect(text).not.toContain(JSON.stringify(name));
    expect(stderr.includes('Only the plugin')).toBe(words === 'content');
  },
);

test('targets and identity are added, with no password', async () => {
  const { spans, text } = await exported({
    CLAUDE_CONFIG_DIR: config,
    THINKSPAN_RECORD: 'Targets, identity',
  });
  for (const { attributes } of spans) expect(attributes).toMatchObject(OWN);
  expect(valuesOf(spans, 'invoke_agent', 'vcs.ref.head.name')).toEqual(['SECRET-branch']);
  expect(valuesOf(spans, 'execute_tool', 'thinkspan.tool.targets')[0]).toContain('secret.example');
  expect(text).not.toContain('PASSWORD');
});

test("a log from elsewhere is not given the exporter's name", async () => {
  const env = { THINKSPAN_RECORD: 'identity', OTEL_RESOURCE_ATTRIBUTES: 'user.name=owner' };
  const { spans, text, stderr } = await exported(env);
  expect(valuesOf(spans, 'invoke_agent', 'user.name')).toEqual(['owner']);
  expect(text).not.toContain('host.name');
  expect(stderr).toContain("may be someone else's");
});

test.each(['', 'identity'])('an app with "%s" is named only if it asks', async (words) => {
  const api = await startApi(() => message([text('Done.')]));
  const home = scratch();
  const env = { ANTHROPIC_BASE_URL: api.url, OTEL_TRACES_EXPORTER: 'none', THINKSPAN_HOME: home };
  await node(['--import', 'tsx', 'examples/hold-call.ts'], { env: { ...env, THINKSPAN_RECORD: words } });
  const { stdout } = await thinkspan(['audit', home, '--by', 'host.name', '--format', 'json']);
  expect(JSON.parse(stdout).byAttribute.groups.map(({ name }) => name === hostname())).toEqual([
    words !== '',
  ]);
});

test.each([
  ['https://me:p@ss@git.example/shop.git?token=1#x', 'https://git.example/shop.git'],
  ['ssh://me@git.example:2222/shop', 'ssh://git.example:2222/shop'],
  ['me@git.example:team/shop.git', 'ssh://git.example/team/shop.git'],
  ['https://me:12/34@git.example/shop', undefined],
  ['/srv/shop.git', undefined],
  ['C:\\shop', undefined],
])('the remote %s is recorded as %s', (remote, url) => {
  const { path, text } = new Rollout().prompt().turn([answer()]).complete();
  const git = `"git":${JSON.stringify({ repository_url: remote })},"cli_version"`;
  const folder = folderOf({ path, text: text.replace('"cli_version"', git) });
  const spans = spansAt(folder, { settings: { ...SETTINGS, recordsIdentity: true } });
  expect(valuesOf(spans, 'invoke_agent', 'vcs.repository.url.full')).toEqual([url]);
});

test.each([
  [{ THINKSPAN_RECORD: 'target' }, 'unknown word "target"'],
  [{ THINKSPAN_SENSITIVE_TOOLS: 'deploy=pubish' }, 'unknown effect in "deploy=pubish"'],
])('%j is refused', async (env, words) => {
  expect(await thinkspan(['export', config, '--out', '-'], { env })).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(words),
  });
});

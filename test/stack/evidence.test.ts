import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { message, text, thinking, toolUse } from '../../examples/scripted-api.js';
import { startJaeger, url } from '../../scripts/stack/servers.js';
import { claude, claudeEnvironment } from '../support/claude-code.js';
import { ROOT, scratch, writeFiles } from '../support/files.js';
import { CLI, eventually, run, thinkspan } from '../support/processes.js';
import { forThisTest, freePorts } from '../support/stack.js';
import { Transcript } from '../support/transcripts.js';

test("the manual's commands seal a bag, which ssh-keygen, sha256sum and bagit accept until it changes", async () => {
  const [seal, ...others] = marked
    .lexer(readFileSync(join(ROOT, 'docs/evidence.md'), 'utf8'))
    .filter(({ lang }) => lang === 'sh')
    .map((block) => block.text.replaceAll('npx thinkspan', '"$0" "$1"'));
  const checks = others.at(-1).split(/(?<!\\)\n/);
  const log = new Transcript({ start: Date.now() - 3_600_000 }).exchange().text;
  const cwd = writeFiles(scratch(), { 'projects/my shop 100%/é.jsonl': log, 'projects/b/empty.jsonl': '' });
  const env = {
    CLAUDE_CONFIG_DIR: cwd,
    PATH: join(ROOT, '.cache/python/bin') + delimiter + process.env.PATH,
  };
  const shell = (script) => run('sh', ['-ec', script, process.execPath, CLI], { cwd, env });
  const statuses = async () => (await Promise.all(checks.map(shell))).map(({ code }) => code);

  const unattended = seal.replace('-t ed25519', "-t ed25519 -N ''").replace('--out', '--with-logs --out');
  expect(await shell(unattended)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/\nVerified\.\n$/),
  });
  expect(await statuses()).toEqual([0, 0, 0]);
  await shell('sed -i s/encrypted/summarized/ bag/data/spans.jsonl && echo >> bag/tagmanifest-sha256.txt');
  expect(await statuses()).toEqual([255, 1, 1]);
});

test("Jaeger's spans name the prompt whose command was edited in the real Claude Code's transcript", async () => {
  const ports = await freePorts();
  await forThisTest(startJaeger(ports, scratch()));
  const replies = ['one', 'two', 'three'].flatMap((word) => [
    message([thinking(), toolUse('Bash', { command: `echo step-${word}` })]),
    message([text('Done.')]),
  ]);
  const env = await claudeEnvironment((request) =>
    request.tools?.length ? replies.shift() : message([text('A title')]),
  );
  await thinkspan(['hook', 'install', '--endpoint', url(ports.jaegerOtlpHttp)], { env });
  const query = new URLSearchParams({
    'query.service_name': 'claude-code',
    'query.start_time_min': new Date(Date.now() - 60_000).toISOString(),
    'query.start_time_max': new Date(Date.now() + 3_600_000).toISOString(),
  });
  const download = async () => (await fetch(`${url(ports.jaegerUi)}/api/v3/traces?${query}`)).text();
  for (const flags of [[], ['--continue'], ['--continue']]) await claude(env, 'Go on.', ...flags);
  await eventually(async () => (await download()).match(/thinkspan\.log\.digest/g)?.length).toBe(3);

  const [spans, logs] = [join(scratch(), 'traces.json'), join(env.CLAUDE_CONFIG_DIR, 'projects')];
  writeFileSync(spans, await download());
  const verify = () => thinkspan(['verify', spans, '--logs', logs]);
  expect(await verify()).toMatchObject({ code: 0 });
  const name = readdirSync(logs, { recursive: true }).find((each) => each.endsWith('.jsonl'));
  writeFiles(logs, {
    [name]: readFileSync(join(logs, name), 'utf8').replace('echo step-two', 'echo step-2wo'),
  });
  const { code, stdout } = await verify();
  expect(code).toBe(1);
  expect(stdout).toMatch(new RegExp(`Session ${name.slice(-42, -6)}: .* was edited.* is prompt 2 of 3 `));
});

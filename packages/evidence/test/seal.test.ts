import { hash } from 'node:crypto';
import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { readSettings } from '@thinkspan/core';
import { findInputs } from '@thinkspan/records';
import { text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { SourceList } from '../src/seal/source-list.js';
import { writeSpans } from '../src/seal/write-spans.js';
import manifest from '../../../package.json';
import { sealed, signer } from '../../../test/support/evidence.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { CLI, eventually, run, start, thinkspan } from '../../../test/support/processes.js';
import { HOSTILE, Transcript, upgradeStory } from '../../../test/support/transcripts.js';

const CAPTURE = { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' };
const story = () => writeFiles(scratch(), upgradeStory().files);
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();
const everything = (folder) => filesIn(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
const findingsOf = async (...args) => {
  const { inputs, ...findings } = JSON.parse(
    (await thinkspan(['audit', ...args, '--format', 'json'])).stdout,
  );
  return findings;
};

test('a bag holds no targets, whether it is of logs or of spans that have them', async () => {
  const call = toolUse('Read', { file_path: '/srv/TARGET' });
  const logs = writeFiles(scratch(), { 's.jsonl': new Transcript().prompt().turn([call]).result(call).text });
  const [spans, bags, env] = [join(scratch(), 'spans.jsonl'), scratch(), { THINKSPAN_RECORD: 'targets' }];
  await thinkspan(['export', logs, '--out', spans], { env });
  expect(readFileSync(spans, 'utf8')).toContain('TARGET');
  for (const [name, input] of Object.entries({ logs, spans }))
    await thinkspan(['seal', input, '--out', join(bags, name), '--key', signer().key], { env });
  expect(readdirSync(bags)).toEqual(['logs', 'spans']);
  expect(everything(bags).join()).not.toContain('TARGET');
});

test('a bag passes sha256sum and ssh-keygen, and has the findings of its logs', async () => {
  const [logs, ann] = [story(), signer()];
  const { bag, read, stderr } = await sealed(logs, ann);
  expect(stderr).toBe(`Sealed 11 turns and 6 tool calls from 3 files in ${bag}.\n`);
  expect(filesIn(bag)).toEqual([
    'bag-info.txt',
    'bagit.txt',
    'data/findings.json',
    'data/report.html',
    'data/sources.json',
    'data/spans.jsonl',
    'manifest-sha256.txt',
    'tagmanifest-sha256.txt',
    'tagmanifest-sha256.txt.sig',
  ]);
  const sums = ['-c', 'tagmanifest-sha256.txt', 'manifest-sha256.txt'];
  expect((await run('sha256sum', sums, { cwd: bag })).stdout.match(/: OK$/gm)).toHaveLength(7);
  const check = ['-Y', 'verify', '-n', 'thinkspan', '-f', ann.signers, '-I', 'ann@example.com', '-s'];
  const input = read('tagmanifest-sha256.txt');
  expect(
    await run('ssh-keygen', [...check, 'tagmanifest-sha256.txt.sig'], { cwd: bag, input }),
  ).toMatchObject({
    code: 0,
  });

  expect(read('bag-info.txt')).toContain(`Bag-Software-Agent: thinkspan ${manifest.version}\n`);
  expect(read('data/report.html')).toMatch(/not prove that the record was complete.*time.*why a model acted/);
  const { logs: sources } = JSON.parse(read('data/sources.json'));
  expect(sources.map(({ bytes, sha256 }) => [bytes, sha256]).sort()).toEqual(
    everything(logs)
      .map((log) => [Buffer.byteLength(log), hash('sha256', log)])
      .sort(),
  );
  expect(JSON.parse(read('data/findings.json'))).toMatchObject(await findingsOf(logs));
});

test('audit and export take a bag, and count each turn once beside its logs', async () => {
  const logs = story();
  const { bag } = await sealed(logs, signer(), '--with-logs');
  const expected = await findingsOf(logs);
  expect(await findingsOf(bag)).toEqual(expected);
  expect(await findingsOf(bag, logs)).toEqual(expected);
  const { stderr } = await thinkspan(['export', bag, logs, '--out', '-']);
  expect(stderr).toMatch(/To check its seal, run thinkspan verify\.\nExported 23 spans/);
});

test.each([
  ['--day', '2026-03-02'],
  ['--until', '2026-03-01T10:00:04Z'],
  ['--model', 'haiku'],
  ['--project', 'shop'],
])('%s %s takes what the audit takes, and lists only the sessions that have it', async (...filter) => {
  const logs = story();
  const { read } = await sealed(logs, signer(), ...filter);
  const findings = JSON.parse(read('data/findings.json'));
  expect(findings).toMatchObject(await findingsOf(logs, ...filter));
  expect(read('bag-info.txt')).toContain(`Thinkspan-Filters: ${JSON.stringify(findings.filters)}\n`);
  expect(new Set(JSON.parse(read('data/sources.json')).logs.map(({ session }) => session)).size).toBe(1);
  expect(read('data/spans.jsonl')).toContain('thinkspan.log.digest');
});

test('holds no content, whatever the environment and the stored spans hold, until --with-logs', async () => {
  const call = toolUse('Bash', { command: 'SECRET' });
  const thought = { ...thinking('SECRET'), signature: 'SECRET'.repeat(40) };
  const session = new Transcript().prompt('SECRET').turn([thought, call]).result(call, { content: 'SECRET' });
  const log = session.turn([text('SECRET')]).text;
  const name = `${HOSTILE.replaceAll('/', '\\')} 100%.jsonl`;
  const [logs, spans, { key, signers }] = [
    writeFiles(scratch(), { [name]: log }),
    join(scratch(), 's.jsonl'),
    signer(),
  ];
  await thinkspan(['export', logs, '--out', spans], { env: CAPTURE });
  expect(readFileSync(spans, 'utf8')).toContain('SECRET');

  const seal = async (...args) => {
    const bag = join(scratch(), 'bag');
    return { bag, ...(await thinkspan(['seal', ...args, '--out', bag, '--key', key], { env: CAPTURE })) };
  };
  const [ofLogs, ofSpans, whole] = await Promise.all([seal(logs), seal(spans), seal(logs, '--with-logs')]);
  expect([ofLogs, ofSpans].flatMap(({ bag }) => everything(bag)).join()).not.toContain('SECRET');
  expect(ofSpans.stderr).toMatch(/left out, as they can hold content: .*gen_ai\.tool\.call\.arguments/);
  expect(whole.stderr).toMatch(/they hold everything.*signatures too/);
  expect(everything(join(whole.bag, 'data/logs'))).toEqual([log]);
  const copies = join(whole.bag, 'data/logs');
  expect(await thinkspan(['verify', whole.bag, '--signers', signers, '--logs', copies])).toMatchObject({
    code: 0,
  });
});

test('never overwrites, and leaves nothing when it cannot seal', async () => {
  const [logs, { key, signers }, parent] = [story(), signer(), writeFiles(scratch(), { 'old/note': 'mine' })];
  for (const [args, message] of [
    [['--out', join(parent, 'old'), '--key', key], 'is not overwritten'],
    [['--out', join(parent, 'new'), '--key', `${key}-not`], 'There is no key file'],
    [['--out', join(parent, 'new'), '--key', signers], 'could not sign'],
    [['--out', join(parent, 'new'), '--key', key, '--project', 'none'], 'Found no turn or tool call'],
  ])
    expect(await thinkspan(['seal', logs, ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  expect(readdirSync(parent, { recursive: true }).sort()).toEqual(['old', 'old/note']);
});

test('does not replace the current folder', async () => {
  expect(
    await thinkspan(['seal', story(), '--out', '.', '--key', signer().key], { cwd: scratch() }),
  ).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is the current folder'),
  });
});

test('says that it does not cover the files beside a log', async () => {
  const logs = writeFiles(scratch(), {
    's.jsonl': new Transcript().exchange().text,
    's/tool-results/a.txt': '',
  });
  expect((await sealed(logs, signer())).stderr).toMatch(/does not cover 1 file kept beside the logs.*a\.txt/);
});

test('a seal that is interrupted leaves nothing', async () => {
  const tools = writeFiles(scratch(), { 'ssh-keygen': '#!/bin/sh\ntouch "$0.waits"\nread answer\n' });
  chmodSync(join(tools, 'ssh-keygen'), 0o755);
  const parent = scratch();
  const args = [CLI, 'seal', story(), '--out', join(parent, 'bag'), '--key', signer().key];
  const { child, done } = start(process.execPath, args, {
    env: { PATH: tools + delimiter + process.env.PATH },
    input: null,
  });
  await eventually(() => existsSync(join(tools, 'ssh-keygen.waits'))).toBe(true);
  expect(existsSync(join(parent, 'bag'))).toBe(false);
  child.kill('SIGTERM');
  expect(await done).toMatchObject({ signal: 'SIGTERM' });
  expect(readdirSync(parent)).toEqual([]);
});

/** Seals the spans of a log that changes just after its length is fixed. */
async function sealWhile(session, change) {
  const [logs, bag] = [writeFiles(scratch(), { 's.jsonl': session.text }), scratch()];
  const options = { withLogs: true, showPath: String, onProblem: ({ reason }) => expect.unreachable(reason) };
  class Changing extends SourceList {
    fix(path) {
      super.fix(path);
      change(logs);
    }
  }
  const list = new Changing(bag, [join(logs, 's.jsonl')], options);
  const reading = { ...options, settings: readSettings({}), filters: {}, onProgress: () => undefined };
  const { spans } = await writeSpans(
    join(bag, 'spans'),
    findInputs([logs], options.onProblem),
    list,
    reading,
  );
  return { spans, sources: list.sources, copy: everything(join(bag, 'data/logs'))[0] };
}

test('a log that grows meanwhile is sealed up to one length, and one that is rewritten is not sealed', async () => {
  const session = new Transcript().exchange();
  const more = new Transcript({ sessionId: session.id, start: session.now }).exchange().text;
  expect(await sealWhile(session, (logs) => appendFileSync(join(logs, 's.jsonl'), more))).toMatchObject({
    spans: 4,
    sources: [{ bytes: session.text.length, sha256: hash('sha256', session.text) }],
    copy: session.text,
  });
  await expect(sealWhile(session, (logs) => writeFiles(logs, { 's.jsonl': more }))).rejects.toThrow(
    'was rewritten while it was being sealed',
  );
});

test('an earlier export that is sealed beside an edited log still shows the edit', async () => {
  const [{ text: log }, ann] = [new Transcript().exchange(), signer()];
  const [logs, spans] = [writeFiles(scratch(), { 's.jsonl': log }), join(scratch(), 'spans.jsonl')];
  await thinkspan(['export', logs, '--out', spans]);
  expect((await sealed(logs, ann, spans)).stderr).not.toContain('disagree');
  writeFiles(logs, { 's.jsonl': log.replace('Fine.', 'Fail.') });
  const { bag, stderr } = await sealed(logs, ann, spans);
  expect(stderr).toMatch(/disagree on the log's digest for 1 prompt.*Sealed 2 turns/s);
  expect(await thinkspan(['verify', bag, '--signers', ann.signers, '--logs', logs])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('was edited'),
  });
});

test.runIf(process.platform === 'linux')('progress ends on a terminal that has no width', async () => {
  const env = { NODE: process.execPath, CLI, LOGS: story(), OUT: join(scratch(), 'bag'), KEY: signer().key };
  const command = '"$NODE" "$CLI" seal "$LOGS" --out "$OUT" --key "$KEY"';
  expect(await run('script', ['-qec', command, '/dev/null'], { env })).toMatchObject({ code: 0 });
});

import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { PrefixDigests } from '@thinkspan/helpers/digests';
import { findInputs } from '@thinkspan/records';
import { verifyCommand } from '../../cli/src/commands/verify.js';
import { checkBag, checkLogs, digestsInBag, readSigners } from '../src/verify/index.js';
import { Rollout, zstdFrame } from '../../../test/support/codex-log.js';
import { sealed, signer } from '../../../test/support/evidence.js';
import { ROOT, scratch, writeFiles } from '../../../test/support/files.js';
import { Chat } from '../../../test/support/gemini-log.js';
import { thinkspan } from '../../../test/support/processes.js';
import { toLines, Transcript, upgradeStory } from '../../../test/support/transcripts.js';

const verify = (...args) => thinkspan(['verify', ...args]);
const outcome = (code, ...texts) => ({
  code,
  stdout: expect.stringMatching(new RegExp(texts.join('.*'), 's')),
});
const edit = (path, change) => fs.writeFileSync(path, change(fs.readFileSync(path, 'utf8')));

async function bagOfStory(...flags) {
  const [logs, ann] = [writeFiles(scratch(), upgradeStory().files), signer()];
  return { logs, ...ann, ...(await sealed(logs, ann, ...flags)) };
}

function recomputeManifests(bag) {
  for (const name of ['manifest-sha256.txt', 'tagmanifest-sha256.txt'])
    edit(join(bag, name), (text) =>
      text.replace(
        /^\w+ {2}(data\/.*|[\w-]+\.txt)$/gm,
        (_line, file) => `${hash('sha256', fs.readFileSync(join(bag, file)))}  ${file}`,
      ),
    );
}

function signAgain(bag, key, namespace = 'thinkspan') {
  fs.rmSync(join(bag, 'tagmanifest-sha256.txt.sig'), { force: true });
  execFileSync('ssh-keygen', [
    '-q',
    '-Y',
    'sign',
    '-n',
    namespace,
    '-f',
    key,
    join(bag, 'tagmanifest-sha256.txt'),
  ]);
}

describe('a bag', () => {
  test('passes with its signer named, and with no other', async () => {
    const { bag, signers } = await bagOfStory();
    expect(await verify(bag, '--signers', signers)).toMatchObject(
      outcome(0, 'signed by ann@example.com with ED25519 key SHA256:', '\nVerified.\n$'),
    );
    expect(await verify(bag)).toMatchObject(outcome(1, 'not checked.*--signers', 'Not verified'));
    expect(await verify(bag, '--signers', signer().signers)).toMatchObject(outcome(1, 'Unknown signer'));
    fs.rmSync(join(bag, 'tagmanifest-sha256.txt.sig'));
    expect(await verify(bag, '--signers', signers)).toMatchObject(outcome(1, 'The bag is not signed'));
  });

  test('says when it holds only a part', async () => {
    const [whole, part] = await Promise.all([bagOfStory(), bagOfStory('--model', 'haiku')]);
    expect((await verify(whole.bag, '--signers', whole.signers)).stdout).not.toContain('filters');
    expect(await verify(part.bag, '--signers', part.signers)).toMatchObject(
      outcome(0, 'sealed at 2', 'It covers .*, for only .*haiku'),
    );
  });

  test('has each file named that is changed, missing or added', async () => {
    const { bag, signers } = await bagOfStory();
    edit(join(bag, 'data/spans.jsonl'), (text) => text.replaceAll('encrypted', 'summarized'));
    fs.renameSync(join(bag, 'data/report.html'), join(bag, 'data/\u001b[2J'));
    const { code, stdout } = await verify(bag, '--signers', signers);
    expect([code, ...stdout.split('\n').slice(1, -1)]).toEqual([
      1,
      'Missing: data/report.html',
      'Changed: data/spans.jsonl',
      String.raw`Added: data/\u001b[2J`,
      'Not verified.',
    ]);
  });

  test('fails after any byte is changed, or any file is removed, added or renamed', async () => {
    const { bag, signers } = await bagOfStory('--with-logs');
    const files = fs
      .readdirSync(bag, { recursive: true })
      .filter((name) => fs.statSync(join(bag, name)).isFile());
    const changes = {
      byte(path, at, by) {
        const bytes = fs.readFileSync(path);
        bytes[at % bytes.length] ^= by;
        fs.writeFileSync(path, bytes);
      },
      cut: (path) => fs.truncateSync(path, fs.statSync(path).size - 1),
      append: (path) => fs.appendFileSync(path, '\n'),
      remove: (path) => fs.rmSync(path),
      add: (path, at) => fs.writeFileSync(join(dirname(path), `.${at}`), ''),
      addFolder: (path, at) => fs.mkdirSync(join(dirname(path), String(at))),
      rename: (path) => fs.renameSync(path, `${path}x`),
      link(path) {
        const outside = join(scratch(), 'same');
        fs.renameSync(path, outside);
        fs.symlinkSync(outside, path);
      },
    };
    const kinds = fc.oneof(fc.constant('byte'), fc.constantFrom(...Object.keys(changes)));
    const failuresAfter = async (change) => {
      const copy = join(scratch(), 'bag');
      fs.cpSync(bag, copy, { recursive: true });
      change(copy);
      return (await checkBag(copy, readSigners(signers))).failures;
    };
    expect(await failuresAfter(() => undefined)).toEqual([]);
    const property = fc.asyncProperty(
      fc.constantFrom(...files.sort()),
      kinds,
      fc.noBias(fc.nat()),
      fc.integer({ min: 1, max: 255 }),
      async (file, kind, at, by) => {
        expect(await failuresAfter((copy) => changes[kind](join(copy, file), at, by))).not.toEqual([]);
      },
    );
    await fc.assert(property, { seed: 17, numRuns: 150 });
  });

  test('fails with recomputed manifests, signed by another key or for another purpose', async () => {
    const { bag, key, signers } = await bagOfStory();
    edit(join(bag, 'data/spans.jsonl'), (text) => text.replaceAll('encrypted', 'summarized'));
    recomputeManifests(bag);
    expect(await verify(bag, '--signers', signers)).toMatchObject(outcome(1, "not that of this bag's"));
    signAgain(bag, signer().key);
    expect(await verify(bag, '--signers', signers)).toMatchObject(outcome(1, 'Unknown signer'));
    signAgain(bag, key, 'git');
    expect(await verify(bag, '--signers', signers)).toMatchObject(outcome(1, 'namespace'));
    signAgain(bag, key);
    expect(await verify(bag, '--signers', signers)).toMatchObject({ code: 0 });
  });

  test('is not left by a name in a manifest, even a signed one', async () => {
    const { bag, key, signers } = await bagOfStory();
    // To open it would block.
    const pipe = join(bag, '../pipe');
    execFileSync('mkfifo', [pipe]);
    fs.appendFileSync(
      join(bag, 'manifest-sha256.txt'),
      ['../pipe', pipe].map((name) => `${'0'.repeat(64)}  ${name}\n`).join(''),
    );
    recomputeManifests(bag);
    signAgain(bag, key);
    expect(await verify(bag, '--signers', signers)).toMatchObject(
      outcome(1, 'Outside the bag, and not read: \\.\\./pipe', 'Outside the bag, and not read: /'),
    );
  });

  test('takes signers as Windows saves them, and refuses what it cannot use', async () => {
    const { bag, key, signers, logs } = await bagOfStory();
    edit(signers, (text) => `\ufeff${text.trim()}\r\n`);
    expect(await verify(bag, '--signers', signers)).toMatchObject(outcome(0, 'signed by ann@'));
    const spans = join(bag, 'data/spans.jsonl');
    for (const [args, message] of [
      [[bag, '--signers', `${key}.pub`], 'no line has a name and then a public key'],
      [[bag, '--signers', `${key}-not`], 'no such file'],
      [[bag, '--signers', ''], 'no such file'],
      [[key, '--signers', signers], 'unpack it'],
      [[`${bag}-not`, '--signers', signers], 'no such file'],
      [[logs, '--signers', signers], 'Logs go after --logs'],
      [[spans], 'add --logs'],
      [[spans, '--signers', signers, '--logs', logs], 'has no signature'],
    ])
      expect(await verify(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});

describe.each(['a bag', 'exported spans'])('logs, against %s', (against) => {
  async function recorded(files) {
    const [logs, ann, spans] = [writeFiles(scratch(), files), signer(), join(scratch(), 'spans.jsonl')];
    if (against !== 'a bag') await thinkspan(['export', logs, '--out', spans]);
    const [path, signers] = against === 'a bag' ? [(await sealed(logs, ann)).bag, ann.signers] : [spans];
    const check = async (folder = logs) => {
      let stdout = '';
      const spy = vi.spyOn(console, 'log').mockImplementation((line) => (stdout += `${line}\n`));
      const code = await verifyCommand([path], { signers, logs: [folder] }).finally(() => spy.mockRestore());
      return { code, stdout };
    };
    return { logs, check };
  }

  test('pass when they only grew or moved, and it says how much no digest covers', async () => {
    const { files, before } = upgradeStory();
    const { logs, check } = await recorded(files);
    expect(await check()).toMatchObject(outcome(0, 'Checked 3 logs', 'Not covered by a digest: 0 of'));
    const [length, other] = [before.text.length, new Transcript().exchange().text];
    fs.rmSync(join(logs, 'before.jsonl'));
    writeFiles(logs, { 'old/renamed.jsonl': before.exchange().text, 'new.jsonl': other });
    const uncovered = (before.text.length - length + other.length).toLocaleString('en-US');
    expect(await check()).toMatchObject(
      outcome(0, `Not covered by a digest: ${uncovered} of`, 'any of \\S+new.jsonl'),
    );
  });

  test('have the session and first prompt named that was edited, cut or deleted', async () => {
    const session = new Transcript().exchange().exchange({ tool: 'Edit' }).exchange();
    const { logs, check } = await recorded({ 's.jsonl': session.text });
    const named = (how, prompt) =>
      outcome(1, `Session ${session.id}: `, how, `is prompt ${prompt} of 3`, 'Not verified');
    writeFiles(logs, { 's.jsonl': session.text.replace('"Edit"', '"Read"') });
    expect(await check()).toMatchObject(named('was edited', 2));
    writeFiles(logs, { 'backup/s.jsonl': session.text });
    expect(await check()).toMatchObject(named('was edited', 2));
    fs.rmSync(join(logs, 'backup'), { recursive: true });
    writeFiles(logs, { 's.jsonl': session.text.slice(0, -20) });
    expect(await check()).toMatchObject(named('was cut', 3));
    fs.rmSync(join(logs, 's.jsonl'));
    expect(await check()).toMatchObject(named('deleted', 1));
  });

  test('are named when they are cut before the first answer', async () => {
    const session = new Transcript().exchange();
    const [codex, gemini] = [new Rollout().exchange(), new Chat().exchange()];
    const files = {
      [`${session.id}.jsonl`]: session.text,
      [codex.path]: codex.text,
      [gemini.path]: gemini.text,
    };
    const { logs, check } = await recorded(files);
    for (const name in files) edit(join(logs, name), (text) => text.slice(0, text.indexOf('\n') + 1));
    const { stdout } = await check();
    expect(stdout.match(/^Session.*/gm)).toEqual(
      Array(3).fill(expect.stringMatching(/jsonl was cut.*is prompt 1 of 1/)),
    );
  });

  test('pass beside a second record or an older copy, and not beside a backup of an edited log', async () => {
    const { text } = new Transcript().exchange();
    const { logs, check } = await recorded({
      'a.jsonl': text,
      'b-audit.jsonl': text.replace(/^\{/gm, '{"audited":true,'),
      'old/a.jsonl': text.slice(0, -20),
    });
    expect(await check()).toMatchObject(
      outcome(0, against === 'a bag' ? 'by a digest: 0 of' : 'is only the start of'),
    );
    writeFiles(logs, { 'kept.jsonl': text, 'a.jsonl': text.replace('2026-', '2025-') });
    expect(await check()).toMatchObject(outcome(1, '/a.jsonl was edited'));
  });

  test('have an edit named that a resumed session has an untouched copy of', async () => {
    const session = new Transcript().exchange();
    const name = `${session.id}.jsonl`;
    const { logs, check } = await recorded({ [name]: session.text });
    writeFiles(logs, {
      'resumed.jsonl': session.text + new Transcript({ start: session.now }).exchange().text,
    });
    expect(await check()).toMatchObject({ code: 0 });
    edit(join(logs, name), (text) => text.replace('2026-', '2025-'));
    expect(await check()).toMatchObject(outcome(1, `${name} was edited. The first prompt`));
  });

  test('fail when a copy stands beside an original that was spoilt, and pass once it is a move', async () => {
    const [session, other] = [new Transcript().exchange().exchange(), new Transcript().exchange()];
    const { id, text } = session;
    // Spans know a log only by the id in its name.
    const name = against === 'a bag' ? 's.jsonl' : `${id}.jsonl`;
    const { logs, check } = await recorded({ [name]: text, 'other.jsonl': other.text });
    const spoilt = {
      emptied: '',
      blank: '\n',
      garbage: 'x\n',
      'of another id': text.replaceAll(id, other.id.replace(/^./, 'x')).replace('Bash', 'Read'),
      replaced: other.text,
      respaced: text.replaceAll('":', '": '),
      'cut to its first line': text.slice(0, text.indexOf('\n') + 1),
    };
    for (const [copy, content, more] of [
      ['backup.jsonl', text, { 'cut between prompts': toLines(session.records.slice(0, 5)) }],
      [`archive/${name}`, text],
      [`${name}.zst`, zstdFrame(text)],
    ]) {
      writeFiles(logs, { [copy]: content });
      for (const [how, left] of Object.entries({ ...spoilt, ...more })) {
        writeFiles(logs, { [name]: left });
        expect(await check(), `${how}, beside ${copy}`).toMatchObject(outcome(1, `${logs}/${name} was `));
      }
      fs.rmSync(join(logs, name));
      expect(await check(), copy).toMatchObject({ code: 0 });
      fs.rmSync(join(logs, copy));
    }
    const elsewhere = { [name]: spoilt['of another id'], 'backup.jsonl': text, 'other.jsonl': other.text };
    expect(await check(writeFiles(scratch(), elsewhere))).toMatchObject(outcome(1, `${name} was edited`));
  });

  test('pass when a session went on in two folders, or one moved and its name is used elsewhere', async () => {
    const [session, moved] = [new Transcript().exchange(), new Transcript().exchange()];
    const [start, name] = [session.text, `${session.id}.jsonl`];
    const goOn = () => start + new Transcript({ sessionId: session.id, start: session.now }).exchange().text;
    const files = { [`a/${name}`]: goOn(), [`b/${name}`]: goOn(), 'a/s.jsonl': moved.text };
    const { logs, check } = await recorded(files);
    fs.renameSync(join(logs, 'a/s.jsonl'), join(logs, 'archived.jsonl'));
    writeFiles(logs, { 'c/s.jsonl': new Transcript().exchange().text });
    expect(await check()).toMatchObject({ code: 0 });
  });

  test('pass when files of one name have changed folders', async () => {
    const [one, two] = [0, 1].map(() => new Transcript().exchange().text);
    const { logs, check } = await recorded({ 'a/s.jsonl': one, 'b/s.jsonl': two });
    writeFiles(logs, { 'a/s.jsonl': two, 'b/s.jsonl': one });
    expect(await check()).toMatchObject(outcome(0, 'Not covered by a digest: 0 of'));
  });

  test('have the files counted that are skipped, or kept beside them', async () => {
    const files = {
      's.jsonl': new Transcript().exchange().text,
      's/tool-results/a.txt': '',
      'x.jsonl': 'x\n',
    };
    expect(await (await recorded(files)).check()).toMatchObject(
      outcome(0, '1 file that could not be read', 'No digest covers 1 file.*a.txt'),
    );
  });

  test("include subagents' files, and those of the other agents", async () => {
    const [codex, gemini] = [new Rollout().exchange(), new Chat().exchange()];
    const files = { ...upgradeStory().files, [codex.path]: codex.text, [gemini.path]: gemini.text };
    const { logs, check } = await recorded(files);
    expect(await check()).toMatchObject(outcome(0, 'Checked 5 logs'));
    for (const path of ['after/subagents/agent-a.jsonl', codex.path, gemini.path])
      edit(join(logs, path), (text) => text.replace('2026-', '2025-'));
    const { stdout } = await check();
    expect(stdout.match(/was edited/g)).toHaveLength(3);
    expect(stdout).toMatch(/agent-a.jsonl was edited.*prompt 3 of 3/);
  });
});

test.each([1, 200])(
  'the work on an edited log of %i sessions grows only as the log does',
  async (sessions) => {
    const ids = Array.from({ length: sessions }, () => new Transcript().id);
    const texts = Array.from(
      { length: 200 },
      (_, index) =>
        new Transcript({ sessionId: ids[index % sessions], start: (index + 1) * 1e9 }).exchange().text,
    );
    const logs = writeFiles(scratch(), { 's.jsonl': texts.join('') });
    const digests = digestsInBag((await sealed(logs, signer())).bag, expect.unreachable);
    edit(join(logs, 's.jsonl'), (text) => text.replace('Bash', 'Read'));

    let [looks, bytesRead] = [0, 0];
    const witnesses = digests.witnesses.map(
      (witness) => new Proxy(witness, { get: (target, key) => (looks++, target[key]) }),
    );
    const { upTo } = PrefixDigests.prototype;
    const spy = vi.spyOn(PrefixDigests.prototype, 'upTo').mockImplementation(function (length) {
      return upTo.call(this, length, (bytes) => (bytesRead += bytes.length));
    });
    const found = { ...findInputs([logs], expect.unreachable), roots: [logs], met: [] };
    const { failures, bytes } = checkLogs(found, [{ ...digests, witnesses }]);
    spy.mockRestore();
    expect([witnesses.length, failures.length]).toEqual([200, sessions]);
    expect(looks / witnesses.length).toBeLessThan(50);
    expect(bytesRead / bytes).toBeGreaterThanOrEqual(1);
    expect(bytesRead / bytes).toBeLessThan(4);
  },
);

test('a bag that 1cea01e wrote verifies, and still finds an edit', async () => {
  const folder = join(ROOT, 'test/fixtures/evidence-v1');
  const logs = scratch();
  fs.cpSync(join(folder, 'bag/data/logs'), logs, { recursive: true });
  const check = () =>
    verify(join(folder, 'bag'), '--signers', join(folder, 'allowed_signers'), '--logs', logs);
  expect(await check()).toMatchObject(outcome(0, 'signed by seal@example.com', 'by a digest: 0 of'));
  edit(join(logs, 'before.jsonl'), (text) => text.replace('Bash', 'Read'));
  expect(await check()).toMatchObject(outcome(1, 'before.jsonl was edited.*prompt 1 of 2'));
});

test("an edit after a log's last prompt is found by a bag", async () => {
  const session = new Transcript().exchange().add({ type: 'summary', summary: 'Before' });
  const [logs, ann] = [writeFiles(scratch(), { 's.jsonl': session.text }), signer()];
  const { bag } = await sealed(logs, ann);
  edit(join(logs, 's.jsonl'), (text) => text.replace('Before', 'Behind'));
  expect(await verify(bag, '--signers', ann.signers, '--logs', logs)).toMatchObject(
    outcome(1, `Session ${session.id}: `, 'was edited, in a part that no prompt'),
  );
});

test('a bag names every file that is gone, and finds a renamed log that has no witness', async () => {
  const [chat, { text }] = [new Chat().exchange(), new Transcript().exchange()];
  const name = chat.path.slice(0, -1);
  const [logs, ann] = [
    writeFiles(scratch(), { [name]: chat.document, 'a.jsonl': text, 'b.jsonl': text }),
    signer(),
  ];
  const { bag } = await sealed(logs, ann);
  fs.renameSync(join(logs, name), join(logs, 'renamed.json'));
  const check = () => verify(bag, '--signers', ann.signers, '--logs', logs);
  expect(await check()).toMatchObject({ code: 0 });
  for (const each of ['a.jsonl', 'b.jsonl']) fs.rmSync(join(logs, each));
  expect(await check()).toMatchObject(outcome(1, 'a.jsonl is gone', 'b.jsonl is gone'));
});

test('a digest that a backend has shortened fails, and is not held against the log', async () => {
  const logs = writeFiles(scratch(), { 's.jsonl': new Transcript().exchange().exchange().text });
  const spans = join(scratch(), 's.jsonl');
  await thinkspan(['export', logs, '--out', spans]);
  edit(spans, (text) => text.replace(/(log\.digest.*?[0-9a-f]{32})[0-9a-f]{32}/, '$1'));
  const result = await verify(spans, '--logs', logs);
  expect(result).toMatchObject(outcome(1, '1 prompt whose digest is not a SHA-256'));
  expect(result.stdout).not.toContain('edited');
});

test('a log that is rewritten in place gets no digest, which is said, and nothing to check is no pass', async () => {
  const chat = new Chat().exchange();
  const [logs, spans] = [
    writeFiles(scratch(), { [chat.path.slice(0, -1)]: chat.document }),
    join(scratch(), 's.jsonl'),
  ];
  expect((await thinkspan(['export', logs, '--out', spans])).stderr).toContain(
    'no digest of the log went with 1 prompt',
  );
  expect(await verify(spans, '--logs', logs)).toMatchObject(
    outcome(1, 'nothing to check', 'No digest came with 1 prompt', 'Not verified'),
  );
});

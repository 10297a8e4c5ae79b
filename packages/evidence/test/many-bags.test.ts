import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { verifyCommand } from '../../cli/src/commands/verify.js';
import { gapsBetween } from '../src/verify/index.js';
import { signer } from '../../../test/support/evidence.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { thinkspan } from '../../../test/support/processes.js';
import { Transcript } from '../../../test/support/transcripts.js';

const day = (number) => `2026-03-0${number}`;
const morning = (number) => Date.parse(`${day(number)}T10:00Z`);
const [old, long] = [new Transcript({ start: morning(1) }), new Transcript({ start: morning(1) })];
const logOf = ({ id }) => `.claude/projects/shop/${id}.jsonl`;
let sealedHome, ann, quietDay;

// One session ends on the first day. The other goes on on the third, and the second day is quiet.
beforeEach(async () => {
  if (sealedHome) return;
  [sealedHome, ann] = [scratch(), signer()];
  const seal = (number) => {
    writeFiles(sealedHome, { [logOf(old)]: old.text, [logOf(long)]: long.text });
    const out = join(sealedHome, 'bags', day(number));
    return thinkspan([
      'seal',
      join(sealedHome, '.claude'),
      '--day',
      day(number),
      '--out',
      out,
      '--key',
      ann.key,
    ]);
  };
  old.exchange();
  long.exchange();
  await seal(1);
  quietDay = await seal(2);
  long.now = morning(3);
  long.exchange();
  await seal(3);
});

function copyOfHome() {
  const home = scratch();
  cpSync(sealedHome, home, { recursive: true });
  return { home, bags: join(home, 'bags'), logs: [join(home, '.claude')] };
}

async function verify(paths, flags = {}) {
  const lines = [];
  const spy = vi.spyOn(console, 'log').mockImplementation((line) => lines.push(line));
  const code = await verifyCommand(paths, { signers: ann.signers, ...flags }).finally(() =>
    spy.mockRestore(),
  );
  return { code, lines, text: lines.join('\n') };
}

test('a quiet day seals as an empty bag, which leaves no gap', async () => {
  expect(quietDay).toMatchObject({ code: 0, stderr: expect.stringContaining('is an empty bag') });
  const { bags } = copyOfHome();
  mkdirSync(join(bags, '.next.partial-x'));
  writeFileSync(join(bags, '.next.partial-x/bagit.txt'), '');
  expect(await verify([bags])).toMatchObject({
    code: 0,
    lines: [
      ...[1, 2, 3].map(
        (n) =>
          `${join(bags, day(n))}: ${day(n)}T00:00:00Z to ${day(n + 1)}T00:00:00Z, signed by ann@example.com.`,
      ),
      'There is no gap between the bags.',
      'Verified.',
    ],
  });
});

test('a folder with no log left seals too, but a day to come does not', async () => {
  const seal = (when) =>
    thinkspan(['seal', scratch(), '--day', when, '--out', join(scratch(), 'bag'), '--key', ann.key]);
  expect(await seal(day(2))).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('there are no logs in'),
  });
  expect((await seal('2999-01-01')).code).toBe(2);
});

test('a missing bag is a gap, and so is one that was changed', async () => {
  const { bags } = copyOfHome();
  const gap = `Gap: no bag covers ${day(2)}T00:00:00Z to ${day(3)}T00:00:00Z.`;
  const two = await verify([join(bags, day(3)), join(bags, day(1))]);
  expect([two.code, ...two.lines.slice(2)]).toEqual([0, gap, 'Verified. The bags leave 1 gap.']);
  rmSync(join(bags, day(2), 'bagit.txt'));
  const { code, lines } = await verify([bags]);
  expect(code).toBe(1);
  expect(lines).toEqual(
    expect.arrayContaining([`${join(bags, day(2))}: FAILED.`, '  Missing: bagit.txt', gap]),
  );
});

test('a bag of one project closes no gap in the whole, but the whole closes its gaps', () => {
  const [part, at] = ['{"project":"shop"}', (since, until, more) => ({ since, until, ...more })];
  expect(gapsBetween([at(0, 1), at(1, 2, { part }), at(2, 3)])).toEqual([at(1, 2)]);
  expect(gapsBetween([at(0, 1, { part }), at(1, 2), at(2, 3, { part })])).toEqual([]);
  expect(gapsBetween([at(0, 9), at(1, 2), at(4, 5), at(10, 11)])).toEqual([at(9, 10)]);
});

test('a session that is in several bags passes, until it is edited', async () => {
  const { home, bags, logs } = copyOfHome();
  expect(await verify([bags], { logs })).toMatchObject({ code: 0, text: expect.stringContaining('2 logs') });
  const path = join(home, logOf(long));
  writeFileSync(path, readFileSync(path, 'utf8').replace('Go on.', 'Do it.'));
  for (const since of [undefined, morning(2)])
    expect(await verify([bags], { logs, since })).toMatchObject({
      code: 1,
      text: expect.stringContaining(`${path} was edited`),
    });
});

test('one edit is told once, by its place among the prompts of all the bags', async () => {
  const { home, bags, logs } = copyOfHome();
  // A day is sealed after it ends, when its logs may have grown.
  await thinkspan(['seal', ...logs, '--day', day(1), '--out', join(bags, 'late'), '--key', ann.key]);
  const told = async (text) => {
    writeFileSync(join(home, logOf(long)), text);
    return (await verify([bags], { logs })).lines.filter((line) => line.startsWith('Session'));
  };
  expect(await told(long.text.replace('Go on.', 'Do it.'))).toEqual([
    expect.stringContaining('prompt 1 of 2'),
  ]);
  expect(await told(long.text.replace(/(.*)Go on\./s, '$1Do it.'))).toEqual([
    expect.stringContaining('prompt 2 of 2'),
  ]);
});

test("--since leaves out an agent's clean-up, and not the loss of a recent log", async () => {
  const { home, bags, logs } = copyOfHome();
  const leftOut = { code: 0, text: expect.stringMatching(/Checked 1 log .*\nLeft out 1 log .*\n.* 0 of /) };
  expect(await verify([bags], { logs, since: morning(2) })).toMatchObject(leftOut);
  rmSync(join(home, logOf(old)));
  expect(await verify([bags], { logs })).toMatchObject({
    code: 1,
    text: expect.stringContaining('--since 30d'),
  });
  const args = ['verify', bags, '--signers', ann.signers, '--logs', '--since', day(2)];
  expect(await thinkspan(args, { env: { CLAUDE_CONFIG_DIR: logs[0] } })).toMatchObject({
    code: 0,
    stdout: leftOut.text,
  });
  rmSync(join(home, logOf(long)));
  expect(await verify([bags], { logs, since: morning(2) })).toMatchObject({
    code: 1,
    text: expect.stringContaining(`Session ${long.id}: its log is gone`),
  });
});

test('an old log that was taken up again is checked', async () => {
  const { home, bags, logs } = copyOfHome();
  const resumed = new Transcript({ start: morning(4), sessionId: old.id }).exchange();
  writeFileSync(join(home, logOf(old)), old.text.replace('Go on.', 'Do it.') + resumed.text);
  expect(await verify([bags], { logs, since: morning(2) })).toMatchObject({
    code: 1,
    text: expect.stringMatching(/was edited.*Left out 0 logs/s),
  });
});

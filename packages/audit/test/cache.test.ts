import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { AGENTS, IDLE_MS } from '@thinkspan/agents';
import { auditInputs } from '@thinkspan/audit/read';
import { readSettings } from '@thinkspan/core';
import { findInputs } from '@thinkspan/records';
import { thinking, toolUse } from '../../../examples/scripted-api.js';
import { hasSamples, scratch, writeFiles } from '../../../test/support/files.js';
import { node, CLI } from '../../../test/support/processes.js';
import { TRANSCRIPT_SAMPLES } from '../../../test/support/samples.js';
import { toLines, Transcript, upgradeStory } from '../../../test/support/transcripts.js';

const DAY_MS = 86_400_000;
const newCache = () => ({ folder: join(scratch(), 'cache'), codeFolder: writeFiles(scratch(), { a: '1' }) });
const entriesIn = ({ folder }) => fs.readdirSync(folder).map((name) => join(folder, name));

// A file that has only just changed is not kept, so the clock runs ahead of the files'.
beforeEach(() => void vi.setSystemTime(Date.now() + 600_000));
afterEach(() => void vi.useRealTimers());

/** Returns once a further change would get a later change time than any so far. */
function passFileTick(probe = join(process.env.HOME, 'tick')) {
  const touch = () => (fs.writeFileSync(probe, '1'), fs.statSync(probe).ctimeMs);
  for (const first = touch(); touch() === first;);
}

/** All that an audit gives, and the names of the logs that it read. */
async function audit(folder, cache, { env = {}, withRows = true, by = undefined } = {}) {
  const [problems, rows] = [[], []];
  const onProblem = (problem) => problems.push(problem);
  const inputs = findInputs([folder], onProblem);
  const spies = Object.values(AGENTS).map(({ store }) => vi.spyOn(store, 'open'));
  const onRow = withRows ? (row) => rows.push(row) : undefined;
  const options = { settings: readSettings(env), filters: {}, by, onProblem, onRow, cache };
  const findings = (await auditInputs(inputs, options)).findings({});
  const read = spies.flatMap(({ mock }) => mock.calls.map(([log]) => basename(log))).sort();
  vi.restoreAllMocks();
  passFileTick();
  return { result: { findings, rows, problems }, read };
}

/** Audits with the cache, checks the result against an audit without it, and returns the logs that were read. */
async function readWith(folder, cache, options = {}) {
  const { result, read } = await audit(folder, cache, options);
  expect(result).toEqual((await audit(folder, undefined, options)).result);
  return read;
}

const textOf = (path) => fs.readFileSync(path, 'utf8');
const put = (path, text) => writeFiles(dirname(path), { [basename(path)]: text });
const idOf = (path) => basename(path, '.jsonl');
const agentFile = (path, ending) => path.replace(/\.jsonl$/, `/subagents/agent-a${ending}`);

function fork(path, number, namesOrigin) {
  const own = new Transcript();
  const copies = textOf(path).replaceAll(
    `"sessionId":"${idOf(path)}"`,
    `"sessionId":"${own.id}"${namesOrigin ? `,"requestSessionId":"${idOf(path)}"` : ''}`,
  );
  put(join(dirname(path), `${own.id}.jsonl`), copies + own.answers(number % 2).text);
}

const CHANGES = {
  nothing: () => undefined,
  grow: (path, number) =>
    fs.appendFileSync(
      path,
      new Transcript({ sessionId: idOf(path) }).exchange({ summary: 'x'.repeat(number % 2) }).text,
    ),
  shrink: (path, number) => fs.truncateSync(path, number % (fs.statSync(path).size + 1)),
  breakLine: (path) => fs.appendFileSync(path, '{"type":"progress","data":\n'),
  move: (path, number) => {
    const folder = join(dirname(dirname(path)), `project-${number % 3}`);
    fs.mkdirSync(folder, { recursive: true });
    fs.renameSync(path, join(folder, basename(path)));
  },
  remove: (path) => fs.rmSync(path),
  fork: (path, number) => fork(path, number, true),
  olderFork: (path, number) => fork(path, number, false),
  editUnseen: (path) => {
    fs.writeFileSync(path, textOf(path).replace('"name":"Bash"', '"name":"Read"'));
    fs.utimesSync(path, 1000, 1000);
  },
  subagent: (path) =>
    put(
      agentFile(path, '.jsonl'),
      new Transcript({ sessionId: idOf(path), isSidechain: true }).exchange().text,
    ),
  nameSubagent: (path, number) => put(agentFile(path, '.meta.json'), `{"agentType":"kind-${number % 9}"}`),
};

test('the findings, rows and problems are the same with the cache, however the logs change', async () => {
  const step = fc.record({
    change: fc.constantFrom(...Object.keys(CHANGES)),
    number: fc.noBias(fc.nat(1e6)),
    rule: fc.constantFrom('', '', '', '', 'Bash=destroy'),
  });
  const steps = fc.array(step, { minLength: 6, maxLength: 10 });
  const property = fc.asyncProperty(steps, fc.boolean(), async (chosen, withRows) => {
    const [folder, cache] = [scratch(), newCache()];
    for (const { id, text } of [new Transcript().exchange(), new Transcript().exchange()]) {
      writeFiles(folder, { [`project-0/${id}.jsonl`]: text });
      fs.utimesSync(join(folder, `project-0/${id}.jsonl`), 1000, 1000);
    }
    await audit(folder, cache, { withRows });
    expect(await readWith(folder, cache, { withRows })).toEqual([]);
    for (const { change, number, rule } of chosen) {
      const logs = fs.readdirSync(folder, { recursive: true }).filter((name) => /\w{12}\.jsonl$/.test(name));
      if (logs.length > 0) CHANGES[change](join(folder, logs[number % logs.length]), number);
      await readWith(folder, cache, { withRows, env: { THINKSPAN_SENSITIVE_TOOLS: rule } });
    }
  });
  await fc.assert(property, { seed: 28, numRuns: 25 });
});

test.skipIf(!hasSamples)("every agent's samples are kept, and give the same from the cache", async () => {
  for (const [name, path] of TRANSCRIPT_SAMPLES.filter(([name]) => name.includes('/current/'))) {
    const cache = newCache();
    const { result } = await audit(path, cache);
    expect(await audit(path, cache), name).toEqual({ result, read: [] });
  }
});

async function keptStory() {
  const [folder, cache] = [writeFiles(scratch(), upgradeStory().files), newCache()];
  const { read: all } = await audit(folder, cache);
  expect(all).toEqual(['after.jsonl', 'agent-a.jsonl', 'before.jsonl']);
  return { folder, cache, all };
}

test('only a session that changed is read again, and its broken line is reported from the cache too', async () => {
  const { folder, cache } = await keptStory();
  fs.appendFileSync(join(folder, 'before.jsonl'), 'broken\n');
  expect(await readWith(folder, cache)).toEqual(['before.jsonl']);
  expect(await audit(folder, cache)).toMatchObject({ read: [], result: { problems: [{ line: 11 }] } });
  expect(entriesIn(cache)).toHaveLength(2);
});

test("a change to Thinkspan, or to a file beside a subagent's log, is noticed", async () => {
  const { folder, cache, all } = await keptStory();
  writeFiles(cache.codeFolder, { a: '2' });
  expect(await readWith(folder, cache)).toEqual(all);
  writeFiles(folder, { 'after/subagents/agent-a.meta.json': '{"agentType":"other"}' });
  expect(await readWith(folder, cache)).toEqual(['after.jsonl', 'agent-a.jsonl']);
});

test('a store that does not name the files it depends on is read every time', async () => {
  const { folder, cache, all } = await keptStory();
  vi.spyOn(AGENTS['claude-code'].store, 'dependenciesOf').mockReturnValue(undefined);
  expect((await audit(folder, cache)).read).toEqual(all);
});

test("a fork's copies count once its origin has gone", async () => {
  const [{ id, text }, cache] = [new Transcript().exchange(), newCache()];
  const folder = writeFiles(scratch(), { [`${id}.jsonl`]: text });
  fork(join(folder, `${id}.jsonl`), 1, true);
  await audit(folder, cache);
  fs.rmSync(join(folder, `${id}.jsonl`));
  expect((await audit(folder, cache)).result.findings.turns).toBe(3);
});

test('a file that has only just changed is not kept', async () => {
  const [folder, cache] = [
    writeFiles(scratch(), { 'a.jsonl': new Transcript().exchange().text }),
    newCache(),
  ];
  vi.setSystemTime(fs.statSync(join(folder, 'a.jsonl')).ctimeMs + 1000);
  await audit(folder, cache);
  expect(entriesIn(cache)).toEqual([]);
});

test('an unfinished line is reported once its session has gone quiet', async () => {
  const running = `${new Transcript({ start: Date.now() }).exchange().text}{"type":"us`;
  const [folder, cache] = [writeFiles(scratch(), { 'a.jsonl': running }), newCache()];
  expect((await audit(folder, cache)).result.problems).toEqual([]);
  vi.setSystemTime(Date.now() + 2 * IDLE_MS);
  expect((await audit(folder, cache)).result.problems).toMatchObject([{ isCut: true }]);
});

test.each([
  ['cut', (entry) => fs.truncateSync(entry, 99)],
  ['emptied', (entry) => fs.truncateSync(entry)],
  [
    'altered',
    (entry) =>
      fs.writeFileSync(entry, fs.readFileSync(entry, 'latin1').replace('"turn"', '"tool"'), 'latin1'),
  ],
  ['replaced by a folder', (entry) => (fs.rmSync(entry), fs.mkdirSync(entry))],
])('an entry that was %s changes no result', async (_how, damage) => {
  const { folder, cache, all } = await keptStory();
  entriesIn(cache).forEach((entry) => damage(entry));
  expect(await readWith(folder, cache)).toEqual(all);
});

test('a cache that cannot be made changes no result', async () => {
  const { folder, cache, all } = await keptStory();
  expect(await readWith(folder, { ...cache, folder: join(folder, 'before.jsonl', 'cache') })).toEqual(all);
});

test('it stays within its size, and forgets a deleted log', async () => {
  const logs = Object.fromEntries(
    [1, 2, 3].map((name) => [`${name}.jsonl`, new Transcript().answers(1).text]),
  );
  const [folder, cache] = [writeFiles(scratch(), logs), { ...newCache(), maxBytes: 2 * 4096 }];
  await audit(folder, cache);
  expect(await readWith(folder, cache)).toHaveLength(1);
  const other = writeFiles(scratch(), { 'a.jsonl': logs['1.jsonl'] });
  await audit(other, cache);
  expect(entriesIn(cache)).toHaveLength(2);
  vi.setSystemTime(Date.now() + 31 * DAY_MS);
  expect(await readWith(other, cache)).toEqual([]);
  expect(entriesIn(cache)).toHaveLength(1);
});

test('it is private, and holds no content, target or identity under any setting', async () => {
  const call = toolUse('Bash', { command: 'curl https://secret.example/ -o /srv/secret' });
  const { records } = new Transcript({ gitBranch: 'secret' })
    .prompt('secret')
    .turn([thinking('A secret.'), call])
    .result(call, { content: 'secret' });
  const [folder, cache] = [writeFiles(scratch(), { 'a.jsonl': toLines(records) }), newCache()];
  const recording = { THINKSPAN_RECORD: 'targets,identity' };
  for (const options of [
    {},
    { env: recording, withRows: false },
    { env: recording },
    { env: recording, withRows: false, by: 'thinkspan.tool.targets' },
    { env: recording, by: 'vcs.ref.head.name' },
    { env: { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' } },
  ]) {
    await readWith(folder, cache, options);
    expect(entriesIn(cache).map(textOf).join()).not.toContain('secret');
  }
  const modes = [cache.folder, ...entriesIn(cache)].map((path) => fs.statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600]);
});

test('the command keeps rows, but not for a gate or with --no-cache', async () => {
  const [folder, home] = [writeFiles(scratch(), upgradeStory().files), scratch()];
  const later = `data:text/javascript,Date.now=()=>${Date.now()}`;
  const run = (...flags) =>
    node(['--import', later, CLI, 'audit', folder, ...flags], { env: { THINKSPAN_HOME: home } });
  const [uncached] = await Promise.all([
    run('--no-cache'),
    run('--max-missing', '0'),
    run('--max-unexplained', '0'),
  ]);
  expect(fs.readdirSync(home)).toEqual([]);
  await run();
  expect(fs.readdirSync(join(home, 'cache'))).toHaveLength(2);
  expect(await run()).toEqual(uncached);
});

import { existsSync, readFileSync, utimesSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { AGENTS } from '@thinkspan/agents';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { text } from '../../../examples/scripted-api.js';
import { hasSamples, NO_SAMPLES, scratch, writeFiles } from '../../../test/support/files.js';
import { tool, traceRequest, turn } from '../../../test/support/otlp.js';
import { thinkspan } from '../../../test/support/processes.js';
import { REPORTED_SAMPLES, TRANSCRIPT_SAMPLES } from '../../../test/support/samples.js';
import { spansOfLines } from '../../../test/support/servers.js';
import {
  HOSTILE,
  hostileTranscript,
  toLines,
  Transcript,
  upgradeStory,
} from '../../../test/support/transcripts.js';

const { remedies } = AGENTS['claude-code'];
const folderOf = (files) => writeFiles(scratch(), files);
const audit = (...args) => thinkspan(['audit', ...args]);
const findings = async (...args) => ({
  ...JSON.parse((await audit('--format', 'json', ...args)).stdout),
  inputs: undefined,
});

const { before, files } = upgradeStory();
const story = folderOf(files);

async function expectSameFromSpans(path, fromTranscripts) {
  const spans = join(scratch(), 'spans.jsonl');
  await thinkspan(['export', path, '--out', spans]);
  // A line that could not be read leaves no span behind.
  expect(await findings(spans)).toEqual({ ...fromTranscripts, skippedLines: 0 });
  expect(await findings(spans, path)).toEqual(fromTranscripts);
}

describe.skipIf(!hasSamples)(hasSamples ? 'the samples' : NO_SAMPLES, () => {
  test.each(TRANSCRIPT_SAMPLES)(
    '%s has its expected totals, and so have its spans',
    async (_name, path, expected) => {
      const found = await findings(path);
      expect(found).toMatchObject(expected);
      await expectSameFromSpans(path, found);
    },
  );

  test.each(REPORTED_SAMPLES)('%s is read rightly', async (_name, path, expected, rules) => {
    const found = await findings(path);
    expect(found).toMatchObject(expected);
    await expectSameFromSpans(path, found);
    const spans = spansOfLines((await thinkspan(['export', path, '--out', '-'])).stdout);
    for (const { where = {}, has = {}, everySpanStartsAfter = '2000-01-01' } of rules) {
      const chosen = spans.filter(({ attributes }) =>
        Object.entries(where).every(([name, value]) => attributes[name] === value),
      );
      expect(chosen).not.toEqual([]);
      for (const { attributes, startTimeUnixNano } of chosen) {
        expect(Object.fromEntries(Object.keys(has).map((name) => [name, attributes[name] ?? null]))).toEqual(
          has,
        );
        expect(Number(startTimeUnixNano) / 1e6).toBeGreaterThan(Date.parse(everySpanStartsAfter));
      }
    }
  });
});

test('the findings are the same from transcripts and from their spans', async () => {
  const found = await findings(story);
  expect(found).toMatchObject({
    version: 1,
    turns: 11,
    toolCalls: 6,
    sessions: 2,
    visibility: { full: 0, summarized: 2, encrypted: 3, withheld: 0, none: 6, unknown: 0 },
    coverage: 0.4,
    tokens: { input: 1107, output: 558, reasoning: 160 },
    hidden: { tokens: 80, turnsWithoutCount: 1 },
    causes: [{ cause: 'unrecorded', turns: 3, remedy: remedies.unrecorded }],
    unexplainedTools: [
      { name: 'Bash', calls: 1, sensitive: true },
      { name: 'Read', calls: 2, sensitive: false },
    ],
    byProject: [
      { name: 'blog', missing: 3 },
      { name: 'shop', readable: 2 },
    ],
  });
  await expectSameFromSpans(story, found);
});

test('input that is large enough to be read on threads gives the same rows and problems', async () => {
  const copies = { ...files, 'copy.jsonl': `${before.text}broken\n${new Transcript().exchange().text}` };
  const padding = toLines([{ type: 'progress', sessionId: 'any', data: 'x'.repeat(13 * 1024 * 1024) }]);
  const padded = Object.fromEntries(Object.entries(copies).map(([name, lines]) => [name, lines + padding]));
  const folder = scratch();
  const small = await audit(writeFiles(folder, copies), '--format', 'csv');
  expect(small.stderr).toContain('copy.jsonl:11');
  // Each thread runs what the process preloads.
  const probe = `if (!require('node:worker_threads').isMainThread) require('node:fs').writeFileSync(__filename + '.ran', '');`;
  const preload = join(writeFiles(scratch(), { 'probe.cjs': probe }), 'probe.cjs');
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };
  expect(await thinkspan(['audit', writeFiles(folder, padded), '--format', 'csv'], { env })).toEqual(small);
  expect(existsSync(`${preload}.ran`)).toBe(availableParallelism() > 1);
});

test('--since passes over a log only if both its file and its last line are older', async () => {
  const folder = writeFiles(scratch(), { 'old.jsonl': `broken\n${before.text}` });
  utimesSync(join(folder, 'old.jsonl'), 0, 0);
  expect(await findings(folder, '--since', '2026-03-01')).toMatchObject({ turns: 4, skippedLines: 1 });
  expect(await findings(folder, '--since', '2026-03-02')).toMatchObject({ turns: 0, skippedLines: 0 });
});

test('the terminal report is plain when piped, and fits 80 columns', async () => {
  const { code, stdout, stderr } = await thinkspan(['audit', story], { env: { CI: '1' } });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout.split('\n')[0]).toBe('Of 5 turns that reasoned, 2 left a readable summary: coverage is 40%.');
  expect(stdout.replace(/\s+/g, ' ')).toContain(remedies.unrecorded);
  expect(stdout).toMatch(/^([ -~]{0,80}\n)+$/);
});

test.each([
  [['--since', '2026-03-02'], 7],
  [['--until', '2026-03-02T01:00+02:00'], 4],
  [['--since', '1h'], 0],
  [['--session', before.id.slice(0, 8)], 4],
  [['--project', 'blog'], 7],
  [['--model', 'HAIKU'], 2],
])('the filter %j leaves %i turns', async (filter, turns) => {
  expect(await findings(story, ...filter)).toMatchObject({ turns });
});

test('the CSV has a row for each turn and tool call', async () => {
  const rows = parse((await audit(story, '--format', 'csv')).stdout, { columns: true });
  expect(rows).toHaveLength(17);
  expect(rows.find((row) => row.model === 'claude-haiku-5' && row.kind === 'tool')).toMatchObject({
    tool: 'Bash',
    missing: 'true',
    cause: 'unrecorded',
    outcome: 'ok',
    project: 'blog',
  });
});

test("an app's spans count each response once, failures apart, and ours before the Collector's", async () => {
  const response = (id) => ({ 'gen_ai.response.id': id });
  const spans = [
    turn('unknown', 'not_instrumented', 5, { ...response('a'), 'thinkspan.source': 'collector' }),
    turn('withheld', 'no_block', 5, response('a')),
    turn('withheld', 'no_block', 5, response('a')),
    turn('unknown', 'request_failed'),
    turn('newer-value', 'newer-cause', 5, response('b')),
    tool('Bash', 'withheld', 'no_block', 'denied'),
    { 'http.route': '/' },
  ];
  expect(await findings(folderOf({ 'spans.json': JSON.stringify(traceRequest(spans)) }))).toMatchObject({
    turns: 2,
    failedRequests: 1,
    visibility: { withheld: 1, unknown: 1 },
    unexplainedTools: [],
    byProject: [{ name: 'app' }],
  });
});

test('responses that share an id are each counted, unless a second source reports them too', async () => {
  const same = (source) =>
    turn('encrypted', 'model_default', 5, { 'gen_ai.response.id': 'x', 'thinkspan.source': source });
  const requests = ['fetch', 'anthropic-sdk', 'fetch', 'fetch'].map((source, index) =>
    traceRequest([same(source)], { end: 1e12 + index }),
  );
  expect(await findings(folderOf({ 'spans.jsonl': toLines(requests) }))).toMatchObject({ turns: 3 });
});

test('a cause has the remedy of each API in which it was found', async () => {
  const spans = ['openai-responses', 'openai-responses', 'gemini', undefined].map((api) =>
    turn('encrypted', 'model_default', 5, { 'thinkspan.api': api }),
  );
  const folder = folderOf({ 'spans.json': JSON.stringify(traceRequest(spans)) });
  expect((await findings(folder)).causes).toMatchObject([
    {
      turns: 4,
      remedies: [
        { origin: 'OpenAI Responses', turns: 2, remedy: expect.stringContaining('reasoning.summary') },
        { origin: 'Anthropic Messages', turns: 1, remedy: expect.stringContaining('thinking.display') },
        { origin: 'Gemini generateContent', turns: 1, remedy: expect.stringContaining('includeThoughts') },
      ],
    },
  ]);
  expect((await audit(folder)).stdout).toMatch(/^ +OpenAI Responses: Set .*reasoning\.summary/m);
});

describe('--max-missing', () => {
  const plain = folderOf({ 'session.jsonl': new Transcript().prompt().turn([text('Hi.')]).text });
  test.each([
    [[story, '--max-missing', '60'], 0, 'passed: reasoning is missing in 60%'],
    [[story, '--max-missing', '59.9%'], 1, 'failed: reasoning is missing in 60%'],
    [[plain, '--max-missing', '0'], 0, 'passed: no turn is known to have reasoned'],
    [[story, '--max-missing', '100', '--project', 'other'], 1, 'failed: no turns were found'],
  ])('case %#', async (args, code, message) => {
    expect(await audit(...args)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  });
});

describe("users' text stays text", () => {
  const folder = folderOf({
    'session.jsonl': hostileTranscript().text,
    'a\u001b[2J.jsonl': `${new Transcript().prompt().text}broken`,
  });
  const ACTIVE = /[^\n\P{Cc}]|\p{Bidi_Control}/u;

  test.each(['table', 'json', 'csv'])(
    'with no control character in the %s, or in a warning',
    async (format) => {
      const { stdout, stderr } = await audit(folder, '--format', format);
      expect(stdout).toContain('=1+1');
      expect(stderr).toContain('a\\u001b[2J.jsonl:2');
      expect(stdout + stderr).not.toMatch(ACTIVE);
    },
  );

  test('unchanged in the JSON', async () => {
    expect((await findings(folder)).unexplainedTools[0].name).toBe(HOSTILE);
  });

  test('with no formula in the CSV, however a spreadsheet splits it', async () => {
    const { stdout } = await audit(folder, '--format', 'csv');
    expect(
      parse(stdout)
        .flat()
        .filter((cell) => /^[=+\-@]/.test(cell)),
    ).toEqual([]);
    expect(stdout.replace(/"[^"]*"/g, '')).not.toContain(';');
  });
});

test('a report holds content only with --content, whatever the environment says', async () => {
  const env = { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' };
  const spans = join(scratch(), 'spans.jsonl');
  await thinkspan(['export', story, '--out', spans], { env });
  for (const path of [story, spans]) {
    const page = async (...flags) =>
      (await thinkspan(['audit', path, '--format', 'html', ...flags], { env })).stdout;
    expect(await page()).not.toMatch(/SUMMARY|ARGUMENT/);
    expect(await page('--content')).toMatch(/ARGUMENT.*SUMMARY/s);
  }
});

describe('a mistake gets a message that names its cause', () => {
  const folder = folderOf({
    'empty/notes.txt': '',
    'table.csv': 'a,b\n1,2\n',
    'events.jsonl': toLines([{ type: 'click' }]),
    'pretty.json': JSON.stringify(before.records, null, 2),
    'wide.jsonl': Buffer.from(`\ufeff${before.text}`, 'utf16le'),
    'old-mac.jsonl': before.text.replaceAll('\n', '\r'),
    'session.jsonl': before.text,
  });
  test.each([
    [['empty'], 'Found nothing to read in empty'],
    [['absent'], 'there is no such file or folder'],
    [['table.csv'], 'neither OTLP/JSON lines nor a log of'],
    [['events.jsonl'], 'neither OTLP/JSON lines nor a log of'],
    [['pretty.json'], 'does not have one JSON object on each line'],
    [['wide.jsonl'], 'it is not UTF-8 text'],
    [['old-mac.jsonl'], 'bare carriage return'],
    [['--journal'], 'There is no journal'],
    [['--fromat', 'csv'], "unknown option '--fromat'"],
    [['--format', 'pdf'], 'Allowed choices are table, json, csv, html'],
    [['--since', '01/02/2026'], 'such as 2026-01-31'],
    [['--since', '2026-02-30'], 'such as 2026-01-31'],
    [['--max-missing', '101'], 'from 0 to 100'],
    [['--content'], 'goes with --format html'],
    [['session.jsonl', '--out', 'absent/report.txt'], 'no such file or directory'],
    [['session.jsonl', '--out', 'session.jsonl'], 'is a record, and is not overwritten'],
  ])('%j', async (args, message) => {
    expect(await thinkspan(['audit', ...args], { cwd: folder })).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
    expect(readFileSync(join(folder, 'session.jsonl'), 'utf8')).toBe(before.text);
  });
});

import { chmodSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { alerts, DEFAULT_SETTINGS } from '@thinkspan/stack';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseSettings } from '../src/settings.js';
import { ROOT, scratch, writeFiles } from '../../../test/support/files.js';
import { CLI, run, thinkspan } from '../../../test/support/processes.js';

const RULES = 'collector-config/prometheus/rules.yaml';
const TARGETS = 'collector-config/prometheus/targets.json';
const DIGESTS = '.thinkspan-digests.json';
const configPaths = (folder) =>
  readdirSync(join(folder, 'collector-config'), { recursive: true }).map((name) =>
    join('collector-config', name),
  );
const stackPaths = (folder) =>
  [
    'docker-compose.yml',
    ...configPaths(folder).filter((path) => statSync(join(folder, path)).isFile()),
  ].sort();
const read = (folder, path) => readFileSync(join(folder, path), 'utf8');
const configure = (folder, settings) => writeFiles(folder, { 'thinkspan.json': JSON.stringify(settings) });
const stack = (...args) => thinkspan(['stack', ...args]);

test("a new folder gets every default and the repository's own files, and follows later edits", async () => {
  const folder = join(scratch(), 'my stack');
  expect(await stack(folder)).toMatchObject({ code: 0 });
  expect(JSON.parse(read(folder, 'thinkspan.json'))).toEqual(DEFAULT_SETTINGS);
  expect(stackPaths(folder)).toEqual(stackPaths(ROOT));
  expect(parse(read(folder, 'docker-compose.yml')).name).toBe('thinkspan');
  for (const path of stackPaths(ROOT)) expect(read(folder, path), path).toBe(read(ROOT, path));
  expect((await stack(folder)).stderr).toContain('is up to date');

  configure(folder, { projectName: '2026', retentionDays: 7, jaegerUrl: 'https://jaeger.example' });
  expect(await stack(folder)).toMatchObject({ code: 0 });
  expect(parse(read(folder, 'docker-compose.yml')).name).toBe('2026');
  expect(read(folder, 'docker-compose.yml')).toContain('retention.time=7d');
  expect(read(folder, 'collector-config/jaeger/jaeger.yaml')).toContain('spans: 168h');
  for (const path of stackPaths(folder))
    expect(read(folder, path), path).not.toContain(DEFAULT_SETTINGS.jaegerUrl);
});

test('an edited file is kept, and stops an update of it until that is forced', async () => {
  const folder = scratch();
  await stack(folder);
  writeFiles(folder, { [RULES]: 'my rules', [TARGETS]: 'my targets' });
  expect(await stack(folder)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`Kept your changes to ${RULES}`),
  });

  configure(folder, { retentionDays: 7, thresholds: { hiddenTokens: { max: 77 } } });
  expect(await stack(folder)).toMatchObject({ code: 2, stderr: expect.stringContaining(RULES) });
  expect(read(folder, RULES)).toBe('my rules');
  expect(read(folder, 'docker-compose.yml')).toContain('retention.time=30d');

  expect(await stack(folder, '--force')).toMatchObject({ code: 0 });
  expect(read(folder, RULES)).toContain('> 77');
  expect([`${RULES}.bak`, TARGETS].map((path) => read(folder, path))).toEqual(['my rules', 'my targets']);
});

test('a stack that lost its settings is not reset, and one that lost its digests says so', async () => {
  const folder = configure(scratch(), { retentionDays: 90 });
  await stack(folder);
  rmSync(join(folder, 'thinkspan.json'));
  expect(await stack(folder)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('thinkspan.json is missing'),
  });

  configure(folder, { retentionDays: 60 });
  rmSync(join(folder, DIGESTS));
  const { code, stderr } = await stack(folder);
  expect(code).toBe(2);
  expect(stderr).toContain(`${DIGESTS}, which shows whether you changed them, is missing`);
  expect(stderr).not.toContain('your changes');
  expect(read(folder, 'docker-compose.yml')).toContain('retention.time=90d');
});

test.skipIf(process.platform === 'win32')(
  'containers can read the files under a strict umask, and an edited file keeps its mode',
  async () => {
    const folder = scratch();
    const mode = (path) => (statSync(join(folder, path)).mode & 0o777).toString(8);
    await run('sh', ['-c', 'umask 077 && exec "$@"', 'sh', process.execPath, CLI, 'stack', folder]);
    expect(mode('collector-config')).toBe('755');
    for (const path of configPaths(folder))
      expect(mode(path), path).toBe(statSync(join(folder, path)).isFile() ? '644' : '755');

    writeFiles(folder, { [TARGETS]: 'my secret' });
    for (const path of [RULES, TARGETS]) chmodSync(join(folder, path), 0o600);
    await stack(folder);
    expect([RULES, TARGETS].map(mode)).toEqual(['644', '600']);
  },
);

test('a file that Compose would read in place of the stack is named', async () => {
  const folder = writeFiles(scratch(), { 'compose.yaml': 'services: {}' });
  expect(await stack(folder)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`Compose will read ${join(folder, 'compose.yaml')}`),
  });
});

test.each([
  ['', 'the name of the folder is empty'],
  ['notes', 'notes is not a folder'],
  ['notes/stack', 'notes is not a folder'],
])('the folder %j is refused', async (name, message) => {
  const cwd = writeFiles(scratch(), { notes: '' });
  expect(await thinkspan(['stack', name], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect(readdirSync(cwd)).toEqual(['notes']);
});

test.each([
  ["another project's file", { 'docker-compose.yml': 'services: {}' }, 'docker-compose.yml'],
  ['broken JSON', { 'thinkspan.json': '{"retentionDays": 7,}' }, 'thinkspan.json is not valid JSON'],
  ['a wrong key', { 'thinkspan.json': '{"retention": 7}' }, 'retention is not a setting'],
  [
    'a repeated key',
    { 'thinkspan.json': '{"thresholds": {"eventWindow": "5m", "eventWindow": "9m"}}' },
    'thresholds.eventWindow is set twice',
  ],
  ['UTF-16', { 'thinkspan.json': Buffer.from('\ufeff{}', 'utf16le') }, 'looks like UTF-16'],
  ['a folder in place of the settings', { 'thinkspan.json/x': '' }, 'thinkspan.json is a folder'],
  ['a folder in place of a file', { [`${RULES}/x`]: '' }, 'rules.yaml is a folder'],
  ['a file in place of a folder', { 'collector-config/grafana': '' }, 'grafana is not a folder'],
])('%s is named, and nothing is written', async (_what, files, message) => {
  const folder = writeFiles(scratch(), files);
  const before = readdirSync(folder, { recursive: true });
  expect(await stack(folder)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(readdirSync(folder, { recursive: true })).toEqual(before);
});

test.each([
  [[], 'its content must be an object, not []'],
  [{ thresholds: null }, 'thresholds must be an object, not null'],
  [
    { thresholds: { coverage: { dorp: 1 } } },
    'thresholds.coverage.dorp is not a setting. The keys here are window,',
  ],
  [{ thresholds: { coverage: { drop: 20 } } }, 'thresholds.coverage.drop must be a share'],
  [{ thresholds: { eventWindow: '10 minutes' } }, 'thresholds.eventWindow must be minutes'],
  [{ thresholds: { eventWindow: '10000m' } }, 'from 1 to 9999'],
  [{ thresholds: { eventWindow: '31d' } }, 'thresholds.eventWindow (31d) is longer than retentionDays (30)'],
  [
    { retentionDays: 2, thresholds: { hiddenTokens: { window: '49h' } } },
    'hiddenTokens.window (49h) is longer',
  ],
  [{ retentionDays: 2, thresholds: { unknown: { window: '2881m' } } }, 'unknown.window (2881m) is longer'],
  [{ thresholds: { sendAfterFetch: { window: '31d' } } }, 'sendAfterFetch.window (31d) is longer'],
  [{ retentionDays: 1 }, 'coverage.window plus baseline (30m + 1d) is longer than retentionDays (1)'],
  [{ projectName: 'My stack' }, 'projectName must be lowercase'],
  [
    { jaegerUrl: 'https://me:secret@jaeger.example' },
    'no user, password, query or fragment, not "https://***@jaeger.example"',
  ],
  [{ runbookUrl: 'https://token@wiki.example' }, 'runbookUrl must be'],
  [{ runbookUrl: 'https://wiki.example/view?page=1' }, 'runbookUrl must be'],
  [{ retentionDays: '7' }, 'retentionDays must be a whole number from 1 to 3650, not "7"'],
  [{ jaegerUrl: 'jaeger:16686' }, 'jaegerUrl must be an http or https URL'],
  [{ teamAttribute: 'my "team"' }, 'teamAttribute must be'],
])('the settings %j are refused', (settings, message) => {
  expect(() => parseSettings(settings, 'thinkspan.json')).toThrow(message);
});

test('the settings that version 0.1 wrote still open, and the user is told what replaces sensitiveTools', async () => {
  const text = read(import.meta.dirname, 'fixtures/released-thinkspan.json');
  const folder = writeFiles(scratch(), { 'thinkspan.json': text });
  expect(await stack(folder)).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/sensitiveTools is no longer used.*THINKSPAN_SENSITIVE_TOOLS/s),
  });
  expect(read(folder, 'thinkspan.json')).toBe(text);
  expect(read(folder, RULES)).toBe(read(ROOT, RULES));
  expect((await stack(configure(folder, {}))).stderr).not.toContain('sensitiveTools');
});

test("each alert's link to Jaeger reaches back past that alert's window", () => {
  const thresholds = {
    eventWindow: '3h',
    coverage: { window: '90m' },
    hiddenTokens: { window: '2d' },
    unknown: { window: '5m' },
    sendAfterFetch: { window: '2h' },
  };
  // The longest window is just as long as the data is kept, which is allowed.
  const links = alerts(parseSettings({ retentionDays: 2, thresholds }, 'thinkspan.json'))
    .filter(({ tracesUrl }) => tracesUrl)
    .map(({ name, tracesUrl }) => [name, new URL(tracesUrl).searchParams.get('lookback')]);
  expect(Object.fromEntries(links)).toEqual({
    ThinkspanReasoningMissing: '4h',
    ThinkspanCoverageDropped: '3h',
    ThinkspanSensitiveToolUnexplained: '{{ if $labels.late }}172h{{ else }}4h{{ end }}',
    ThinkspanSendAfterFetch: '{{ if $labels.late }}171h{{ else }}3h{{ end }}',
    ThinkspanHiddenTokensHigh: '49h',
    ThinkspanHiddenReasoningHitLimit: '4h',
    ThinkspanTooManyUnknown: '2h',
    ThinkspanReasoningDropped: '2h',
    ThinkspanModelSwapped: '2h',
  });
});

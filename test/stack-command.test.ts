import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_SETTINGS, stackFiles } from '@thinkspan/stack';
import { expect, test } from 'vitest';
import { parseSettings } from '../packages/stack/src/settings.js';
import { ROOT, scratch, writeFiles } from './support/files.js';
import { thinkspan } from './support/processes.js';

const RULES = 'collector-config/prometheus/rules.yaml';
const TARGETS = 'collector-config/prometheus/targets.json';
const read = (folder, path) => readFileSync(join(folder, path), 'utf8');
const configure = (folder, settings) => writeFiles(folder, { 'thinkspan.json': JSON.stringify(settings) });
const stack = (...args) => thinkspan(['stack', ...args]);

test("a new folder gets every default and the repository's own files, and follows later edits", async () => {
  const folder = join(scratch(), 'my stack');
  expect(await stack(folder)).toMatchObject({ code: 0 });
  expect(JSON.parse(read(folder, 'thinkspan.json'))).toEqual(DEFAULT_SETTINGS);
  for (const path of Object.keys(stackFiles(DEFAULT_SETTINGS, ROOT)))
    expect(read(folder, path), path).toBe(read(ROOT, path));
  expect((await stack(folder)).stderr).toContain('is up to date');

  configure(folder, { retentionDays: 7, jaegerUrl: 'https://jaeger.example' });
  expect(await stack(folder)).toMatchObject({ code: 0 });
  expect(read(folder, 'docker-compose.yml')).toContain('retention.time=7d');
  expect(read(folder, 'collector-config/jaeger/jaeger.yaml')).toContain('spans: 168h');
  for (const path of Object.keys(stackFiles(DEFAULT_SETTINGS, ROOT)))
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

test.each([
  ["another project's file", { 'docker-compose.yml': 'services: {}' }, 'docker-compose.yml'],
  ['broken JSON', { 'thinkspan.json': '{"retentionDays": 7,}' }, 'thinkspan.json is not valid JSON'],
  ['a wrong key', { 'thinkspan.json': '{"retention": 7}' }, 'retention is not a setting'],
])('%s is named, and nothing is written', async (_what, files, message) => {
  const folder = writeFiles(scratch(), files);
  expect(await stack(folder)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(existsSync(join(folder, 'collector-config'))).toBe(false);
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
  [{ thresholds: { sensitiveTools: 'bash(' } }, 'thresholds.sensitiveTools must be'],
  [{ thresholds: { sensitiveTools: '(?!read)' } }, 'thresholds.sensitiveTools must be'],
  [{ retentionDays: '7' }, 'retentionDays must be a whole number from 1 to 3650, not "7"'],
  [{ jaegerUrl: 'jaeger:16686' }, 'jaegerUrl must be an http or https URL'],
  [{ teamAttribute: 'my "team"' }, 'teamAttribute must be'],
])('the settings %j are refused', (settings, message) => {
  expect(() => parseSettings(settings, 'thinkspan.json')).toThrow(message);
});

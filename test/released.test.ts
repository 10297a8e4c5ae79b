// Pins the public contract. The files in fixtures/released were written by the build of commit 67c6f6a.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { ROOT } from './support/files.js';
import { thinkspan } from './support/processes.js';
import { spansOfLines } from './support/servers.js';

const FOLDER = join(ROOT, 'test/fixtures/released');
const TRANSCRIPTS = join(FOLDER, 'transcripts');
const read = (name) => readFileSync(join(FOLDER, name), 'utf8');
const names = JSON.parse(read('names.json'));
const load = (entry) => createRequire(import.meta.url)(join(ROOT, `dist/${entry}.cjs`));

test.each(Object.entries(names.exports))('the entry %s has its exports', (entry, exported) => {
  expect(Object.keys(load(entry))).toEqual(expect.arrayContaining(exported));
});

test.each(Object.entries(names.flags))('thinkspan %s has its flags', async (command, flags) => {
  const { stdout } = await thinkspan([...command.split(' '), '--help']);
  expect(stdout).toContain(`Usage: thinkspan ${command}`);
  expect(stdout.match(/--[a-z-]+/g)).toEqual(expect.arrayContaining(flags));
});

test('attributes, causes and visibilities keep their names', () => {
  const { ATTR, CAUSES, VISIBILITIES } = load('index');
  expect(ATTR).toMatchObject(names.attributes);
  expect(Object.keys(VISIBILITIES)).toEqual(names.visibilities);
  for (const [cause, visibility] of Object.entries(names.causes))
    expect(CAUSES[cause]).toMatchObject({ visibility, when: expect.any(String), remedy: expect.any(String) });
});

test("a transcript's spans keep their ids, times and attributes", async () => {
  const byId = (lines) => Object.fromEntries(spansOfLines(lines).map((span) => [span.spanId, span]));
  const released = byId(read('spans.jsonl'));
  const today = byId((await thinkspan(['export', TRANSCRIPTS, '--out', '-'])).stdout);
  expect(Object.keys(today).sort()).toEqual(Object.keys(released).sort());
  expect(today).toMatchObject(released);
});

test.each([TRANSCRIPTS, join(FOLDER, 'spans.jsonl')])(
  'the audit of %s keeps its keys and columns',
  async (path) => {
    const { causes, ...findings } = JSON.parse(read('findings.json'));
    expect(JSON.parse((await thinkspan(['audit', path, '--format', 'json'])).stdout)).toMatchObject({
      ...findings,
      // A change now needs more turns on each side than these logs have.
      changes: [],
      causes: causes.map((cause) => ({ ...cause, remedy: expect.any(String) })),
    });
    const rows = parse(read('rows.csv'));
    const today = parse((await thinkspan(['audit', path, '--format', 'csv'])).stdout);
    expect(today.map((row) => row.slice(0, rows[0].length)).sort()).toEqual(rows.sort());
  },
);

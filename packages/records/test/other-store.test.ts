// A store that is no folder of logs: one file holds every session and a secret, and its rows change in place.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AGENTS } from '@thinkspan/agents';
import { auditInputs } from '@thinkspan/audit/read';
import { readSettings } from '@thinkspan/core';
import { SpanExport } from '@thinkspan/exporter';
import { findInputs } from '@thinkspan/records';
import { InputExporter, watchFiles } from '@thinkspan/records/export';
import { text } from '../../../examples/scripted-api.js';
import { scratch } from '../../../test/support/files.js';
import { Transcript } from '../../../test/support/transcripts.js';
import { SourceList } from '../../evidence/src/seal/source-list.js';
import { writeSpans } from '../../evidence/src/seal/write-spans.js';

const options = {
  settings: readSettings({}),
  filters: {},
  onProblem: ({ reason }) => expect.unreachable(reason),
};

function setUp() {
  const folder = scratch();
  const file = join(folder, 'all.db');
  const logs = [new Transcript().exchange(), new Transcript().exchange()];
  const save = (path = file) =>
    writeFileSync(path, `SECRET${JSON.stringify(logs.map(({ records }) => records))}`);
  const rowsOf = (log) => logs[Number(log.split('#')[1])].records;
  const sessionOf = (path) => ({ agent: 'other', path, hasMain: true, subagents: [] });
  const all = () => logs.map((_log, index) => sessionOf(`${file}#${index}`));
  const store = {
    claims: (path) => path.startsWith(file),
    companionsOf: () => [`${file}-wal`],
    sessionsIn: (files) => (files.length > 0 ? all() : []),
    changedBy: all,
    sizeOf: () => 1,
    filesOf: () => [],
    open: (path) => ({ path, changesInPlace: true, read: () => rowsOf(path), wasRewritten: () => true }),
  };
  AGENTS.other = { ...AGENTS['claude-code'], name: 'other', store };
  onTestFinished(() => delete AGENTS.other);
  save();
  return { folder, file, logs, save };
}

test('its sessions are found and audited', async () => {
  const auditor = await auditInputs(findInputs([setUp().folder], options.onProblem), options);
  expect(auditor.findings({})).toMatchObject({ sessions: 2, turns: 4 });
});

test('it is followed through its write-ahead log', async () => {
  const { file, logs, save } = setUp();
  const write = async (spans) => ({ written: spans.length, skipped: 0 });
  const output = new SpanExport({ has: () => false, write });
  save(`${file}-wal`);
  const watch = await watchFiles([file], options.onProblem);
  onTestFinished(() => watch.close());
  const exporter = new InputExporter(findInputs([file], options.onProblem), output, options);
  await exporter.exportAll(() => undefined);
  expect(output.written).toBe(8);

  logs[1].prompt().turn([text('More.')]);
  save(`${file}-wal`);
  const stop = new AbortController();
  await watch.follow(async (changed) => {
    await exporter.exportChanged(changed);
    if (changed.length > 0) stop.abort();
  }, stop.signal);
  expect(output.written).toBe(10);
});

test('a bag gets its spans, and never its file', async () => {
  const [{ folder }, bag] = [setUp(), scratch()];
  const list = new SourceList(bag, [], { ...options, withLogs: true, showPath: String });
  const [path, inputs] = [join(bag, 'spans.jsonl'), findInputs([folder], options.onProblem)];
  const written = await writeSpans(path, inputs, list, { ...options, onProgress: () => undefined });
  expect(written).toMatchObject({ spans: 8, unwitnessedPrompts: 2 });
  expect(list.sources).toEqual([]);
  expect(readFileSync(path, 'utf8')).not.toContain('SECRET');
});

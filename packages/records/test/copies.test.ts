import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CopyChooser } from '@thinkspan/records';
import { text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { sealed, signer } from '../../../test/support/evidence.js';
import { scratch, writeFiles } from '../../../test/support/files.js';
import { thinkspan } from '../../../test/support/processes.js';
import { spansOfLines } from '../../../test/support/servers.js';
import { Transcript } from '../../../test/support/transcripts.js';

const call = toolUse('Bash');
const session = new Transcript()
  .prompt()
  .turn([thinking('Why.'), call])
  .result(call);
const since = new Date(session.now + 1).toISOString();
const log = session.turn([thinking('Why.'), text('Done.')]).text;
const blanked = log.replaceAll('Why.', '');
const marks = (lines) =>
  spansOfLines(lines).flatMap(({ attributes }) => attributes['thinkspan.reasoning.visibility'] ?? []);
const exported = async (...args) => (await thinkspan(['export', ...args, '--out', '-'])).stdout;

test.each([
  ['first', () => ({ 'a.jsonl': blanked, 'b.jsonl': log })],
  ['last', () => ({ 'a.jsonl': log, 'b.jsonl': blanked })],
  [
    'before spans',
    async () => ({
      'a.jsonl': blanked,
      'b.jsonl': await exported(writeFiles(scratch(), { 'a.jsonl': log })),
    }),
  ],
])(
  'a copy with blanked thinking that is read %s loses in an audit, an export and a bag',
  async (_when, files) => {
    const folder = writeFiles(scratch(), await files());
    const findings = JSON.parse((await thinkspan(['audit', folder, '--format', 'json'])).stdout);
    expect(findings).toMatchObject({ turns: 2, readable: 2, actions: { total: 1, readable: 1 } });
    const all = ['summarized', 'summarized', 'summarized'];
    expect(marks(await exported(folder))).toEqual(all);
    expect(marks((await sealed(folder, signer())).read('data/spans.jsonl'))).toEqual(all);
  },
);

test('a time filter takes the same turns of a prompt in an export as in a bag, with their root', async () => {
  const path = join(writeFiles(scratch(), { 'a.jsonl': log }), 'a.jsonl');
  const spans = spansOfLines(await exported(path, '--since', since));
  expect(spans.map(({ attributes }) => attributes['gen_ai.operation.name'])).toEqual([
    'chat',
    'invoke_agent',
  ]);
  expect(spansOfLines((await sealed(path, signer(), '--since', since)).read('data/spans.jsonl'))).toEqual(
    spans,
  );
});

test.each([
  ['on disk', () => scratch()],
  ['in memory, where no temporary file can be made', () => join(scratch(), 'absent')],
])('the fuller copy wins however late it comes, and a cut one never does: %s', (_where, folder) => {
  vi.stubEnv('TMPDIR', folder());
  onTestFinished(() => vi.unstubAllEnvs());
  const copies = new CopyChooser({ size: 'content' });
  const offered = [
    ...Array.from({ length: 3000 }, (_, index) => ({ spanId: String(index), visibility: 'withheld' })),
    { spanId: '0', visibility: 'summarized' },
    { spanId: '1', visibility: 'encrypted' },
    { spanId: '2', visibility: 'summarized', isIncompleteCopy: true },
  ];
  const chosen = [...offered.filter((item) => copies.add(item)), ...copies.drain()];
  expect(chosen).toHaveLength(3000);
  expect(chosen.filter(({ visibility }) => visibility !== 'withheld')).toEqual([
    { spanId: '0', visibility: 'summarized' },
    { spanId: '1', visibility: 'encrypted' },
  ]);
});

test('rows past the head that stays in memory keep their order', () => {
  const copies = new CopyChooser({ size: 'row' });
  const ids = Array.from({ length: 53_000 }, (_, index) => String(index));
  for (const spanId of ids) copies.add({ spanId, visibility: 'withheld' });
  expect([...copies.drain()].map(({ spanId }) => spanId).join()).toBe(ids.join());
});

test('spans that waited on disk, from a log or a file of spans, come out as they went in', async () => {
  const between = new Transcript();
  for (let index = 0; index < 300; index++) between.exchange();
  const temporary = scratch();
  const env = { TMPDIR: temporary, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' };
  const run = async (files) =>
    (await thinkspan(['export', writeFiles(scratch(), files), '--out', '-'], { env })).stdout;
  const byId = (lines) => new Map(spansOfLines(lines).map((span) => [span.spanId, span]));
  const lines = await run({ 'a.jsonl': blanked, 'b.jsonl': between.text, 'c.jsonl': log });
  expect(marks(lines).filter((mark) => mark === 'summarized')).toHaveLength(3);
  expect(spansOfLines(lines)).toHaveLength(1204);
  expect(byId(await run({ 'spans.jsonl': lines }))).toEqual(byId(lines));
  expect(readdirSync(temporary)).toEqual([]);
});

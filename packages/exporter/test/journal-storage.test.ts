import { hash } from 'node:crypto';
import { appendFileSync, cpSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, scratch } from '../../../test/support/files.js';
import { DOWN, setUpJournal } from '../../../test/support/journal.js';
import { createApp, eventually, run } from '../../../test/support/processes.js';
import { spansOfLines, startReceiver } from '../../../test/support/servers.js';

test('a span is on disk, as plain OTLP/JSON, when end() returns', async () => {
  const { runApp, files } = await setUpJournal();
  await runApp('end(2, { answer: 42 }); process.kill(process.pid, "SIGKILL")');
  expect(spansOfLines(readFileSync(files()[0], 'utf8'))).toMatchObject([
    { attributes: { answer: 42 } },
    { name: 'span' },
  ]);
});

test('the journal is private, and holds no credentials', async () => {
  const { runApp, files, receiver } = await setUpJournal();
  const endpoint = `${receiver.url.replace('//', '//user:SECRET@')}/v1/traces?key=SECRET`;
  const { stderr } = await runApp('end(1); process.exit()', {
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: endpoint,
    OTEL_EXPORTER_OTLP_HEADERS: 'key=SECRET',
  });
  expect(files(/./).filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  expect(stderr + files(/\.json/).map((path) => path + readFileSync(path, 'utf8'))).not.toContain('SECRET');
});

test('spans go only to the destination that they were meant for', async () => {
  const [{ runApp, flush, arrived }, other] = [await setUpJournal(), await startReceiver()];
  const elsewhere = { OTEL_EXPORTER_OTLP_ENDPOINT: other.url };
  const tenant = { OTEL_EXPORTER_OTLP_HEADERS: 'tenant=a' };
  await runApp('end(3); process.exit()');
  await runApp('end(5); process.exit()', tenant);
  await runApp('end(1)', elsewhere);
  expect([arrived(), other.spans.length]).toEqual([0, 1]);

  expect(await flush(elsewhere)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('because the headers differ'),
  });
  expect(arrived()).toBe(3);
  expect(await flush(tenant)).toMatchObject({ code: 0 });
  expect([arrived(), other.spans.length]).toEqual([8, 1]);
});

test('with OTEL_TRACES_EXPORTER=none spans stay in the journal, quietly, until they are exported', async () => {
  const { runApp, flush, command, arrived } = await setUpJournal();
  expect(await runApp('end(4)', { OTEL_TRACES_EXPORTER: 'none' })).toMatchObject({ code: 0, stderr: '' });
  await flush();
  expect(arrived()).toBe(0);
  await command(['export', '--journal']);
  expect(arrived()).toBe(4);
});

test('a torn last line costs only that line, and is reported', async () => {
  const { runApp, flush, files, arrived } = await setUpJournal();
  await runApp('end(3); process.exit()');
  appendFileSync(files()[0], '{"resourceSpans":[{"reso');
  expect(await flush()).toMatchObject({ code: 0, stderr: expect.stringContaining('skipped 1 torn line') });
  expect(arrived()).toBe(3);
});

test('delivered segments are kept until they expire, and undelivered ones do not expire', async () => {
  const { runApp, flush, files } = await setUpJournal();
  await runApp('end(1)');
  await flush();
  await runApp('end(1)', { OTEL_TRACES_EXPORTER: 'none' });
  const [delivered, local] = files();
  const age = (days) =>
    [delivered, local].forEach((path) => utimesSync(path, 0, Date.now() / 1000 - days * 86_400));
  age(29);
  await runApp('end(1)');
  expect(files()).toContain(delivered);
  age(31);
  await runApp('end(1)');
  expect([delivered, local].filter((path) => files().includes(path))).toEqual([local]);
});

test('at the cap, delivered data goes first, and a loss of undelivered data is counted loudly', async () => {
  const { runApp, flush, files, receiver, arrived } = await setUpJournal();
  const cap = { THINKSPAN_JOURNAL_MAX_MB: '1' };
  const kilobytes = (count) => `end(${count / 10}, { padding: 'x'.repeat(9300) })`;
  await runApp(kilobytes(800), cap);
  receiver.intercept = DOWN;
  expect((await runApp(kilobytes(800), cap)).stderr).not.toContain('DATA LOST');

  const { stderr } = await runApp(kilobytes(800), cap);
  const lost = [...stderr.matchAll(/DATA LOST: deleted (\d+) undelivered span/g)].reduce(
    (sum, [, count]) => sum + Number(count),
    0,
  );
  expect(files().reduce((sum, path) => sum + statSync(path).size, 0)).toBeLessThan(1.1 * 2 ** 20);
  receiver.intercept = undefined;
  await flush();
  expect(lost).toBeGreaterThan(0);
  expect(arrived()).toBe(240 - lost);
});

test('where the journal cannot be made, it warns once and sends from memory', async () => {
  const { runApp, arrived } = await setUpJournal();
  const notAFolder = join(scratch(), 'file');
  writeFileSync(notAFolder, '');
  const result = await runApp('end(10)', { THINKSPAN_HOME: notAFolder });
  expect(result).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^thinkspan: cannot write the journal .*sent from memory.*\n$/),
  });
  expect(arrived()).toBe(10);
});

test('when the disk fills up in mid-line, no span is lost', async () => {
  const { env, arrived } = await setUpJournal();
  const code = `import 'thinkspan/register'; import { trace } from '@opentelemetry/api';
    for (let index = 0; index < 100; index++) trace.getTracer('app').startSpan('span').end();`;
  // A limit on the size of files fails a write just as a full disk does.
  const result = await run('sh', ['-c', 'ulimit -f 16 && exec "$0" app.mjs', process.execPath], {
    cwd: createApp({ 'app.mjs': code }),
    env,
  });
  expect(result).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^thinkspan: cannot write the journal \(EFBIG.*\n$/),
  });
  expect(arrived()).toBe(100);
});

test('with the journal off nothing is written, and a loss is reported', async () => {
  const { runApp, arrived, files, receiver } = await setUpJournal();
  await runApp('end(10)', { THINKSPAN_JOURNAL: 'off' });
  expect(arrived()).toBe(10);
  expect(files).toThrow('ENOENT');
  receiver.intercept = DOWN;
  expect((await runApp('end(10)', { THINKSPAN_JOURNAL: 'off' })).stderr).toContain(
    'DATA LOST: 10 spans held only in memory',
  );
});

test('with the journal off, a retry of large spans does not repeat those that were taken', async () => {
  const { startApp, arrived, receiver } = await setUpJournal();
  receiver.intercept = (response) => receiver.requests.length === 2 && response.writeHead(503).end();
  startApp("end(200, { text: 'x'.repeat(25_000) }); stayAlive()", { THINKSPAN_JOURNAL: 'off' });
  await eventually(arrived).toBe(200);
  expect(receiver.spans).toHaveLength(200);
});

test('a journal of format version 1 is delivered from where it left off', async () => {
  const { flush, env, receiver, root } = await setUpJournal();
  // The folder's name is the digest that docs/journal.md describes.
  const id = hash('sha256', JSON.stringify([`${env.OTEL_EXPORTER_OTLP_ENDPOINT}/v1/traces`, []])).slice(
    0,
    16,
  );
  cpSync(join(ROOT, 'test/fixtures/journal-v1'), join(root, id), { recursive: true });
  expect(await flush()).toMatchObject({ code: 0, stderr: '' });
  expect(receiver.spans.map(({ name }) => name)).toEqual(['waiting']);
});

// Apps that share one home, each with a destination of its own.

import { hash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../../test/support/files.js';
import { DOWN, printedCommand, setUpJournal } from '../../../test/support/journal.js';
import { CLI, eventually, start } from '../../../test/support/processes.js';
import { startReceiver } from '../../../test/support/servers.js';

const REFUSES = (response) => response.writeHead(400).end();
const age = (paths, days) => paths.forEach((path) => utimesSync(path, 0, Date.now() / 1000 - days * 86_400));

async function setUpTwo() {
  const [journal, other] = [await setUpJournal(), await startReceiver()];
  return { ...journal, other, asOther: { OTEL_EXPORTER_OTLP_ENDPOINT: other.url } };
}

test("the command that an app prints for its refused batch sends that, and no other app's", async () => {
  const { runApp, command, flush, receiver, other, asOther, arrived } = await setUpTwo();
  receiver.intercept = other.intercept = REFUSES;
  await runApp('end(3)', asOther);
  const { stderr } = await runApp('end(2)');
  receiver.intercept = other.intercept = undefined;

  expect(await command(printedCommand(stderr))).toMatchObject({ code: 0, stdout: 'Delivered 2 spans.\n' });
  expect([arrived(), other.spans.length]).toEqual([2, 0]);
  const rest = await flush();
  expect(rest).toMatchObject({ code: 1, stdout: 'Delivered 0 spans. 3 spans set aside.\n' });
  await command(printedCommand(rest.stderr));
  expect([arrived(), other.spans.length, (await flush()).code]).toEqual([2, 3, 0]);
});

test("export --journal leaves another app's spans, and says how to send them on purpose", async () => {
  const { runApp, command, flush, other, asOther, arrived } = await setUpTwo();
  await runApp('end(1)', asOther);
  await flush();
  other.intercept = REFUSES;
  await runApp('end(2)', asOther);
  await runApp('end(4); process.exit()', asOther);
  await runApp('end(8); process.exit()');
  await runApp('end(16)', { OTEL_TRACES_EXPORTER: 'none' });

  const { code, stderr } = await command(['export', '--journal']);
  expect([code, arrived()]).toEqual([0, 24]);
  expect(stderr).toContain(`spans meant for ${other.url}`);
  await command(printedCommand(stderr));
  expect(arrived()).toBe(31);
});

test('export --journal --follow sends what apps add later, to a journal that did not exist', async () => {
  const { runApp, env, arrived, asOther } = await setUpTwo();
  const { child, output, done } = start(process.execPath, [CLI, 'export', '--journal', '--follow'], { env });
  await eventually(() => output.stderr).toContain('Following');
  await runApp('end(1)', asOther);
  await runApp('end(2); await sleep(1200); end(3)', { OTEL_TRACES_EXPORTER: 'none' });
  await eventually(arrived).toBe(5);
  child.kill('SIGINT');
  expect((await done).stderr).toMatch(/left 1 span meant for.*\nExported 5 spans/);
});

test('after a token was renewed, flush fails and prints the command for those spans', async () => {
  const { runApp, command, flush, receiver } = await setUpJournal();
  const [old, renewed] = ['old', 'new'].map((token) => ({
    OTEL_EXPORTER_OTLP_HEADERS: `authorization=${token}`,
  }));
  await runApp('end(3); process.exit()', old);
  const { code, stderr } = await flush(renewed);
  expect([code, receiver.requests]).toEqual([1, []]);
  const elsewhere = { OTEL_EXPORTER_OTLP_ENDPOINT: `${receiver.url}/other` };
  expect(await command(printedCommand(stderr), elsewhere)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--endpoint'),
  });
  expect(await command(printedCommand(stderr), renewed)).toMatchObject({
    code: 0,
    stdout: 'Delivered 3 spans.\n',
  });
  expect([receiver.requests[0].headers.authorization, (await flush(renewed)).code]).toEqual(['new', 0]);
});

test("an app's cap and retention leave another app's spans alone", async () => {
  const { runApp, flush, files, other, asOther } = await setUpTwo();
  other.intercept = DOWN;
  await runApp(`end(1000, { padding: 'x'.repeat(2000) })`, asOther);
  age(files(), 2);
  expect(
    await runApp('end(1)', { THINKSPAN_JOURNAL_MAX_MB: '1', THINKSPAN_JOURNAL_RETENTION_DAYS: '1' }),
  ).toMatchObject({ stderr: '' });
  other.intercept = undefined;
  await flush();
  expect(other.spans).toHaveLength(1000);
});

test('refused spans, and a destination that is no longer used, age out loudly', async () => {
  const { runApp, files, receiver, asOther } = await setUpTwo();
  receiver.intercept = REFUSES;
  await runApp('end(2)');
  await runApp('end(3); process.exit()', asOther);
  receiver.intercept = undefined;
  const old = files();
  age(old, 31);
  expect((await runApp('end(1)')).stderr).toMatch(
    /DATA LOST: deleted 2 .*refused.*\n.*DATA LOST: deleted 3 .*not been used/,
  );
  expect(old.filter(existsSync)).toEqual([]);
});

test('a home that commit 67c6f6a wrote is audited whole, and its spans are delivered', async () => {
  const { command, flush, env, root, receiver } = await setUpJournal();
  const released = join(ROOT, 'test/fixtures/released');
  cpSync(join(released, 'home'), env.THINKSPAN_HOME, { recursive: true });
  // It was written for another port. The folder's name is the digest that docs/journal.md describes.
  const id = hash('sha256', JSON.stringify([`${receiver.url}/v1/traces`, []])).slice(0, 16);
  const exports = join(env.THINKSPAN_HOME, 'export/v1');
  const [oldId] = readdirSync(exports);
  for (const folder of [root, exports]) renameSync(join(folder, oldId), join(folder, id));
  const turns = async () =>
    JSON.parse((await command(['audit', '--journal', '--format', 'json'])).stdout).turns;
  const names = () => receiver.spans.map(({ name }) => name);

  expect(await turns()).toBe(8);
  const { code, stderr } = await flush();
  expect([code, names()]).toEqual([1, ['waiting', 'waiting']]);
  // Segments that were filed without a destination now have a folder like any other.
  expect(readdirSync(join(root, 'refused'))).toEqual(['0'.repeat(16)]);
  expect(readdirSync(join(root, 'delivered', '0'.repeat(16)))).toHaveLength(2);
  expect(await command(printedCommand(stderr))).toMatchObject({ code: 0 });
  expect([names().slice(2), await turns()]).toEqual([['refused', 'refused'], 8]);
  expect((await command(['export', join(released, 'transcripts')])).stderr).toMatch(
    /^Exported 0 .* 32 had been/,
  );
});

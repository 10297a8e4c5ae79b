// Backends, clocks, disks and neighbours that misbehave.

import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { setUpJournal } from '../../../test/support/journal.js';
import { decodeRequest, ExportTraceServiceResponse } from '../../../test/support/otlp.js';
import { CLI, eventually, run } from '../../../test/support/processes.js';

/** Gives a segment the name that it would have from a container that has since been replaced. */
function fromAnotherContainer(path) {
  const moved = join(dirname(path), basename(path).replace(/-[0-9a-f]+-\d+-/, '-0badc0de-1-'));
  renameSync(path, moved);
  rmSync(`${path}.sent`, { force: true });
  return moved;
}

test.each([500, 401, 404, 408, 415])(
  'spans wait out HTTP %i, with the reason and no busy retry',
  async (status) => {
    const { runApp, flush, receiver, arrived, files } = await setUpJournal();
    const env = { OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Bearer SECRET' };
    receiver.intercept = (response) => response.writeHead(status).end('{"message":"SECRET is not welcome"}');
    const { stderr } = await runApp(
      'for (let step = 0; step < 20; step++) { end(5); await sleep(100); }',
      env,
    );
    expect(stderr).toMatch(new RegExp(`100 spans .*HTTP ${status} .*… is not welcome.*waiting`));
    expect(stderr.includes('OTEL_EXPORTER_OTLP_PROTOCOL')).toBe(status === 415);
    expect(receiver.requests.length).toBeLessThan(10);
    receiver.intercept = undefined;
    expect(await flush(env)).toMatchObject({ code: 0, stdout: 'Delivered 100 spans.\n' });
    expect([arrived(), files(/refused/)]).toEqual([100, []]);
  },
);

test('with a backend that stores at once and answers late, each run makes progress', async () => {
  const { runApp, receiver, arrived } = await setUpJournal();
  receiver.intercept = async (response, { spans }) => {
    receiver.spans.push(...spans);
    await sleep(2000);
    return response.end();
  };
  for (let runs = 1; runs <= 4; runs++) {
    await runApp('end(10)');
    expect(arrived()).toBe(runs * 10);
  }
  // Only the first run, which could not know, gave up too soon.
  expect(receiver.spans).toHaveLength(50);
});

test('the next run sends what a writer in another container left', async () => {
  const { runApp, files, arrived } = await setUpJournal();
  await runApp('end(50); process.exit()');
  fromAnotherContainer(files()[0]);
  expect(await runApp('end(50)')).toMatchObject({ stderr: '' });
  expect(arrived()).toBe(100);
});

test('an app that is idle takes over a segment and a claim that a dead writer left', async () => {
  const { runApp, startApp, files, arrived, env } = await setUpJournal();
  await runApp('end(5); process.exit()');
  const [left] = files();
  const aside = join(env.THINKSPAN_HOME, 'aside');
  renameSync(left, aside);
  startApp('end(1); stayAlive()');
  await eventually(arrived).toBe(1);
  renameSync(aside, left);
  writeFileSync(`${fromAnotherContainer(left)}.claim`, '0badc0de-1');
  await eventually(arrived).toBe(6);
});

test('the timeout covers an answer that drips for ever', async () => {
  const { startApp, receiver, arrived } = await setUpJournal();
  receiver.intercept = (response) => {
    receiver.intercept = undefined;
    const drip = setInterval(() => response.write(' '), 50);
    return response.on('close', () => clearInterval(drip));
  };
  startApp('end(10); stayAlive()', { OTEL_EXPORTER_OTLP_TIMEOUT: '500' });
  await eventually(arrived).toBe(10);
});

test('the flush at exit happens after the clock was set back', async () => {
  const { runApp, receiver, arrived } = await setUpJournal();
  receiver.intercept = (response) => receiver.requests.length === 1 && response.writeHead(503).end();
  const code = `end(10); await trace.getTracerProvider().getDelegate().forceFlush();
    const now = Date.now; Date.now = () => now() - 7_200_000; await sleep(150);`;
  expect(await runApp(code)).toMatchObject({ stderr: '' });
  expect(arrived()).toBe(10);
});

test('on a full disk, what was delivered is not sent again at each run', async () => {
  const { runApp, receiver, env, root } = await setUpJournal();
  await runApp('end(87); process.exit()');
  // No file can be written, and no folder made for delivered segments.
  writeFileSync(join(root, 'delivered'), '');
  for (let runs = 0; runs < 2; runs++)
    await run('sh', ['-c', 'ulimit -f 0 && exec "$0" "$1" flush', process.execPath, CLI], { env });
  expect(receiver.spans).toHaveLength(87);
});

test('a refused batch that a full disk cannot set aside stays where it is', async () => {
  const { runApp, receiver, env, flush, arrived } = await setUpJournal();
  await runApp('end(9); process.exit()');
  receiver.intercept = (response) => response.writeHead(400).end();
  // A fast clock spares the minute for which the flush keeps trying.
  const fast =
    'data:text/javascript,const now = performance.now.bind(performance); performance.now = () => now() * 100';
  expect(
    await run(
      'sh',
      ['-c', 'ulimit -f 0 && exec "$0" --import "$2" "$1" flush', process.execPath, CLI, fast],
      { env },
    ),
  ).toMatchObject({ code: 1, stderr: expect.stringContaining('could not be set aside') });
  receiver.intercept = undefined;
  expect([(await flush()).code, arrived()]).toEqual([0, 9]);
});

test('a clock that jumps ahead, here or in another process, costs a running app no span', async () => {
  const { runApp, receiver } = await setUpJournal();
  const ahead = 'data:text/javascript,const now = Date.now; Date.now = () => now() + 7200000';
  const code = `const { flush } = await import('thinkspan');
    const { execFileSync } = await import('node:child_process');
    const now = Date.now;
    end(10); await flush();
    Date.now = () => now() + 7_200_000; await flush(); Date.now = now;
    end(10); await flush();
    execFileSync(process.execPath, ${JSON.stringify(['--import', ahead, CLI, 'flush'])});
    end(10); await flush(); end(10);`;
  expect(await runApp(code)).toMatchObject({ code: 0, stderr: '' });
  expect(receiver.spans).toHaveLength(40);
});

const PROTOCOLS = ['http/protobuf', 'http/json'];

test.each(PROTOCOLS)(
  'over %s, a line that was damaged on the disk costs only that line',
  async (protocol) => {
    const { runApp, flush, files, arrived, receiver } = await setUpJournal();
    await runApp('end(3); process.exit()');
    writeFileSync(files()[0], readFileSync(files()[0], 'utf8').replace('"traceId":', '"traceId"'));
    expect(await flush({ OTEL_EXPORTER_OTLP_PROTOCOL: protocol })).toMatchObject({
      code: 0,
      stdout: 'Delivered 2 spans.\n',
      stderr: expect.stringContaining('skipped 1 torn line'),
    });
    expect([arrived(), receiver.requests.length]).toEqual([2, 1]);
  },
);

test.each(PROTOCOLS)(
  'over %s, spans of several scopes are grouped, and compressed when asked',
  async (protocol) => {
    const { runApp, receiver } = await setUpJournal();
    const code = `for (const [scope, schemaUrl] of [['a'], ['a'], ['b', 'https://example.invalid'], ['a']])
    trace.getTracerProvider().getTracer(scope, '1', { schemaUrl }).startSpan('"spans":[]}]}]}').end();`;
    await runApp(code, { OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip', OTEL_EXPORTER_OTLP_PROTOCOL: protocol });
    const [{ headers, body }] = receiver.requests;
    expect(headers['content-encoding']).toBe('gzip');
    const groups = decodeRequest(headers, body).resourceSpans.flatMap(({ scopeSpans }) => scopeSpans);
    // Only OpenTelemetry's JSON serializer joins groups that are not neighbours.
    expect(groups.map(({ scope, spans }) => `${scope.name} ${spans.length}`)).toEqual(
      protocol === 'http/json' ? ['a 3', 'b 1'] : ['a 2', 'b 1', 'a 1'],
    );
  },
);

const REASON = `Span too old${', really'.repeat(20)}`;
const PARTIAL = { partialSuccess: { rejectedSpans: 1, errorMessage: REASON } };
const partialInProtobuf = ExportTraceServiceResponse.encode(PARTIAL).finish();

test.each([
  ['a partial success in protobuf', 200, 'application/x-protobuf', partialInProtobuf],
  ['a partial success in JSON', 200, 'application/json', JSON.stringify(PARTIAL)],
  // Without its three bytes of wrapping, that is a Status.
  ['an error in protobuf', 400, 'application/x-protobuf', partialInProtobuf.subarray(3)],
])("the backend's reason is shown for %s", async (_, status, type, body) => {
  const { runApp, receiver } = await setUpJournal();
  receiver.intercept = (response) => response.writeHead(status, { 'content-type': type }).end(body);
  expect((await runApp('end(3)')).stderr).toContain(`: ${REASON})`);
});

test('a run does not look at each file of a long history', async () => {
  const { runApp, flush, files } = await setUpJournal();
  await runApp('end(1)');
  await flush();
  const [delivered] = files();
  for (let index = 0; index < 3000; index++)
    cpSync(delivered, delivered.replace(/-[0-9a-f]+-000000/, `-${index.toString(16)}-000000`));
  const code = `const fs = process.getBuiltinModule('fs'); const { statSync } = fs; let looks = 0;
    fs.statSync = (path, ...rest) => ((looks += String(path).endsWith('.jsonl')), statSync(path, ...rest));
    end(1); process.on('exit', () => console.log(looks));`;
  const looks = Number((await runApp(code)).stdout);
  expect(looks).toBeGreaterThan(0);
  expect(looks).toBeLessThan(50);
});

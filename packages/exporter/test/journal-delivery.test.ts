// Every ended span arrives, after one flush at most, whatever happens to the app or the backend.

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DOWN, printedCommand, setUpJournal } from '../../../test/support/journal.js';
import { eventually } from '../../../test/support/processes.js';

const NOTICE = /^thinkspan: 10 spans for http\S+ .*waiting in the journal\. To send: npx thinkspan flush\n$/;

describe('the app', () => {
  test('is a short script, and needs no flush', async () => {
    const { runApp, arrived } = await setUpJournal();
    expect(await runApp('end(10)')).toMatchObject({ code: 0, stderr: '' });
    expect(arrived()).toBe(10);
  });

  test.each([
    ['calls process.exit()', 'process.exit(7)', { code: 7, stderr: expect.stringMatching(NOTICE) }],
    ['throws', 'throw new Error("mine")', { code: 1, stderr: expect.stringContaining('Error: mine') }],
    ['gets SIGTERM', 'process.kill(process.pid, "SIGTERM"); stayAlive()', { signal: 'SIGTERM' }],
    ['gets SIGKILL', 'process.kill(process.pid, "SIGKILL")', { signal: 'SIGKILL' }],
  ])('%s, and keeps its own exit status', async (_what, ending, result) => {
    const { runApp, flush, arrived } = await setUpJournal();
    expect(await runApp(`end(10); ${ending}`)).toMatchObject(result);
    expect(await flush()).toMatchObject({ code: 0, stdout: 'Delivered 10 spans.\n' });
    expect(arrived()).toBe(10);
  });

  test('makes a burst of 10,000 concurrent calls', async () => {
    const { runApp, flush, arrived, receiver } = await setUpJournal();
    const code = `
      import Anthropic from '@anthropic-ai/sdk';
      // All calls are in flight at once, and share a few sockets so as not to run out of them.
      // The server closes a socket that a stall has left idle. The SDK retries that call, so its lane must go on.
      const lanes = Array(50).fill(Promise.resolve());
      let next = 0;
      const client = new Anthropic({ fetch: (...args) => { const lane = next++ % 50; const sent = lanes[lane].then(() => fetch(...args)); lanes[lane] = sent.catch(() => {}); return sent; } });
      await Promise.all(Array.from({ length: 10000 }, () => client.messages.create({ model: 'claude-opus-5-6', max_tokens: 9, messages: [] })));`;
    expect(await runApp(code)).toMatchObject({ code: 0 });
    await flush();
    expect(arrived()).toBe(10_000);
    expect(
      new Set(receiver.spans.map(({ attributes }) => attributes['thinkspan.reasoning.visibility'])),
    ).toEqual(new Set(['encrypted']));
  }, 240_000);

  test('runs again, and delivers what the last run left', async () => {
    const { runApp, arrived } = await setUpJournal();
    await runApp('end(10); process.exit()');
    expect(await runApp('')).toMatchObject({ code: 0, stderr: '' });
    expect(arrived()).toBe(10);
  });
});

describe('the backend', () => {
  test.each([
    ['is down', DOWN],
    ['hangs', () => true],
    ['answers 429', (response) => response.writeHead(429, { 'retry-after': '600' }).end()],
    ['answers 503', (response) => response.writeHead(503).end()],
  ])('%s: the app exits, and says in one line what waits', async (_what, intercept) => {
    const { runApp, flush, arrived, receiver } = await setUpJournal();
    receiver.intercept = intercept;
    expect(await runApp('end(10)')).toMatchObject({ code: 0, stderr: expect.stringMatching(NOTICE) });
    receiver.intercept = undefined;
    expect(await flush()).toMatchObject({ code: 0 });
    expect(arrived()).toBe(10);
  });

  test('is still down at the flush, which fails and keeps the spans', async () => {
    const { runApp, flush, receiver } = await setUpJournal();
    receiver.intercept = DOWN;
    await runApp('end(10)');
    expect(await flush()).toMatchObject({ code: 1, stdout: 'Delivered 0 spans. 10 spans still waiting.\n' });
  });

  test('asks for a wait, and gets it', async () => {
    const { startApp, arrived, receiver } = await setUpJournal();
    receiver.intercept = (response) =>
      receiver.requests.length === 1 && response.writeHead(503, { 'retry-after': '2' }).end();
    startApp('end(10); stayAlive()');
    await eventually(arrived).toBe(10);
    expect(receiver.requests[1].at - receiver.requests[0].at).toBeGreaterThan(1900);
  });

  test('finds a request too large, and gets it in parts', async () => {
    const { runApp, arrived, receiver } = await setUpJournal();
    receiver.intercept = (response, { spans }) => spans.length > 3 && response.writeHead(413).end();
    expect(await runApp('end(10)')).toMatchObject({ stderr: '' });
    expect(arrived()).toBe(10);
  });

  test.each([
    ['refuses a batch', (response) => response.writeHead(400).end(), 'refused 10 spans (HTTP 400'],
    [
      'takes part of a batch',
      (response) => response.end('{"partialSuccess":{"rejectedSpans":"2","errorMessage":"too old"}}'),
      'refused 2 spans (2 spans of 10 rejected: too old',
    ],
  ])('%s, which is set aside, reported, and blocks nothing', async (_what, answer, message) => {
    const { runApp, arrived, receiver, command } = await setUpJournal();
    receiver.intercept = (response) => receiver.requests.length === 1 && answer(response);
    const { stderr } = await runApp(
      `end(10); await trace.getTracerProvider().getDelegate().forceFlush(); end(5)`,
    );
    expect(stderr).toContain(message);
    expect([receiver.requests.length, arrived()]).toEqual([2, 5]);
    await command(printedCommand(stderr));
    expect(arrived()).toBe(15);
  });
});

test('eight processes that write and deliver at once, killed at random moments, lose nothing', async () => {
  const { startApp, flush, receiver } = await setUpJournal();
  const code = `
    for (let count = 0; ; count++) {
      const span = trace.getTracer('app').startSpan('span');
      span.end();
      writeSync(1, span.spanContext().spanId + '\\n');
      if (count % 20 === 0) await sleep(10);
      if (count % 200 === 0) void trace.getTracerProvider().getDelegate().forceFlush();
    }`;
  const lifetimes = fc.sample(fc.noBias(fc.integer({ min: 50, max: 1500 })), { seed: 5, numRuns: 8 });
  const outputs = await Promise.all(
    lifetimes.map((spans) => {
      const { child, output, done } = startApp(code, { THINKSPAN_JOURNAL_MAX_MB: '64' });
      child.stdout.on('data', () => output.stdout.length > spans * 17 && child.kill('SIGKILL'));
      return done;
    }),
  );
  expect(receiver.spans.length).toBeGreaterThan(0);
  expect(await flush()).toMatchObject({ code: 0 });
  const arrived = new Set(receiver.spans.map(({ spanId }) => spanId));
  const ended = outputs.flatMap(({ stdout }) => stdout.match(/\w{16}/g));
  expect(ended.filter((id) => !arrived.has(id))).toEqual([]);
});

test('100,000 spans queued during an outage leave memory flat, and drain afterwards', async () => {
  const { startApp, receiver, arrived } = await setUpJournal();
  receiver.intercept = DOWN;
  const code = `
    const heapAfter = async (count) => {
      for (let done = 0; done < count; done += 1000) { end(1000); await sleep(0); }
      gc();
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      return heapUsed + arrayBuffers;
    };
    const before = await heapAfter(10000);
    console.log((await heapAfter(90000)) - before);
    stayAlive();`;
  const { output } = startApp(code, {}, ['--expose-gc']);
  await eventually(() => output.stdout).toContain('ready');
  // Held in memory, these spans would take over 50 MB.
  expect(Number.parseInt(output.stdout)).toBeLessThan(10e6);
  receiver.intercept = undefined;
  await eventually(arrived).toBe(100_000);
}, 240_000);

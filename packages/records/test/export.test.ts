import { appendFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { text, thinking, toolUse } from '../../../examples/scripted-api.js';
import { zstdFrame } from '../../../test/support/codex-log.js';
import { hasSamples, NO_SAMPLES, scratch, writeFiles } from '../../../test/support/files.js';
import { traceRequest, turn } from '../../../test/support/otlp.js';
import { CLI, eventually, start, thinkspan } from '../../../test/support/processes.js';
import { TRANSCRIPT_SAMPLES } from '../../../test/support/samples.js';
import { ofOperation, spansOfLines, startReceiver } from '../../../test/support/servers.js';
import { toLines, Transcript } from '../../../test/support/transcripts.js';

function exchanges(count, options) {
  const session = new Transcript(options);
  for (let index = 0; index < count; index++) session.exchange();
  return session;
}

async function setUp(session = exchanges(1)) {
  const folder = writeFiles(scratch(), { 'project/session.jsonl': session.text });
  const receiver = await startReceiver();
  const env = { THINKSPAN_HOME: scratch() };
  const args = ['export', folder, '--endpoint', receiver.url];
  return {
    folder,
    file: join(folder, 'project/session.jsonl'),
    receiver,
    env,
    args,
    run: (...more) => thinkspan([...args, ...more], { env }),
  };
}

const distinct = (spans) => new Set(spans.map(({ spanId }) => spanId)).size;

describe.skipIf(!hasSamples)(hasSamples ? 'the samples' : NO_SAMPLES, () => {
  test.each(TRANSCRIPT_SAMPLES)(
    '%s exports its expected totals, as whole trees',
    async (_name, path, expected) => {
      const spans = spansOfLines((await thinkspan(['export', path, '--out', '-'])).stdout);
      const turns = ofOperation(spans, 'chat')
        .map(({ attributes }) => attributes)
        .filter((turn) => turn['gen_ai.response.id']);
      const sum = (name) => turns.reduce((total, turn) => total + (turn[name] ?? 0), 0);
      const withVisibility = (name) =>
        turns.filter((turn) => turn['thinkspan.reasoning.visibility'] === name).length;
      // A call inside a script is not one that the model made.
      const calls = ofOperation(spans, 'execute_tool');
      const callIds = new Set(calls.map(({ spanId }) => spanId));
      expect({
        turns: turns.length,
        toolCalls: calls.filter(({ parentSpanId }) => !callIds.has(parentSpanId)).length,
        visibility: Object.fromEntries(
          Object.keys(expected.visibility).map((name) => [name, withVisibility(name)]),
        ),
        tokens: {
          input: sum('gen_ai.usage.input_tokens'),
          output: sum('gen_ai.usage.output_tokens') + sum('thinkspan.turn.partial_output_tokens'),
          reasoning: sum('gen_ai.usage.reasoning.output_tokens'),
        },
        skippedLines: expected.skippedLines,
      }).toMatchObject(expected);

      const sent = new Set(spans.map(({ traceId, spanId }) => traceId + spanId));
      expect(
        spans.filter(({ traceId, parentSpanId }) => parentSpanId && !sent.has(traceId + parentSpanId)),
      ).toEqual([]);
      expect(spans.filter((span) => BigInt(span.endTimeUnixNano) < BigInt(span.startTimeUnixNano))).toEqual(
        [],
      );
    },
  );
});

test('a second run sends only what is new, and --resend sends identical copies', async () => {
  const { file, receiver, run, folder, env } = await setUp();
  expect(await run()).toMatchObject({
    code: 0,
    stdout: '',
    stderr: `Exported 4 spans to ${receiver.url}/v1/traces.\n`,
  });
  appendFileSync(file, exchanges(1).text);
  expect((await run()).stderr).toMatch(/^Exported 4 spans .* 4 had been exported before/);
  await run('--resend');
  expect(receiver.spans.slice(8)).toEqual(receiver.spans.slice(0, 8));

  const other = await startReceiver();
  await thinkspan(['export', folder, '--endpoint', other.url], { env });
  expect(other.spans).toEqual(receiver.spans.slice(8));
});

test('a killed export loses nothing', async () => {
  const { receiver, args, env, run } = await setUp(exchanges(600));
  const { child, done } = start(process.execPath, [CLI, ...args], { env });
  receiver.intercept = () => receiver.requests.length === 3 && child.kill('SIGKILL');
  expect(await done).toMatchObject({ signal: 'SIGKILL' });
  expect(await run()).toMatchObject({ code: 0 });
  expect([receiver.spans.length, distinct(receiver.spans)]).toEqual([2400, 2400]);
});

test('several exports at once send each span once', async () => {
  const { receiver, run } = await setUp(exchanges(300));
  await Promise.all([run(), run(), run()]);
  expect([receiver.spans.length, distinct(receiver.spans)]).toEqual([1200, 1200]);
});

test('a busy backend is waited for', async () => {
  const { receiver, run } = await setUp();
  receiver.intercept = (response) =>
    receiver.requests.length < 3 && response.writeHead(429, { 'retry-after': '1' }).end();
  expect(await run()).toMatchObject({ code: 0 });
  expect(receiver.spans).toHaveLength(4);
});

test.each([
  ['drops the connection', (response) => response.destroy(), 'cannot send to'],
  ['refuses', (response) => response.writeHead(400).end(), 'refused 4 spans (HTTP 400'],
  [
    'wants a token',
    (response) => response.writeHead(401).end('No token.'),
    'HTTP 401 Unauthorized: No token.',
  ],
  ['is a web page', (response) => response.end('<!doctype html>'), 'not an OTLP endpoint'],
])(
  'when the backend %s, the export fails and the next one sends everything',
  async (_what, intercept, message) => {
    const { receiver, run } = await setUp();
    receiver.intercept = intercept;
    expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    receiver.intercept = undefined;
    expect(await run()).toMatchObject({ code: 0 });
    expect(receiver.spans).toHaveLength(4);
  },
);

test('after a partial success, the counts are true and the advised rerun sends the rest', async () => {
  const { receiver, run } = await setUp(exchanges(100));
  receiver.intercept = (response) => response.end('{"partialSuccess":{"rejectedSpans":100}}');
  expect(await run()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Exported 300 spans.*again.*300 spans a second time/),
  });
  receiver.intercept = undefined;
  expect(await run()).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^Exported 400 spans to \S+\n$/),
  });
});

test('an export takes over the claim of one that was killed in another container', async () => {
  const { receiver, run, env, file } = await setUp();
  await run();
  const folder = join(env.THINKSPAN_HOME, 'export/v1');
  writeFiles(join(folder, readdirSync(folder)[0]), { 'sent.txt.claim': '0badc0de-1' });
  appendFileSync(file, exchanges(1).text);
  expect([(await run()).code, receiver.spans.length]).toEqual([0, 8]);
});

test('a tool input that is 3,000 levels deep costs only its depth, in an export and in the page', async () => {
  const session = new Transcript().prompt().turn([thinking(), toolUse('Bash', { deep: 'DEEP' })]);
  const folder = writeFiles(scratch(), {
    'session.jsonl': session.text.replace('"DEEP"', '['.repeat(3000) + ']'.repeat(3000)),
  });
  const env = { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' };
  const spans = spansOfLines((await thinkspan(['export', folder, '--out', '-'], { env })).stdout);
  expect(spans.map(({ attributes }) => attributes['thinkspan.content.truncated']).sort()).toEqual([
    true,
    true,
    undefined,
  ]);
  expect((await thinkspan(['audit', folder, '--format', 'html', '--content'])).stdout).toContain(
    '[cut: nested too deeply]',
  );
});

test('--follow keeps up with a running session and a new file, and sends no half turn', async () => {
  const session = exchanges(1, { start: Date.now() - 60_000 });
  const { folder, file, receiver, args, env } = await setUp(session);
  const { child, done } = start(process.execPath, [CLI, ...args, '--follow'], { env });
  await eventually(() => receiver.spans).toHaveLength(4);

  const call = toolUse('Bash');
  const added = session
    .prompt()
    .turn([thinking('One.'), thinking(), call])
    .result(call)
    .turn([text('Done.')])
    .records.slice(5);
  appendFileSync(file, toLines(added.slice(0, 2)));
  writeFiles(folder, { 'new-project/old-copy.jsonl': exchanges(1).text });
  await eventually(() => receiver.spans).toHaveLength(8);
  appendFileSync(file, toLines(added.slice(2)));
  await eventually(() => receiver.spans).toHaveLength(12);

  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 0, stderr: expect.stringContaining('Exported 12 spans') });
  expect(receiver.spans[8].attributes['thinkspan.reasoning.cause']).toBe('partial');
});

test('--follow keeps up with a compressed file of spans', async () => {
  const [folder, receiver] = [scratch(), await startReceiver()];
  const append = () =>
    appendFileSync(
      join(folder, 'spans.jsonl.zst'),
      zstdFrame(toLines([traceRequest([turn('encrypted', 'model_default', 5)])])),
    );
  append();
  const args = [CLI, 'export', folder, '--follow', '--endpoint', receiver.url];
  const { child, done } = start(process.execPath, args, { env: { THINKSPAN_HOME: scratch() } });
  await eventually(() => receiver.spans).toHaveLength(1);
  append();
  await eventually(() => receiver.spans).toHaveLength(2);
  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 0 });
});

describe('--out', () => {
  test('appends what the file lacks, also after a run that was cut in mid-line', async () => {
    const { folder } = await setUp(exchanges(60));
    const out = join(folder, 'spans.jsonl');
    await thinkspan(['export', folder, '--out', out]);
    const whole = readFileSync(out, 'utf8');
    truncateSync(out, whole.length - 100);
    expect((await thinkspan(['export', folder, '--out', out])).stderr).toMatch(
      /^Exported 40 spans .* 200 had been exported before\.\n$/,
    );
    expect(readFileSync(out, 'utf8')).toBe(whole);
  });

  test('is shared by exports that run at once, with no copies', async () => {
    const { folder } = await setUp(exchanges(2000));
    const out = join(scratch(), 'spans.jsonl');
    await Promise.all([1, 2].map(() => thinkspan(['export', folder, '--out', out])));
    expect(spansOfLines(readFileSync(out, 'utf8'))).toHaveLength(8000);
  });

  test('never writes to a transcript', async () => {
    const { file } = await setUp();
    const before = readFileSync(file, 'utf8');
    expect(await thinkspan(['export', file, '--out', file])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('is not a file of OTLP/JSON lines'),
    });
    expect(readFileSync(file, 'utf8')).toBe(before);
  });

  test('gives a file that exports to the same spans', async () => {
    const { folder, receiver, run, env } = await setUp();
    const [out, other] = [join(scratch(), 'spans.jsonl'), await startReceiver()];
    await Promise.all([run(), thinkspan(['export', folder, '--out', out])]);
    await thinkspan(['export', out, '--endpoint', other.url], { env });
    expect(other.spans).toEqual(receiver.spans);
  });
});

test('unreadable files and broken lines are named, and the rest is exported', async () => {
  const { folder, file, receiver, run } = await setUp();
  appendFileSync(file, '{"broken\n');
  symlinkSync(join(folder, 'nowhere'), join(folder, 'gone.jsonl'));
  symlinkSync(folder, join(folder, 'project/loop'));
  const { code, stderr } = await run();
  expect([code, receiver.spans.length]).toEqual([0, 4]);
  expect(stderr).toMatch(
    /skipped \S+gone\.jsonl: ENOENT.*skipped \S+session\.jsonl:6: .*Skipped 1 line and 1 file\./s,
  );
});

test("with no path it reads Claude Code's projects, and says where it looked", async () => {
  const env = { CLAUDE_CONFIG_DIR: scratch() };
  const projects = join(env.CLAUDE_CONFIG_DIR, 'projects');
  const run = () => thinkspan(['export', '--out', '-'], { env });
  expect(await run()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`${projects} does not exist`),
  });
  mkdirSync(projects);
  expect(await run()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Found nothing to read in ${projects}`),
  });
  writeFiles(projects, { 'a/session.jsonl': exchanges(1).text });
  expect(spansOfLines((await run()).stdout)).toHaveLength(4);
});

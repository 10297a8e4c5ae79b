import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request as httpRequest } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, createGzip, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { message, text, thinking, toEvents, toolUse, toSse } from '../../../examples/scripted-api.js';
import { hasSamples, NO_SAMPLES, SAMPLES, scratch, writeFiles } from '../../../test/support/files.js';
import { describeTurn } from '../../../test/support/marks.js';
import { traceRequest } from '../../../test/support/otlp.js';
import { eventually, thinkspan } from '../../../test/support/processes.js';
import { open, send, startProxy, startUpstream } from '../../../test/support/proxy.js';
import { ofOperation } from '../../../test/support/servers.js';
import { describeSpan } from '../../../test/support/stack.js';

const PROMPT = { role: 'user', content: 'Hi.' };
const ASK = { model: 'claude-opus-5-6', max_tokens: 9, messages: [PROMPT] };
const JSON_TYPE = { 'content-type': 'application/json' };
const SSE_TYPE = { 'content-type': 'text/event-stream' };
const hasIpv6 = Object.values(networkInterfaces()).some((all) =>
  all.some(({ address }) => address === '::1'),
);
const hidden = () => message([thinking(), text('Hello.')]);
const reply = (response, body) => response.writeHead(200, JSON_TYPE).end(JSON.stringify(body));

async function through(respond, env = {}) {
  const upstream = await startUpstream(respond);
  const proxy = await startProxy(upstream.url, env);
  return { upstream, proxy, messages: `${proxy.url}/v1/messages` };
}

/** A zstd frame of one block that is stored as it is. */
function zstdFrame(bytes) {
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x50, 0, 0, 0]);
  head.writeUIntLE((bytes.length << 3) | 1, 6, 3);
  return Buffer.concat([head, bytes]);
}

describe('passing through', () => {
  test('keeps the status, bytes and end-to-end headers, under the path prefix, and follows no redirect', async () => {
    const bytes = randomBytes(3000);
    const endToEnd = ['Location', '/elsewhere', 'Set-Cookie', 'a=1', 'X-Odd', 'é', 'Set-Cookie', 'b=2'];
    const upstream = await startUpstream((response) => {
      response.sendDate = false;
      response.writeHead(307, 'Over There', [...endToEnd, 'Connection', 'x-hop', 'X-Hop', '1']).end(bytes);
    });
    const proxy = await startProxy(`${upstream.url}/prefix/`);
    const headers = {
      authorization: 'Bearer abc',
      traceparent: 'broken',
      connection: 'x-hop, content-length',
      'x-hop': '1',
      'proxy-authorization': 'mine',
      'x-thinkspan-service': 'shop',
      'x-thinkspan-conversation': 'one',
    };
    const response = await send(`${proxy.url}/v1/files?a=%20&a=b`, { body: bytes, headers });

    expect(response).toMatchObject({ statusCode: 307, statusMessage: 'Over There', body: bytes });
    expect(response.rawHeaders.slice(0, endToEnd.length)).toEqual(endToEnd);
    expect(Object.keys(response.headers).join()).not.toMatch(/x-hop|date/);
    expect(upstream.seen).toMatchObject([{ url: '/prefix/v1/files?a=%20&a=b', body: bytes }]);
    expect(upstream.seen[0].headers).toEqual({
      authorization: 'Bearer abc',
      traceparent: 'broken',
      host: new URL(upstream.url).host,
      'content-length': '3000',
      connection: 'keep-alive',
    });
    const { spans, stderr } = await proxy.stop();
    expect(spans).toEqual([]);
    expect(stderr).toContain('Recorded 0 model calls in 1 request.');
  });

  test('nothing in a request changes the host that it goes to', async () => {
    const other = await startUpstream((response) => response.end());
    const { host } = new URL(other.url);
    const { upstream, proxy } = await through((response) => response.end());
    await send(proxy.url, { path: `//${host}/a`, headers: { host, 'x-forwarded-host': host } });
    expect((await send(proxy.url, { path: `${other.url}/a` })).body.toString()).toContain('base URL');
    const [tunnel] = await once(httpRequest(proxy.url, { method: 'CONNECT', path: host }).end(), 'connect');
    expect(tunnel.statusCode).toBe(400);
    expect([upstream.seen.length, other.seen.length]).toEqual([1, 0]);
    expect((await proxy.stop()).stderr).toContain('refused a request that does not name a path');
  });

  test('a repeated request header stays repeated, and the proxy answers Expect itself', async () => {
    const { upstream, messages } = await through((response) => reply(response, hidden()));
    const repeated = { authorization: ['one', 'two'], 'anthropic-beta': ['a', 'b'] };
    await send(messages, { body: ASK, headers: { ...repeated, expect: '100-continue' } });
    expect(upstream.seen[0].headersDistinct).toMatchObject(repeated);
    expect(upstream.seen[0].headers).not.toHaveProperty('expect');
  });

  test.skipIf(!hasIpv6)('the upstream can be an IPv6 address', async () => {
    const server = createServer((request, response) => response.end(request.headers.host));
    await once(server.listen(0, '::1'), 'listening');
    onTestFinished(() => void server.close());
    const host = `[::1]:${server.address().port}`;
    const proxy = await startProxy(`http://${host}`);
    expect(String((await send(proxy.url)).body)).toBe(host);
  });

  test('a redirected call gets a warning, and a key in a path is not shown', async () => {
    const key = 'sk-SECRET-0123456789abcdefghij';
    const upstream = await startUpstream((response) => response.writeHead(308, { location: '/' }).end());
    const proxy = await startProxy(`${upstream.url}/${key}`);
    for (const path of ['/v1/messages', '/run;key=SECRET', '/run%3Fkey=SECRET'])
      await send(proxy.url + path, { body: ASK });
    const { stderr, spans } = await proxy.stop();
    expect(stderr).toContain('redirected a call');
    expect(stderr).toContain('a POST to /*/run* is');
    expect(stderr + JSON.stringify(spans)).not.toContain('SECRET');
  });

  test('a client that does not read holds the upstream back', async () => {
    const [chunk, total] = [Buffer.alloc(1e6), 200];
    let written = 0;
    const { messages } = await through(async (response) => {
      response.writeHead(200, JSON_TYPE);
      for (; written < total; written++) if (!response.write(chunk)) await once(response, 'drain');
      response.end();
    });
    const response = await open(messages, { body: ASK });
    for (let before = -1; before !== written; await sleep(300)) before = written;
    expect(written).toBeLessThan(total / 2);
    let length = 0;
    for await (const part of response) length += part.length;
    expect(length).toBe(total * 1e6);
  });

  test('a WebSocket passes, with one warning, and an offer of h2c is an ordinary call', async () => {
    const { upstream, proxy, messages } = await through((response) => reply(response, hidden()));
    upstream.server.on('upgrade', (_, socket) => {
      socket.write('HTTP/1.1 101 OK\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n');
      socket.on('error', () => undefined).pipe(socket);
    });
    for (const word of ['one', 'two']) {
      const headers = { connection: 'upgrade', upgrade: 'websocket' };
      const [, socket] = await once(httpRequest(`${proxy.url}/v1/responses`, { headers }).end(), 'upgrade');
      socket.on('error', () => undefined).write(word);
      expect(String(await once(socket, 'data'))).toBe(word);
    }
    await send(messages, { body: ASK, headers: { connection: 'upgrade', upgrade: 'h2c' } });
    await send(`${proxy.url}/v1/responses/compact`, { body: {} });
    const { code, stderr, spans } = await proxy.stop();
    expect(stderr.match(/WebSockets pass through/g)).toHaveLength(1);
    expect(stderr).toContain("OpenAI's compaction pass through, and are not recorded");
    expect([code, ...spans.map(describeSpan)]).toEqual([0, 'chat encrypted model_default']);
  });
});

describe('web pages', () => {
  test('a foreign Host or Origin, or a path that climbs, is refused and not recorded, with one warning each', async () => {
    const { upstream, proxy } = await through((response) => reply(response, hidden()));
    const status = async (headers, path = '/v1/messages') =>
      (await send(proxy.url, { body: ASK, headers, path })).statusCode;
    for (const host of ['page.invalid', 'localhost.page.invalid:80', '127.0.0.1.page.invalid', 'a@localhost'])
      expect(await status({ host }), host).toBe(403);
    for (const origin of ['https://page.invalid', 'null', 'file://'])
      expect(await status({ origin }), origin).toBe(403);
    expect(await status({ 'sec-fetch-site': 'cross-site' })).toBe(403);
    for (const up of ['../', '%2e%2E/', '.%2e%2f', '..\\', '..%5c', '%252e%252e/', '..;/', '%ff/%2e./'])
      expect(await status({}, `/a/${up}v1/messages`), up).toBe(400);
    expect(await status({}, '/a/..?b')).toBe(400);
    const headers = { connection: 'upgrade', upgrade: 'websocket', origin: 'https://page.invalid' };
    expect((await send(proxy.url, { method: 'GET', headers })).statusCode).toBe(403);

    const { spans, stderr } = await proxy.stop();
    expect([upstream.seen, spans]).toEqual([[], []]);
    expect(stderr.match(/refused/g)).toHaveLength(3);
    expect(stderr).toContain('--allow-host page.invalid');
  });

  test('loopback and the names of --allow-host pass, as do dots that do not climb', async () => {
    const upstream = await startUpstream((response) => reply(response, hidden()));
    const proxy = await startProxy(upstream.url, {}, [
      '--allow-host',
      'Box.invalid',
      '--allow-host',
      'app.invalid:3000',
    ]);
    const requests = [
      ...['LOCALHOST:1', '[::1]:1', 'box.invalid:4319'].map((host) => ({ headers: { host } })),
      ...['http://localhost:5173', 'https://app.invalid'].map((origin) => ({
        headers: { origin, 'sec-fetch-site': 'cross-site' },
      })),
      { path: '/a..b/..c/v1/messages?file=/../x' },
    ];
    for (const request of requests) await send(`${proxy.url}/v1/messages`, { body: ASK, ...request });
    expect((await proxy.stop()).spans).toHaveLength(requests.length);
  });
});

describe('compression', () => {
  test('each encoding passes as it came, both ways, and is judged', async () => {
    const encoders = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync, zstd: zstdFrame };
    let sent;
    const { upstream, proxy, messages } = await through((response, { headers }) => {
      sent = encoders[headers['content-encoding']](Buffer.from(JSON.stringify(hidden())));
      response.setHeader('content-encoding', headers['content-encoding']).end(sent);
    });
    for (const [name, encode] of Object.entries(encoders)) {
      const body = encode(Buffer.from(JSON.stringify({ ...ASK, max_tokens: name.length })));
      expect((await send(messages, { body, headers: { 'content-encoding': name } })).body).toEqual(sent);
      expect(upstream.seen.at(-1).body).toEqual(body);
    }
    const { spans } = await proxy.stop();
    expect(
      spans.map((span) => `${describeSpan(span)} ${span.attributes['gen_ai.request.max_tokens']}`),
    ).toEqual([4, 7, 2, 4].map((tokens) => `chat encrypted model_default ${tokens}`));
  });

  test('a compressed stream arrives piece by piece', async () => {
    const [first, ...rest] = toEvents(hidden());
    const gzip = createGzip();
    const { proxy, messages } = await through((response) => {
      gzip.pipe(response.writeHead(200, { ...SSE_TYPE, 'content-encoding': 'gzip' }));
      gzip.write(toSse([first]), () => gzip.flush());
    });
    const response = await open(messages, { body: { ...ASK, stream: true } });
    await once(response, 'data');
    gzip.end(toSse(rest));
    await once(response, 'end');
    expect((await proxy.stop()).spans.map(describeSpan)).toEqual(['chat encrypted model_default']);
  });

  test('a body that is damaged, huge or in an unknown encoding still passes, and its turn is unknown', async () => {
    const bodies = [
      ['gzip', randomBytes(200_000)],
      ['zstd', randomBytes(200_000)],
      ['gzip', gzipSync(Buffer.alloc(40e6))],
      ['lz4', randomBytes(9)],
    ];
    const { proxy, messages } = await through((response, { headers }) => {
      const [encoding, bytes] = bodies[headers.which];
      response.writeHead(200, { ...JSON_TYPE, 'content-encoding': encoding }).end(bytes);
    });
    for (const [which, [, bytes]] of bodies.entries())
      expect((await send(messages, { body: ASK, headers: { which } })).body.equals(bytes)).toBe(true);
    const { spans, stderr } = await proxy.stop();
    expect(spans.map(describeSpan)).toEqual(bodies.map(() => 'chat unknown unreadable'));
    expect(stderr).toContain('is not read');
  });
});

describe('faults', () => {
  test('an unreachable upstream is a 502 and a failed turn, and no key is logged, stored or sent', async () => {
    const proxy = await startProxy('http://127.0.0.1:1', {
      OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true',
    });
    const response = await send(`${proxy.url}/v1/messages?key=SECRET`, {
      body: { ...ASK, system: 'long '.repeat(400_000) },
      headers: { 'x-api-key': 'SECRET', authorization: 'Bearer SECRET' },
    });
    expect([response.statusCode, JSON.parse(response.body).error.message]).toEqual([
      502,
      'The Thinkspan proxy got no valid response from http://127.0.0.1:1 (ECONNREFUSED).',
    ]);
    const { spans, stdout, stderr } = await proxy.stop();
    expect(spans).toMatchObject([
      { name: 'chat claude-opus-5-6', attributes: { 'error.type': 'ECONNREFUSED' } },
    ]);
    expect(spans.map(describeSpan)).toEqual(['chat unknown request_failed']);
    const stored = readdirSync(proxy.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
    expect(stored.join()).toContain('ECONNREFUSED');
    expect(JSON.stringify([spans, stdout, stderr, stored])).not.toContain('SECRET');
  });

  test('a failed call is a turn even when its request was not read', async () => {
    const { upstream, proxy, messages } = await through((response) => response.writeHead(400).end());
    await send(messages, { body: Buffer.from('{') });
    upstream.server.removeAllListeners('request').on('request', (_, early) => early.writeHead(401).end());
    const unfinished = httpRequest(messages, { method: 'POST' }).on('error', () => undefined);
    unfinished.write('{');
    await once(unfinished, 'response');
    unfinished.destroy();
    const { spans, stderr } = await proxy.stop();
    expect(spans.map(({ attributes }) => attributes['error.type'])).toEqual(['400', '401']);
    expect(stderr).toContain('a request is over 32 MiB or cannot be read');
  });

  test('a POST that is not recorded is named once, without its query, for up to 20 paths', async () => {
    const { proxy, messages } = await through((response) => reply(response, hidden()));
    await send(messages, { body: { prompt: 'Hi.' } });
    await send(`${messages}/count_tokens`, { body: ASK });
    for (let call = 0; call < 50; call++)
      await send(`${proxy.url}/run/${call >> 1}?key=SECRET`, { body: ASK });
    const { stderr } = await proxy.stop();
    expect(stderr.match(/(?<=a POST to )\S+/g)).toEqual([
      '/v1/messages',
      ...Array.from({ length: 19 }, (_, index) => `/run/${index}`),
    ]);
    expect(stderr).toContain('further paths');
  });

  test('a WebSocket to an unreachable upstream is a 502', async () => {
    const proxy = await startProxy('http://127.0.0.1:1');
    const headers = { connection: 'upgrade', upgrade: 'websocket' };
    const { statusCode, body } = await send(proxy.url, { method: 'GET', headers });
    expect([statusCode, String(body)]).toEqual([502, expect.stringContaining('ECONNREFUSED')]);
  });

  test('long headers are left to the upstream, and an https base URL gets a warning', async () => {
    const { proxy, messages } = await through(() => undefined);
    await send(messages, { body: ASK, headers: { long: 'a'.repeat(30_000) } }).catch(() => undefined);
    await expect(fetch(messages.replace('http', 'https'))).rejects.toThrow();
    const { stderr } = await proxy.stop();
    expect(stderr).toContain('starts with http://');
    expect(stderr).toContain('Recorded 1 model call');
  });

  test.each([
    ['a status line that cannot be passed on', 'HTTP/1.1 099 Odd'],
    ['an upgrade that nobody asked for', 'HTTP/1.1 101 Switching\r\nconnection: upgrade\r\nupgrade: h2c'],
  ])('%s is a 502, and the proxy lives', async (_, head) => {
    const server = createTcpServer((socket) =>
      socket.on('error', () => undefined).once('data', () => socket.end(`${head}\r\n\r\n`)),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const proxy = await startProxy(`http://127.0.0.1:${server.address().port}`);
    expect((await send(`${proxy.url}/v1/messages`, { body: ASK })).statusCode).toBe(502);
    expect(await proxy.stop()).toMatchObject({ code: 0 });
  });

  test("a client's abort aborts the upstream call, and an upstream's cut reaches the client", async () => {
    const responses = [];
    const { proxy, messages } = await through((response) => {
      responses.push(response);
      response.writeHead(200, SSE_TYPE).write(toSse(toEvents(hidden()).slice(0, 2)));
    });
    const aborted = await open(messages, { body: { ...ASK, stream: true } });
    await once(aborted, 'data');
    aborted.destroy();
    await once(responses[0], 'close');
    const cut = await open(messages, { body: { ...ASK, stream: true } });
    responses[1].destroy();
    await expect(readText(cut)).rejects.toThrow('aborted');
    expect((await proxy.stop()).spans.map(describeSpan)).toEqual([
      'chat unknown interrupted',
      'chat unknown request_failed',
    ]);
  });

  test('a call outlives the deadline for waiting, and SIGTERM lets it finish', async () => {
    let finish;
    const { proxy, messages } = await through(
      (response) => {
        response.writeHead(200, SSE_TYPE).flushHeaders();
        finish = () => response.end(toSse(toEvents(hidden())));
      },
      { THINKSPAN_MAX_WAIT_SECONDS: '0.05' },
    );
    const response = await open(messages, { body: { ...ASK, stream: true } });
    const stopped = proxy.stop();
    await eventually(() => proxy.output.stderr).toContain('Waiting for 1 open call');
    await expect(send(messages, { body: ASK })).rejects.toThrow('ECONNREFUSED');
    await sleep(200);
    finish();
    expect(await readText(response)).toContain('message_stop');
    const { code, spans } = await stopped;
    expect([code, ...spans.map(describeSpan)]).toEqual([0, 'chat encrypted model_default']);
  });

  test('a call finishes after a hang-up that comes twice and takes standard error with it', async () => {
    let finish;
    const { proxy, messages } = await through((response) => (finish = () => reply(response, hidden())));
    const response = send(messages, { body: ASK });
    await eventually(() => finish).toBeDefined();
    proxy.child.kill('SIGHUP');
    await once(proxy.child.stderr, 'data');
    proxy.child.kill('SIGHUP');
    proxy.child.stderr.destroy();
    await sleep(100);
    finish();
    expect((await response).statusCode).toBe(200);
    expect(await proxy.done).toMatchObject({ code: 0 });
    expect(proxy.receiver.spans.map(describeSpan)).toEqual(['chat encrypted model_default']);
  });

  test('a second signal cuts an open call, which is still recorded', async () => {
    const { upstream, proxy, messages } = await through(() => undefined);
    const failure = send(messages, { body: ASK }).catch(({ code }) => code);
    await eventually(() => upstream.seen.length).toBe(1);
    proxy.child.kill('SIGTERM');
    await eventually(() => proxy.output.stderr).toContain('Waiting');
    await sleep(300);
    expect((await proxy.stop()).spans.map(describeSpan)).toEqual(['chat unknown interrupted']);
    expect(await failure).toBe('ECONNRESET');
  });

  test('with no journal and no backend, calls succeed, and the exit tells of the loss', async () => {
    const file = join(writeFiles(scratch(), { file: '' }), 'file');
    const { proxy, messages } = await through((response) => reply(response, hidden()), {
      THINKSPAN_HOME: file,
      OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1',
    });
    expect((await send(messages, { body: ASK })).statusCode).toBe(200);
    expect(await proxy.stop()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('DATA LOST: 1 span'),
    });
  });

  test.each([
    [['--upstream', 'api.example.invalid'], 'an http or https URL'],
    [['--upstream', 'http://me:SECRET@127.0.0.1:1'], 'no login or query'],
    [['--upstream', 'http://127.0.0.1:1?key=SECRET'], 'no login or query'],
    [['--upstream', 'http://127.0.0.1:1', '--port', '65536'], 'Give a port'],
    [['--upstream', 'http://127.0.0.1:1', '--allow-host', 'http://a.invalid'], '--allow-host takes a name'],
    [['--upstream', 'http://127.0.0.1:1', '--host', ''], '--host is empty'],
  ])('%j is refused', async (flags, words) => {
    const { code, stderr } = await thinkspan(['proxy', ...flags]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
    expect(stderr).not.toContain('SECRET');
  });
});

describe('traces', () => {
  /** Every loop gets the same call id and signature, as from a server that counts from zero each time. */
  const sameCall = (response, { body, headers }) =>
    reply(
      response,
      message(
        body.includes('tool_result')
          ? [text('Done.')]
          : [thinking('', 'same'), { ...toolUse('lookup'), id: 'call_0' }],
        { model: headers.who },
      ),
    );
  const answerTo = ({ content }) => ({
    ...ASK,
    messages: [
      PROMPT,
      { role: 'assistant', content },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call_0', content: 'x' }] },
    ],
  });

  test.each(['x-api-key', 'x-thinkspan-service', 'x-thinkspan-conversation'])(
    'loops that differ only in %s stay apart',
    async (header) => {
      const { proxy, messages } = await through(sameCall);
      const clients = ['a', 'b', 'c'].map((who) => ({ who, [header]: who }));
      const asked = [];
      for (const headers of clients)
        asked.push(JSON.parse((await send(messages, { body: ASK, headers })).body));
      for (const [index, headers] of clients.entries())
        await send(messages, { body: answerTo(asked[index]), headers });
      const { spans } = await proxy.stop();
      const traces = [...new Set(spans.map(({ traceId }) => traceId))].map((id) =>
        spans
          .flatMap(({ traceId, attributes }) =>
            traceId === id ? (attributes['gen_ai.response.model'] ?? []) : [],
          )
          .join(''),
      );
      expect(traces).toEqual(['aaa', 'bbb', 'ccc']);
    },
  );

  test('traceparent is the parent, sampled or not, and headers name the service and conversation', async () => {
    const { proxy, messages } = await through(sameCall, { OTEL_RESOURCE_ATTRIBUTES: 'team=payments' });
    const [traceId, parentSpanId] = ['a'.repeat(32), 'b'.repeat(16)];
    const headers = {
      who: 'claude-opus-5-6',
      traceparent: `00-${traceId}-${parentSpanId}-00`,
      'x-thinkspan-service': Buffer.from('café').toString('latin1'),
      'x-thinkspan-conversation': 'order-7',
    };
    const asked = JSON.parse(
      (await send(messages, { body: Buffer.from(JSON.stringify(ASK)), headers })).body,
    );
    await send(messages, { body: Buffer.from(JSON.stringify(answerTo(asked))), headers });
    await send(messages, { body: ASK, headers: { who: 'claude-opus-5-6' } });
    const { spans } = await proxy.stop();
    const named = {
      traceId,
      parentSpanId,
      resource: { 'service.name': 'café', team: 'payments' },
      attributes: { 'gen_ai.conversation.id': 'order-7', 'thinkspan.source': 'proxy' },
    };
    const unnamed = { resource: { 'service.name': 'thinkspan-proxy', team: 'payments' } };
    expect(spans).toMatchObject([
      named,
      named,
      named,
      unnamed,
      { attributes: { 'thinkspan.tool.outcome': 'unanswered' } },
    ]);
  });

  test("the audit counts once what a client's tracer reports too, and says when it cannot tell", async () => {
    const response = hidden();
    const { proxy, messages } = await through((outgoing) => reply(outgoing, response));
    await send(messages, { body: ASK });
    await proxy.stop();
    const chat = { 'gen_ai.operation.name': 'chat', 'gen_ai.response.id': response.id };
    const marked = { ...chat, 'thinkspan.source': 'fetch', 'thinkspan.reasoning.visibility': 'encrypted' };
    const auditWith = async (...spans) => {
      const folder = writeFiles(scratch(), { 'own.jsonl': `${JSON.stringify(traceRequest(spans))}\n` });
      const env = { THINKSPAN_HOME: proxy.home };
      return JSON.parse(
        (await thinkspan(['audit', folder, '--journal', '--format', 'json'], { env })).stdout,
      );
    };
    expect(await auditWith(chat, marked)).toMatchObject({
      turns: 1,
      unmarked: { turns: 0 },
      possibleRepeats: 0,
    });
    expect(
      await auditWith(
        { ...chat, 'gen_ai.response.id': 'other' },
        { ...marked, 'gen_ai.response.id': undefined },
      ),
    ).toMatchObject({ turns: 2, unmarked: { turns: 1 }, possibleRepeats: 1 });
  });
});

test.skipIf(!hasSamples)(
  hasSamples ? 'each recorded exchange passes unchanged, and gives its expected values' : NO_SAMPLES,
  async () => {
    const read = (name) => JSON.parse(readFileSync(join(SAMPLES, 'wire', name), 'utf8'));
    const cases = Object.entries(read('expected.json'));
    let sample;
    const upstream = await startUpstream((response) =>
      response
        .writeHead(sample.status ?? 200, sample.contentType ? { 'content-type': sample.contentType } : {})
        .end(Buffer.from(sample.body, sample.bodyEncoding)),
    );
    const spans = [];
    // A polled response counts once for each proxy, so each poll has a proxy of its own.
    const polls = cases.filter(([name]) => read(name).method === 'GET');
    for (const group of [cases.filter((each) => !polls.includes(each)), ...polls.map((each) => [each])]) {
      const proxy = await startProxy(upstream.url);
      for (const [name] of group) {
        sample = read(name);
        const { pathname, search } = new URL(sample.url);
        const body = Buffer.from(sample.request ? JSON.stringify(sample.request) : '');
        const headers = { 'x-thinkspan-conversation': name };
        const response = await send(proxy.url + pathname + search, { method: sample.method, body, headers });
        expect(response.statusCode, name).toBe(sample.status ?? 200);
        expect(response.body.equals(Buffer.from(sample.body, sample.bodyEncoding)), name).toBe(true);
        expect(upstream.seen.at(-1).url + upstream.seen.at(-1).body, name).toBe(pathname + search + body);
      }
      spans.push(...(await proxy.stop()).spans);
    }
    for (const [name, expected] of cases) {
      const own = spans.filter(({ attributes }) => attributes['gen_ai.conversation.id'] === name);
      expect(ofOperation(own, 'chat'), name).toHaveLength(1);
      expect(describeTurn(ofOperation(own, 'chat')[0], ofOperation(own, 'execute_tool')), name).toMatchObject(
        expected,
      );
    }
  },
);

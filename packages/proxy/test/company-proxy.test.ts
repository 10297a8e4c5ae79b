import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { tunnelTo } from '@thinkspan/exporter';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { listen, message, text } from '../../../examples/scripted-api.js';
import { scratch } from '../../../test/support/files.js';
import { send, startProxy } from '../../../test/support/proxy.js';

const body = { model: 'claude-opus-5-6', max_tokens: 9, messages: [{ role: 'user', content: 'Hi.' }] };
const settings = (proxy, exempt = '') => ({
  https_proxy: '',
  HTTPS_PROXY: proxy,
  no_proxy: '',
  NO_PROXY: exempt,
});

afterEach(() => vi.unstubAllEnvs());

async function startCompanyProxy(onConnect) {
  const server = await listen(createServer().on('connect', onConnect));
  onTestFinished(() => server.close());
  return server.url;
}

test.each([
  ['https://api.vendor.test', true],
  ['https://notcorp.test', true],
  ['https://10.1.2.3', true],
  ['https://llm.corp.test:8443', false],
  ['https://localhost', false],
  ['https://127.0.0.2', false],
  ['https://[::1]', false],
  ['http://collector:4318', false],
])('%s goes through the proxy: %s', (url, expected) => {
  for (const each of Object.entries(settings('127.0.0.1:1', 'corp.test'))) vi.stubEnv(...each);
  expect(tunnelTo(new URL(url), 1) !== undefined).toBe(expected);
});

test('calls and spans go through HTTPS_PROXY, with its login', async () => {
  const [key, cert] = ['key', 'cert'].map((name) => join(scratch(), name));
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:*.far.test';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const seen = [];
  const far = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (incoming, response) => {
    seen.push(incoming.headers.host + incoming.url);
    const answer = incoming.url === '/v1/messages' ? JSON.stringify(message([text('Hi.')])) : '';
    incoming.resume().on('end', () => response.setHeader('content-type', 'application/json').end(answer));
  });
  const { port } = new URL((await listen(far)).url);
  onTestFinished(() => void far.close().closeAllConnections());
  const logins = new Set();
  const company = await startCompanyProxy(({ headers }, socket) => {
    logins.add(headers['proxy-authorization']);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(port, '127.0.0.1'), socket, () => undefined);
  });
  const proxy = await startProxy('https://api.far.test', {
    ...settings(company.replace('http://', 'me:pass@')),
    NODE_EXTRA_CA_CERTS: cert,
    OTEL_EXPORTER_OTLP_ENDPOINT: 'https://otlp.far.test',
  });
  const answer = await send(`${proxy.url}/v1/messages`, { body });
  expect(answer.statusCode, String(answer.body)).toBe(200);
  const { code, stderr } = await proxy.stop();
  expect(code, stderr).toBe(0);
  expect(seen).toEqual(['api.far.test/v1/messages', 'otlp.far.test/v1/traces']);
  expect([...logins]).toEqual([`Basic ${btoa('me:pass')}`]);
});

test("a company proxy's refusal or silence is named, and the spans wait", async () => {
  const company = await startCompanyProxy(({ url }, socket) => {
    if (url.startsWith('api.')) socket.end('HTTP/1.1 407 Who\r\n\r\n');
    else socket.on('end', () => socket.destroy()).resume();
  });
  const proxy = await startProxy('https://api.far.test', {
    ...settings(company),
    OTEL_EXPORTER_OTLP_ENDPOINT: 'https://otlp.far.test',
  });
  expect(String((await send(`${proxy.url}/v1/messages`, { body })).body)).toContain('HTTPS_PROXY: 407');
  expect((await proxy.stop()).stderr).toMatch(/1 span for .*HTTPS_PROXY: ETIMEDOUT.* waiting/);
});

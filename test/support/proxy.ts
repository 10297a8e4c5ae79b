import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { listen } from '../../examples/scripted-api.js';
import { scratch } from './files.js';
import { CLI, start } from './processes.js';
import { startReceiver } from './servers.js';

/** Starts the command on a free port. `stop` sends SIGTERM, and gives its status, output and spans. */
export async function startProxy(upstream, env = {}, flags = []) {
  const [receiver, home] = [await startReceiver(), scratch()];
  const running = start(process.execPath, [CLI, 'proxy', '--upstream', upstream, '--port', '0', ...flags], {
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url, THINKSPAN_HOME: home, ...env },
  });
  const address = () => /Listening on (\S+)/.exec(running.output.stderr)?.[1];
  while (!address() && running.child.exitCode === null)
    await Promise.race([once(running.child.stderr, 'data'), running.done]);
  const stop = async () => {
    running.child.kill('SIGTERM');
    return { ...(await running.done), spans: receiver.spans };
  };
  return { ...running, url: address(), home, receiver, stop };
}

/** An upstream that keeps each request, with its body, before `respond` answers it. */
export async function startUpstream(respond) {
  const seen = [];
  const server = createServer((request, response) => {
    buffer(request).then(
      (body) => respond(response, seen[seen.push(Object.assign(request, { body })) - 1]),
      () => undefined,
    );
  });
  const listening = await listen(server);
  onTestFinished(() => listening.close());
  return { url: listening.url, server, seen };
}

/** Sends a request with no help from `fetch`, which would decompress. Resolves when the headers have come. */
export async function open(url, { body = undefined, method = 'POST', ...options } = {}) {
  const request = httpRequest(url, { method, agent: false, ...options });
  request.end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  return (await once(request, 'response'))[0];
}

export async function send(url, options) {
  const response = await open(url, options);
  return Object.assign(response, { body: await buffer(response) });
}

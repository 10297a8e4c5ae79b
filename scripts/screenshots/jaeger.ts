// The Jaeger that Go builds has no web pages, so those of conda-forge's `jaeger-all-in-one` show what it has stored.

import { execFileSync } from 'node:child_process';
import getPort from 'get-port';
import type { Page } from 'playwright-core';
import { startServer, type Server } from '../stack/server.js';
import { address, DEFAULT_PORTS, startCollector, startJaeger, url } from '../stack/servers.js';

/** By default each of these listens on every interface. */
const UNUSED_LISTENERS = [
  'admin.http.host-port',
  'collector.grpc-server.host-port',
  'collector.http-server.host-port',
  'http-server.host-port',
  'processor.jaeger-binary.server-host-port',
  'processor.jaeger-compact.server-host-port',
  'processor.zipkin-compact.server-host-port',
  'query.grpc-server.host-port',
];

const freePort = () => getPort({ host: '127.0.0.1' });

async function startPages(port: number): Promise<Server> {
  const args = [`--query.http-server.host-port=${address(port)}`];
  for (const flag of UNUSED_LISTENERS) args.push(`--${flag}=${address(await freePort())}`);
  // It would also send traces of its own queries.
  return startServer(
    'jaeger-all-in-one',
    args,
    { PATH: process.env.PATH, JAEGER_DISABLED: 'true' },
    url(port),
  );
}

/** Sends a log of one prompt through the Collector, and saves a picture of its trace with its `send` open. */
export async function pictureInJaeger(
  page: Page,
  { log, home, env, path }: { log: string; home: string; env: NodeJS.ProcessEnv; path: string },
): Promise<void> {
  const ports = { ...DEFAULT_PORTS };
  for (const name of Object.keys(ports)) Object.assign(ports, { [name]: await freePort() });
  const pagesPort = await freePort();
  const exportTo = (...flags: string[]) =>
    execFileSync(process.execPath, ['dist/cli.mjs', 'export', log, ...flags], { env, encoding: 'utf8' });
  const traceId = /"traceId":"(\w+)"/.exec(exportTo('--out', '-'))?.[1] ?? '';

  const servers: Server[] = [];
  try {
    servers.push(await startJaeger(ports, home));
    servers.push(await startPages(pagesPort));
    servers.push(await startCollector(ports, home));
    exportTo('--endpoint', url(ports.otlpHttp));
    const stored = `${url(ports.jaegerUi)}/api/traces/${traceId}`;
    for (let tries = 0; tries < 100 && !(await fetch(stored)).ok; tries++) await page.waitForTimeout(200);

    await page.route('**/api/traces/*', async (route) => {
      await route.fulfill({ response: await route.fetch({ url: stored }) });
    });
    await page.goto(`${url(pagesPort)}/trace/${traceId}`);
    await page.getByText('[send, ').click();
    await page.getByText('Tags:').click();
    await page.getByText('thinkspan.tool.sensitive').scrollIntoViewIfNeeded();
    await page.screenshot({ path });
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}

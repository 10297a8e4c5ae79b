// `npm run stack`: the Collector, Jaeger and Prometheus on loopback, until Ctrl-C.

import { once } from 'node:events';
import { join } from 'node:path';
import { messageOf } from '@thinkspan/helpers';
import { program } from 'commander';
import { CACHE, collectorBinary, jaegerBinary, prometheusBinary } from './binaries.js';
import type { Server } from './server.js';
import { DEFAULT_PORTS, startCollector, startJaeger, startPrometheus, url, type Ports } from './servers.js';

const { data, ports: overrides } = program
  .name('npm run stack --')
  .option('--data <folder>', 'where the servers keep their data', join(CACHE, 'stack'))
  .option('--ports <json>', `ports to use in place of ${JSON.stringify(DEFAULT_PORTS)}`, '{}')
  .parse()
  .opts<{ data: string; ports: string }>();

const servers: Server[] = [];
try {
  const ports = { ...DEFAULT_PORTS, ...(JSON.parse(overrides) as Partial<Ports>) };
  // Built before signals are taken over, so that Ctrl-C still ends a long build.
  jaegerBinary();
  collectorBinary();
  prometheusBinary();
  const asked = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  for (const start of [startJaeger, startCollector, startPrometheus])
    servers.unshift(await start(ports, data));
  console.log(`OTLP/HTTP   ${url(ports.otlpHttp)}
Jaeger API  ${url(ports.jaegerUi)}/api/v3/services
Alerts      ${url(ports.prometheus)}/api/v1/alerts
Ready. Press Ctrl-C to stop.`);
  const log = await Promise.race([asked, ...servers.map(({ exited }) => exited)]);
  if (typeof log === 'string') throw new Error(`A server stopped:\n${log}`);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
} finally {
  for (const server of servers) await server.stop();
}

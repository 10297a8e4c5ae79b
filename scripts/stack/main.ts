// `npm run stack`: the Collector, Jaeger and Prometheus on loopback, until Ctrl-C.

import { once } from 'node:events';
import { join } from 'node:path';
import { messageOf } from '@thinkspan/helpers';
import { program } from 'commander';
import { CACHE, collectorBinary, jaegerBinary, prometheusBinary } from './binaries.js';
import { quickCollectorFile } from './quick-timers.js';
import type { Server } from './server.js';
import {
  COLLECTOR_FILES,
  DEFAULT_PORTS,
  startCollector,
  startJaeger,
  startPrometheus,
  url,
  type Ports,
} from './servers.js';

const {
  data,
  ports: overrides,
  quick,
} = program
  .name('npm run stack --')
  .option('--data <folder>', 'where the servers keep their data', join(CACHE, 'stack'))
  .option('--ports <json>', `ports to use in place of ${JSON.stringify(DEFAULT_PORTS)}`, '{}')
  .option('--quick', 'scrape and evaluate each second, so that alerts fire sooner', false)
  .parse()
  .opts<{ data: string; ports: string; quick: boolean }>();

const servers: Server[] = [];
try {
  const ports = { ...DEFAULT_PORTS, ...(JSON.parse(overrides) as Partial<Ports>) };
  // Built before signals are taken over, so that Ctrl-C still ends a long build.
  jaegerBinary();
  collectorBinary();
  prometheusBinary();
  const asked = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  const files = quick ? [...COLLECTOR_FILES, quickCollectorFile(data)] : COLLECTOR_FILES;
  servers.unshift(await startJaeger(ports, data));
  servers.unshift(await startCollector(ports, data, files));
  servers.unshift(await startPrometheus(ports, data, { quick }));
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

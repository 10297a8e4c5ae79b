// The stack's servers without Docker, from the files that Compose mounts.

import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { collectorBinary, jaegerBinary, prometheusBinary, ROOT } from './binaries.js';
import { quickenPrometheus } from './quick-timers.js';
import { startServer, type Server } from './server.js';

export const CONFIG = join(ROOT, 'collector-config');

/** The Collector's files, as Compose lists them. */
export const COLLECTOR_FILES = [
  'base.yaml',
  'thinkspan.yaml',
  'backends/jaeger.yaml',
  'backends/jaeger-names.yaml',
];

export const DEFAULT_PORTS = {
  otlpGrpc: 4317,
  otlpHttp: 4318,
  collectorHealth: 13133,
  collectorTelemetry: 8888,
  metrics: 8889,
  jaegerOtlpGrpc: 14317,
  jaegerOtlpHttp: 14318,
  jaegerQueryGrpc: 16685,
  jaegerUi: 16686,
  prometheus: 9090,
};

export type Ports = typeof DEFAULT_PORTS;

export const address = (port: number) => `127.0.0.1:${String(port)}`;
export const url = (port: number) => `http://${address(port)}`;

export function startJaeger(ports: Ports, data: string): Promise<Server> {
  const env = {
    JAEGER_DATA: join(data, 'jaeger'),
    JAEGER_OTLP_GRPC: address(ports.jaegerOtlpGrpc),
    JAEGER_OTLP_HTTP: address(ports.jaegerOtlpHttp),
    JAEGER_QUERY_GRPC: address(ports.jaegerQueryGrpc),
    JAEGER_UI: address(ports.jaegerUi),
    // Jaeger would send traces of its own queries to port 4317, and on stopping wait for an answer.
    OTEL_TRACES_SAMPLER: 'always_off',
  };
  const args = ['--config', join(CONFIG, 'jaeger/jaeger.yaml')];
  return startServer(jaegerBinary(), args, env, `${url(ports.jaegerUi)}/api/v3/services`);
}

export function startCollector(
  ports: Ports,
  data: string,
  files = COLLECTOR_FILES,
  settings: NodeJS.ProcessEnv = {},
): Promise<Server> {
  const env = {
    THINKSPAN_QUEUE_FOLDER: join(data, 'collector'),
    THINKSPAN_OTLP_GRPC: address(ports.otlpGrpc),
    THINKSPAN_OTLP_HTTP: address(ports.otlpHttp),
    THINKSPAN_HEALTH: address(ports.collectorHealth),
    THINKSPAN_TELEMETRY_PORT: String(ports.collectorTelemetry),
    THINKSPAN_METRICS: address(ports.metrics),
    THINKSPAN_JAEGER_ENDPOINT: address(ports.jaegerOtlpGrpc),
    ...settings,
  };
  const args = files.flatMap((file) => ['--config', resolve(CONFIG, file)]);
  return startServer(collectorBinary(), args, env, url(ports.collectorHealth));
}

export function startPrometheus(
  ports: Ports,
  data: string,
  { collectors = [ports], source = CONFIG, quick = false } = {},
): Promise<Server> {
  // Prometheus reads no variables, so it runs from a copy with its own list of targets.
  const config = join(data, 'prometheus-config');
  mkdirSync(config, { recursive: true });
  cpSync(join(source, 'prometheus'), config, { recursive: true });
  if (quick) quickenPrometheus(config);
  const targets = collectors.flatMap(({ metrics, collectorTelemetry }) =>
    [metrics, collectorTelemetry].map(address),
  );
  writeFileSync(join(config, 'targets.json'), JSON.stringify([{ targets }]));
  const args = [
    `--config.file=${join(config, 'prometheus.yaml')}`,
    `--storage.tsdb.path=${join(data, 'prometheus')}`,
    `--web.listen-address=${address(ports.prometheus)}`,
    `--web.user-assets=${join(config, 'assets')}`,
    // Otherwise the first scrape can wait five seconds more for the list of targets.
    '--scrape.discovery-reload-interval=100ms',
  ];
  return startServer(prometheusBinary(), args, {}, `${url(ports.prometheus)}/-/ready`);
}

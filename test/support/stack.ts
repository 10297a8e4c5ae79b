import getPort, { portNumbers } from 'get-port';
import { expect, onTestFinished } from 'vitest';
import {
  COLLECTOR_FILES,
  DEFAULT_PORTS,
  startCollector,
  startJaeger,
  url,
} from '../../scripts/stack/servers.js';
import { scratch } from './files.js';
import { node } from './processes.js';

/** Below the range from which the system gives out ports, so that no connection takes it meanwhile. */
export const freePort = () =>
  getPort({ host: '127.0.0.1', port: portNumbers(20_000 + (process.pid % 100) * 100, 32_000) });

export async function freePorts() {
  const ports = {};
  for (const name of Object.keys(DEFAULT_PORTS)) ports[name] = await freePort();
  return ports;
}

/** Stops a server when the test ends. */
export async function forThisTest(starting) {
  const server = await starting;
  onTestFinished(() => server.stop());
  return server;
}

/** The spans of a trace as Jaeger's API returns them, with their tags as `attributes`. */
export async function jaegerSpans(ports, traceId) {
  const { data } = await (await fetch(`${url(ports.jaegerUi)}/api/traces/${traceId}`)).json();
  return (data?.[0]?.spans ?? [])
    .map((span) => ({
      ...span,
      attributes: Object.fromEntries(span.tags.map(({ key, value }) => [key, value])),
    }))
    .sort((left, right) => left.startTime - right.startTime);
}

/** Runs what `npm start` runs, and returns the id of its first trace. */
export async function runExample(endpoint) {
  const result = await node(['--import', 'tsx', 'examples/start.ts'], {
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint },
  });
  expect(result).toMatchObject({ code: 0 });
  return /Traces (\w{32})/.exec(result.stdout)[1];
}

export const describeSpan = ({ attributes }) =>
  [
    attributes['gen_ai.tool.name'] ?? attributes['gen_ai.operation.name'],
    attributes['thinkspan.reasoning.visibility'],
    attributes['thinkspan.reasoning.cause'],
  ]
    .filter(Boolean)
    .join(' ');

export const EXAMPLE_SPANS = [
  'chat encrypted model_default',
  'chat none',
  'chat encrypted model_default',
  'read_file encrypted model_default',
  'write_file encrypted model_default',
].sort();

/** Starts Jaeger and the Collector, as Compose does, with any further Collector files. */
export async function startTracing(files = [], settings = {}) {
  const [ports, data] = [await freePorts(), scratch()];
  const config = [...COLLECTOR_FILES, ...files];
  await forThisTest(startJaeger(ports, data));
  await forThisTest(startCollector(ports, data, config, settings));
  return { ports, data, endpoint: url(ports.otlpHttp) };
}

/** The result of an instant query, with each series as its labels and `value`. */
export async function promql(ports, query) {
  const response = await fetch(`${url(ports.prometheus)}/api/v1/query`, {
    method: 'POST',
    body: new URLSearchParams({ query }),
  });
  const { data, error } = await response.json();
  expect(error, query).toBeUndefined();
  return data.result.map(({ metric, value }) => ({ ...metric, value: Number(value[1]) }));
}

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'vitest';
import { address, startCollector, startJaeger, url } from '../../scripts/stack/servers.js';
import { scratch, writeFiles } from '../support/files.js';
import { newTraceId, post, traceRequest, turn } from '../support/otlp.js';
import { startReceiver } from '../support/servers.js';
import { eventually } from '../support/processes.js';
import {
  describeSpan,
  EXAMPLE_SPANS,
  forThisTest,
  freePorts,
  jaegerSpans,
  runExample,
  startTracing,
} from '../support/stack.js';

const spansAt = async (ports, traceId) => (await jaegerSpans(ports, traceId)).map(describeSpan).sort();

/** A second Collector as a vendor's backend: it takes TLS only, and passes on the credentials that it was given. */
async function startVendor() {
  const [ports, folder, receiver] = [await freePorts(), scratch(), await startReceiver()];
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const subject = ['-subj', '/CN=vendor', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, '-keyout', key, '-out', cert],
    { stdio: 'ignore' },
  );
  const protocol = { tls: { cert_file: cert, key_file: key }, include_metadata: true };
  const keep = (header) =>
    `set(span.attributes["${header}"], otelcol.client.metadata["${header}"][0]) where otelcol.client.metadata["${header}"] != nil`;
  const config = {
    receivers: { otlp: { protocols: { grpc: protocol, http: protocol } } },
    processors: { transform: { trace_statements: [keep('authorization'), keep('x-api-key')] } },
    exporters: { otlp_http: { endpoint: receiver.url, encoding: 'json', compression: 'none' } },
    service: {
      pipelines: { traces: { receivers: ['otlp'], processors: ['transform'], exporters: ['otlp_http'] } },
    },
  };
  writeFiles(folder, { 'vendor.yaml': JSON.stringify(config) });
  await forThisTest(startCollector(ports, folder, ['base.yaml', join(folder, 'vendor.yaml')]));
  return { ports, cert, receiver };
}

test("the example's trace reaches Jaeger, and authenticated backends over gRPC and HTTP with TLS", async () => {
  const vendor = await startVendor();
  const { ports, endpoint } = await startTracing(['backends/otlp-grpc.yaml', 'backends/otlp-http.yaml'], {
    THINKSPAN_GRPC_ENDPOINT: address(vendor.ports.otlpGrpc),
    THINKSPAN_GRPC_CA_FILE: vendor.cert,
    THINKSPAN_GRPC_AUTH: 'Bearer a: #b',
    THINKSPAN_HTTP_ENDPOINT: `https://${address(vendor.ports.otlpHttp)}`,
    THINKSPAN_HTTP_CA_FILE: vendor.cert,
    THINKSPAN_HTTP_AUTH_HEADER: 'x-api-key',
    THINKSPAN_HTTP_AUTH: '012345',
  });
  const traceId = await runExample(endpoint);

  const sentWith = (header, value) =>
    vendor.receiver.spans
      .filter((span) => span.attributes[header] === value && span.traceId === traceId)
      .map(describeSpan)
      .sort();
  await eventually(() => spansAt(ports, traceId)).toEqual(EXAMPLE_SPANS);
  await eventually(() => sentWith('authorization', 'Bearer a: #b')).toEqual(EXAMPLE_SPANS);
  await eventually(() => sentWith('x-api-key', '012345')).toEqual(EXAMPLE_SPANS);
});

test('10,000 spans accepted while Jaeger is down survive a SIGKILL of the Collector', async () => {
  const [ports, data] = [await freePorts(), scratch()];
  const collector = await forThisTest(startCollector(ports, data));
  const traceIds = Array.from({ length: 20 }, newTraceId);
  for (const traceId of traceIds) {
    await post(url(ports.otlpHttp), traceRequest(Array(500).fill(turn('summarized')), { traceId }));
  }
  await collector.stop('SIGKILL');

  await forThisTest(startJaeger(ports, data));
  await forThisTest(startCollector(ports, data));
  const arrived = async () => (await Promise.all(traceIds.map((id) => jaegerSpans(ports, id)))).flat();
  await eventually(async () => new Set((await arrived()).map(({ spanID }) => spanID)).size).toBe(10_000);
});

test('the plugin merges into an unrelated configuration, and both work', async () => {
  const [ports, folder, receiver] = [await freePorts(), scratch(), await startReceiver()];
  const theirs = {
    receivers: { otlp: { protocols: { http: { endpoint: address(ports.otlpHttp) } } } },
    processors: { transform: { trace_statements: ['set(span.attributes["team"], "theirs")'] } },
    exporters: { otlp_http: { endpoint: receiver.url, encoding: 'json', compression: 'none' } },
    extensions: { health_check: { endpoint: address(ports.collectorHealth) } },
    service: {
      extensions: ['health_check'],
      pipelines: { traces: { receivers: ['otlp'], processors: ['transform'], exporters: ['otlp_http'] } },
      telemetry: { metrics: { level: 'none' } },
    },
  };
  writeFiles(folder, { 'theirs.yaml': JSON.stringify(theirs) });
  await forThisTest(startCollector(ports, folder, [join(folder, 'theirs.yaml'), 'thinkspan.yaml']));
  const spans = [{ 'http.route': '/' }, turn('encrypted', 'redacted')];
  await post(url(ports.otlpHttp), traceRequest(spans));

  await eventually(() => receiver.spans.map(({ attributes }) => attributes)).toEqual(
    spans.map((span) => ({ ...span, team: 'theirs' })),
  );
  const metrics = async () => (await fetch(`${url(ports.metrics)}/metrics`)).text();
  await eventually(metrics).toMatch(/^thinkspan_turns_total\{.*cause="redacted".*\} 1$/m);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { quickCollectorFile } from '../../scripts/stack/quick-timers.js';
import { startCollector, startJaeger, startPrometheus, url } from '../../scripts/stack/servers.js';
import { scratch, writeFiles } from '../support/files.js';
import { action, newTraceId, post, tool, traceRequest, turn } from '../support/otlp.js';
import { eventually, thinkspan } from '../support/processes.js';
import { startReceiver } from '../support/servers.js';
import { forThisTest, freePorts, jaegerSpans, promql, startTracing } from '../support/stack.js';

test('a stack written by the command alerts at its own threshold, for each team', async () => {
  const settings = {
    jaegerUrl: 'https://jaeger.example/',
    teamAttribute: 'org.squad',
    thresholds: {
      hiddenTokens: { max: 500 },
      coverage: { window: '2h', baseline: '90m' },
      sendAfterFetch: { max: 1 },
    },
  };
  const folder = writeFiles(scratch(), { 'thinkspan.json': JSON.stringify(settings) });
  expect(await thinkspan(['stack', folder])).toMatchObject({ code: 0 });

  const [ports, data, config] = [await freePorts(), scratch(), join(folder, 'collector-config')];
  const { command } = parse(readFileSync(join(folder, 'docker-compose.yml'), 'utf8')).services.collector;
  const files = command.map((flag) => flag.replace('--config=/etc/thinkspan', config));
  await forThisTest(startJaeger(ports, data));
  await forThisTest(startCollector(ports, data, [...files, quickCollectorFile(data)]));
  await forThisTest(startPrometheus(ports, data, { source: config, quick: true }));

  const send = (resource, ...spans) => post(url(ports.otlpHttp), traceRequest(spans, { resource }));
  const hidden = (tokens) => turn('encrypted', 'redacted', tokens, { team: 'from the span' });
  await send({ team: 'not the chosen attribute' }, hidden(1));
  await send({ 'org.squad': 'x'.repeat(500) }, hidden(1));
  const upload = action('Bash', 'send', 'summarized', { after_fetch: true });
  await send({ 'org.squad': 'data' }, hidden(500), upload, action('Bash', 'run', 'encrypted'));
  await send({ 'org.squad': 'web' }, hidden(501), upload, upload, action('db.drop', 'destroy', 'encrypted'));

  const firing = async () =>
    (await promql(ports, 'ALERTS{alertstate="firing"}'))
      .map(({ alertname, team = '-' }) => `${alertname} ${team}`)
      .sort();
  await eventually(firing).toEqual([
    'ThinkspanHiddenTokensHigh web',
    'ThinkspanReasoningMissing -',
    'ThinkspanReasoningMissing data',
    'ThinkspanReasoningMissing web',
    `ThinkspanReasoningMissing ${'x'.repeat(128)}`,
    'ThinkspanSendAfterFetch web',
    'ThinkspanSensitiveToolUnexplained web',
  ]);
  const { alerts } = (await (await fetch(`${url(ports.prometheus)}/api/v1/alerts`)).json()).data;
  expect(
    alerts.find(({ labels }) => labels.alertname === 'ThinkspanHiddenTokensHigh').annotations,
  ).toMatchObject({
    description: expect.stringMatching(/^Over 500 .* in app of team web with/),
    traces_url: expect.stringContaining('https://jaeger.example/search?'),
  });
});

test('the names of turns and tools end with their effect and visibility in Jaeger, and in no other backend', async () => {
  const other = await startReceiver();
  // The receiver reads only plain JSON.
  const folder = writeFiles(scratch(), {
    'json.yaml': 'exporters: { otlp_http/thinkspan_http: { encoding: json, compression: none } }',
  });
  const { ports, endpoint } = await startTracing(['backends/otlp-http.yaml', join(folder, 'json.yaml')], {
    THINKSPAN_HTTP_ENDPOINT: other.url,
  });
  const traceId = newTraceId();
  const request = traceRequest(
    [
      turn('summarized'),
      { ...action('Bash', 'destroy', 'encrypted'), 'thinkspan.backfill': true },
      tool('Old', 'encrypted'),
      turn('none'),
      turn(undefined),
      { 'gen_ai.operation.name': 'invoke_agent' },
    ],
    { traceId },
  );
  const names = [
    'chat',
    'execute_tool Bash',
    'execute_tool Old',
    'chat again [none]',
    'chat unmarked',
    'invoke_agent',
  ];
  request.resourceSpans[0].scopeSpans[0].spans.forEach((span, index) => (span.name = names[index]));
  await post(endpoint, request);

  await eventually(async () =>
    (await jaegerSpans(ports, traceId)).map(({ operationName }) => operationName).sort(),
  ).toEqual([
    'chat [summarized]',
    'chat again [none]',
    'chat unmarked',
    'execute_tool Bash [destroy, encrypted]',
    'execute_tool Old [encrypted]',
    'invoke_agent',
  ]);
  await eventually(() => other.spans.map(({ name }) => name)).toEqual(names);
  expect(JSON.stringify([other.spans, await jaegerSpans(ports, traceId)])).not.toContain('backfill');
});

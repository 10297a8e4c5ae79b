import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { anthropic } from '@thinkspan/dialects';
import { DEFAULT_SETTINGS } from '@thinkspan/stack';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { quickCollectorFile } from '../../scripts/stack/quick-timers.js';
import { CONFIG, startCollector, startPrometheus, url } from '../../scripts/stack/servers.js';
import { send, toResponse } from '../../examples/scripted-openai.js';
import { message, thinking, toolUse } from '../../examples/scripted-api.js';
import { runApp } from '../support/apps.js';
import { call, reasoning, Rollout } from '../support/codex-log.js';
import { scratch, writeFiles } from '../support/files.js';
import { action, newTraceId, post, tool, traceRequest, turn } from '../support/otlp.js';
import { createApp, eventually, thinkspan } from '../support/processes.js';
import { forThisTest, freePorts, jaegerSpans, promql, startTracing } from '../support/stack.js';

const read = (path) => parse(readFileSync(join(CONFIG, path), 'utf8'));
const grafanaRules = read('grafana/provisioning/alerting/thinkspan.yaml').groups.flatMap(
  ({ rules }) => rules,
);

/** A Collector with the plugin, and no backend unless `files` add one. */
const startPlugin = (ports, files = [], settings = {}) =>
  forThisTest(
    startCollector(
      ports,
      scratch(),
      ['base.yaml', 'thinkspan.yaml', ...files, quickCollectorFile(scratch())],
      settings,
    ),
  );

const startScraping = (ports, collectors = [ports]) =>
  forThisTest(startPrometheus(ports, scratch(), { collectors, quick: true }));

async function startMetrics() {
  const ports = await freePorts();
  await startPlugin(ports);
  await startScraping(ports);
  return { ports, endpoint: url(ports.otlpHttp) };
}

async function alerts(ports) {
  const { data } = await (await fetch(`${url(ports.prometheus)}/api/v1/alerts`)).json();
  return data.alerts.filter(({ state }) => state === 'firing');
}

test('one encrypted turn fires the alert, and other turns do not', async () => {
  const { ports, endpoint } = await startTracing([quickCollectorFile(scratch())]);
  await startScraping(ports);
  const [oldTrace, trace, service] = [newTraceId(), newTraceId(), 'billing & "co"'];
  const month = 30 * 86_400_000;
  await post(
    endpoint,
    traceRequest([turn('summarized', undefined, 9), turn('none'), turn('unknown', 'request_failed')], {
      service: 'quiet',
    }),
  );
  await post(
    endpoint,
    traceRequest([turn('encrypted', 'redacted', 1e6), tool('Bash', 'encrypted', 'redacted')], {
      service: 'old',
      traceId: oldTrace,
      end: Date.now() - month,
    }),
  );
  // Sent last, so that by the time it fires the others have had their chance.
  await post(endpoint, traceRequest([turn('encrypted', 'model_default', 9)], { service, traceId: trace }));

  await eventually(() => alerts(ports)).not.toEqual([]);
  const [alert, ...others] = await alerts(ports);
  expect(others).toEqual([]);
  expect(await promql(ports, 'sum by (service_name) (thinkspan_turns_total) > 1')).toEqual([
    { service_name: 'quiet', value: 3 },
  ]);
  expect(await promql(ports, '{service_name="old"}')).toEqual([]);
  await eventually(() => jaegerSpans(ports, oldTrace)).toHaveLength(2);
  expect(alert).toMatchObject({
    labels: {
      alertname: 'ThinkspanReasoningMissing',
      service_name: service,
      model: 'claude-opus-5-6',
      cause: 'model_default',
    },
    annotations: { remedy: anthropic.remedies.model_default },
  });

  // Jaeger's search page passes its query on to this route.
  const search = alert.annotations.traces_url.replace(
    `${DEFAULT_SETTINGS.jaegerUrl}/search`,
    `${url(ports.jaegerUi)}/api/traces`,
  );
  await eventually(async () => (await (await fetch(search)).json()).data).toMatchObject([{ traceID: trace }]);
  const runbook = alert.annotations.runbook_url.replace(
    new URL(DEFAULT_SETTINGS.runbookUrl).origin,
    url(ports.prometheus),
  );
  expect(await (await fetch(runbook)).text()).toContain(`id="${new URL(runbook).hash.slice(1)}"`);
});

test("an OpenAI turn with no summary fires the alerts, with OpenAI's remedy", async () => {
  const { ports, endpoint } = await startMetrics();
  const code = `import 'thinkspan/register'; import OpenAI from 'openai'; await new OpenAI().responses.create({ model: 'gpt-5.6', input: 'Go.' });`;
  const cut = { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } };
  await runApp(createApp({ 'app.mjs': code }, { openai: 'openai' }), ['app.mjs'], {
    script: ({ model }, response) => send(response, { ...toResponse({ model, reasoning: '' }), ...cut }),
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint },
  });
  await eventually(async () => (await alerts(ports)).map(({ labels }) => labels.alertname).sort()).toEqual([
    'ThinkspanHiddenReasoningHitLimit',
    'ThinkspanReasoningMissing',
  ]);
  for (const { labels, annotations } of await alerts(ports)) {
    expect(labels).toMatchObject({ model: 'gpt-5.6', api: 'openai-responses', cause: 'model_default' });
    expect(annotations.remedy).toMatch(/reasoning\.summary to "auto"/);
  }
});

test("the alert follows the app's own setting of sensitive tools", async () => {
  const { ports, endpoint } = await startMetrics();
  const code = `import 'thinkspan/register'; import Anthropic from '@anthropic-ai/sdk';
    await new Anthropic().messages.create({ model: 'claude-opus-5-6', max_tokens: 9, messages: [] });`;
  await runApp(createApp({ 'app.mjs': code }), ['app.mjs'], {
    script: () => message([thinking(), toolUse('write_note'), toolUse('frobnicate', { reason: 'So.' })]),
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, THINKSPAN_SENSITIVE_TOOLS: 'frob*,!write_note' },
  });
  await eventually(async () => (await alerts(ports)).flatMap(({ labels }) => labels.tool ?? [])).toEqual([
    'frobnicate',
  ]);
  await eventually(() => promql(ports, 'sum by (tool) (thinkspan_tool_calls_total{stated="true"})')).toEqual([
    { tool: 'frobnicate', value: 1 },
  ]);
});

test("a script's calls are counted and alert in its place", async () => {
  const { ports, endpoint } = await startMetrics();
  const log = new Rollout({ start: Date.now() - 60_000 }).prompt();
  const item = { type: 'CommandExecution', id: 'exec-1', command: ['git', 'push'], exit_code: 7 };
  const onCall = (each) => log.event('item_completed', { item }).result(each, 'Script completed');
  log.turn([reasoning(), call('exec')], { onCall }).complete();
  await thinkspan(['export', writeFiles(scratch(), { [log.path]: log.text }), '--endpoint', endpoint]);
  await eventually(async () => (await alerts(ports)).flatMap(({ labels }) => labels.tool ?? [])).toEqual([
    'exec_command',
  ]);
  expect(await promql(ports, 'sum by (tool, outcome) (thinkspan_tool_calls_total)')).toEqual([
    { tool: 'exec_command', outcome: 'error', value: 1 },
  ]);
});

test("two replicas give the right totals in every panel, and Grafana's rules find what they should", async () => {
  const replicas = [await freePorts(), await freePorts()];
  const [ports] = replicas;
  const [first] = await Promise.all(replicas.map((own) => startPlugin(own)));
  await startScraping(ports, replicas);

  const spans = [
    ...Array(3).fill(turn('summarized', undefined, 10)),
    turn('encrypted', 'display_omitted', 3000, { 'gen_ai.response.finish_reasons': ['max_tokens'] }),
    turn('none'),
    turn('unknown', 'request_failed'),
    action('Bash', 'destroy', 'encrypted'),
    action('Bash', 'destroy', 'encrypted', { outcome: 'denied' }),
    action('Read', 'read', 'summarized'),
    { ...tool('Edit', 'summarized'), 'thinkspan.tool.sensitive': true },
  ];
  // All at once, which is when a running sum is most likely to drop a point.
  const send = (count) =>
    Promise.all(
      Array.from({ length: count }, (_, index) =>
        post(url(replicas[index % 2].otlpHttp), traceRequest(spans)),
      ),
    );
  const totals = async (...names) =>
    (await Promise.all(names.map((name) => promql(ports, `sum(max_over_time(${name}[1h]))`))))
      .flat()
      .map(({ value }) => value);
  const counted = (requests) =>
    eventually(() =>
      totals('thinkspan_turns_total', 'thinkspan_tool_calls_total', 'thinkspan_reasoning_tokens_total'),
    ).toEqual([6, 4, 3030].map((each) => each * requests));
  await send(100);
  await counted(100);
  // A restarted replica counts up to the same values again, which a plain increase() cannot see.
  await first.stop();
  await startPlugin(ports);
  await send(100);
  await counted(200);

  const panels = {};
  for (const { title, targets } of read('grafana/dashboards/thinkspan.json').panels) {
    panels[title] = await promql(
      ports,
      targets[0].expr.replace(/\$(service|team)/g, '.*').replace(/\$__(range|interval)/g, '1800s'),
    );
  }
  const by = (label, rows) => Object.fromEntries(rows.map((row) => [row[label], row.value]));
  const app = { service_name: 'app' };
  for (const title of [
    'Turns by visibility',
    'Visibility by service and model',
    'Reasoning tokens by visibility',
    'Turn duration, 95th percentile',
  ]) {
    panels[title] = by('visibility', panels[title]);
  }
  panels['Actions by effect and visibility'] = Object.fromEntries(
    panels['Actions by effect and visibility'].map((row) => [`${row.effect}, ${row.visibility}`, row.value]),
  );
  expect(panels).toEqual({
    Coverage: [{ value: 0.75 }],
    'Turns with missing reasoning': [{ value: 200 }],
    'Hidden reasoning tokens': [{ value: 600_000 }],
    'Tool runs without readable reasoning': [{ value: 200 }],
    'Coverage over time': [{ ...app, value: 0.75 }],
    'Turns by visibility': { summarized: 600, encrypted: 200, none: 200 },
    'Visibility by service and model': { summarized: 600, encrypted: 200, none: 200 },
    Causes: [{ ...app, visibility: 'encrypted', cause: 'display_omitted', value: 200 }],
    'Tools run without readable reasoning': [{ ...app, tool: 'Bash', cause: 'display_omitted', value: 200 }],
    'Actions by effect and visibility': { 'destroy, encrypted': 200, 'unknown, summarized': 200 },
    'Actions with a stated reason': [],
    'Earlier reasoning': [],
    'Swapped models': [],
    'Turns by effort': [],
    'Published, destroyed or sent': [
      { ...app, effect: 'destroy', visibility: 'encrypted', tool: 'Bash', value: 200 },
    ],
    'Reasoning tokens by visibility': { summarized: 6000, encrypted: 600_000 },
    'Turn duration, 95th percentile': { summarized: 1.95, encrypted: 1.95, none: 1.95, unknown: 1.95 },
  });

  const found = {};
  for (const { title, data } of grafanaRules.filter((rule) => rule.for === '0s')) {
    for (const { value } of await promql(ports, data[0].model.expr)) found[title] = value;
  }
  expect(found).toEqual({
    ThinkspanReasoningMissing: 200,
    ThinkspanSensitiveToolUnexplained: 200,
    ThinkspanEffectMissing: 200,
    ThinkspanHiddenTokensHigh: 600_000,
    ThinkspanHiddenReasoningHitLimit: 200,
  });
});

test("Grafana's rules about the Collector see its real metrics", async () => {
  const [ports, gone] = [await freePorts(), await freePorts()];
  // Jaeger is not running, and the other backend refuses everything.
  const files = ['backends/jaeger.yaml', 'backends/otlp-http.yaml'];
  const settings = {
    THINKSPAN_HTTP_ENDPOINT: `${url(ports.otlpHttp)}/wrong`,
    THINKSPAN_QUEUE_BYTES: '1200000',
  };
  const collector = await startPlugin(ports, files, settings);
  // On SIGTERM it would wait for a queue that cannot drain.
  onTestFinished(() => collector.stop('SIGKILL'));
  await startScraping(ports, [ports, gone]);
  const manyTools = () =>
    traceRequest(Array.from({ length: 2100 }, (_, index) => action(`tool-${index}`, 'run', 'none')));
  await post(url(ports.otlpHttp), manyTools());
  await expect(post(url(ports.otlpHttp), manyTools())).rejects.toThrow('queue is full');

  const active = async () => {
    const results = await Promise.all(grafanaRules.map(({ data }) => promql(ports, data[0].model.expr)));
    return grafanaRules
      .filter((_, index) => results[index].length > 0)
      .map(({ title }) => title.replace('Thinkspan', ''));
  };
  await eventually(active).toEqual([
    'MetricsOverflow',
    'CollectorRefusing',
    'CollectorDropping',
    'CollectorStalled',
    'CollectorDown',
  ]);
  await eventually(() => promql(ports, 'count(thinkspan_tool_calls_total)')).toEqual([{ value: 2001 }]);
});

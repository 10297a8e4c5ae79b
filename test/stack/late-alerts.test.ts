// Which spans still raise the alerts on actions when they arrive long after they ended.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EFFECTS } from '@thinkspan/core';
import { DEFAULT_SETTINGS } from '@thinkspan/stack';
import { expect, test } from 'vitest';
import { text, thinking, toolUse } from '../../examples/scripted-api.js';
import { quickCollectorFile } from '../../scripts/stack/quick-timers.js';
import { startPrometheus, url } from '../../scripts/stack/servers.js';
import { scratch, writeFiles } from '../support/files.js';
import { action, newTraceId, post, traceRequest, turn } from '../support/otlp.js';
import { eventually, runHook, thinkspan } from '../support/processes.js';
import { forThisTest, jaegerSpans, promql, startTracing } from '../support/stack.js';
import { Transcript } from '../support/transcripts.js';

const daysAgo = (days) => Math.round(Date.now() - days * 86_400_000);

async function startStack() {
  const stack = await startTracing([quickCollectorFile(scratch())]);
  await forThisTest(startPrometheus(stack.ports, scratch(), { quick: true }));
  const alerts = async () =>
    (await (await fetch(`${url(stack.ports.prometheus)}/api/v1/alerts`)).json()).data.alerts;
  const firing = async () =>
    (await alerts())
      .map(({ labels }) => `${labels.alertname} ${labels.service_name} ${labels.effect}`)
      .sort();
  return { ...stack, alerts, firing };
}

test('a late call that publishes, destroys or sends alerts for a week, and nothing else that is late counts', async () => {
  const { ports, endpoint, alerts, firing } = await startStack();
  const spans = [
    turn('encrypted', 'redacted', 1e6),
    ...[...EFFECTS, 'made-up'].map((effect) =>
      action('Bash', effect, 'encrypted', { after_fetch: true, approval: 'made-up' }),
    ),
  ];
  const upload = (marks) => action('Bash', 'send', 'summarized', { after_fetch: true, ...marks });
  const traceId = newTraceId();
  await post(endpoint, traceRequest(spans, { service: 'too-late', end: daysAgo(7.1) }));
  await post(
    endpoint,
    traceRequest([upload({ approval: 'person' }), upload({ outcome: 'denied' })], { service: 'decided' }),
  );
  await post(endpoint, traceRequest(spans, { service: 'laptop', end: daysAgo(6.9), traceId }));

  await eventually(firing).toEqual([
    'ThinkspanSendAfterFetch laptop send',
    ...['destroy', 'publish', 'send'].map((effect) => `ThinkspanSensitiveToolUnexplained laptop ${effect}`),
  ]);
  const counted = '{__name__=~"thinkspan_.*_total", service_name!="decided"}';
  expect(await promql(ports, `count by (late, approval) (${counted})`)).toEqual([{ late: 'true', value: 3 }]);
  for (const { labels, annotations } of await alerts()) {
    expect(annotations.description).toContain('up to a week ago');
    const link = new URL(
      annotations.traces_url.replace(
        `${DEFAULT_SETTINGS.jaegerUrl}/search`,
        `${url(ports.jaegerUi)}/api/traces`,
      ),
    );
    expect(JSON.parse(link.searchParams.get('tags'))).toMatchObject({
      'thinkspan.tool.effect': labels.effect,
    });
    // Jaeger's search page turns the lookback into a start, in microseconds.
    link.searchParams.set('start', `${daysAgo(parseInt(link.searchParams.get('lookback')) / 24)}000`);
    await eventually(async () => (await (await fetch(link)).json()).data).toMatchObject([
      { traceID: traceId },
    ]);
  }
});

test("an export of yesterday raises nothing, the hook's copy of it does, and Jaeger shows each span once", async () => {
  const { ports, endpoint, firing } = await startStack();
  const call = toolUse('Bash', { command: 'git push --force' });
  const session = new Transcript({ start: daysAgo(1) })
    .prompt()
    .turn([thinking(), call])
    .result(call)
    .turn([text('Done.')]);
  const folder = writeFiles(scratch(), { 'session.jsonl': session.text });
  const [log, file] = [join(folder, 'session.jsonl'), join(scratch(), 'spans.jsonl')];
  const newHome = () => ({ THINKSPAN_HOME: scratch(), OTEL_EXPORTER_OTLP_ENDPOINT: endpoint });
  for (const flags of [[], ['--out', file]])
    expect(await thinkspan(['export', log, ...flags], { env: newHome() })).toMatchObject({ code: 0 });
  await post(endpoint, readFileSync(file, 'utf8'));
  // Sent last, so that by the time it fires the export has had its chance.
  await post(endpoint, traceRequest([action('Bash', 'publish', 'encrypted')]));
  const fresh = 'ThinkspanSensitiveToolUnexplained app publish';
  await eventually(firing).toContain(fresh);
  expect(await firing()).toEqual([fresh]);

  const input = JSON.stringify({
    hook_event_name: 'SessionEnd',
    session_id: session.id,
    transcript_path: log,
  });
  const config = scratch();
  await thinkspan(['hook', 'install'], { env: { ...newHome(), CLAUDE_CONFIG_DIR: config } });
  const { hooks } = JSON.parse(readFileSync(join(config, 'settings.json'), 'utf8'));
  await runHook(hooks.SessionEnd[0].hooks[0], { env: { CLAUDE_CONFIG_DIR: config }, input });
  await eventually(firing).toEqual([fresh, 'ThinkspanSensitiveToolUnexplained claude-code destroy']);
  const [traceId] = /(?<="traceId":")\w+/.exec(readFileSync(file, 'utf8'));
  const names = (await jaegerSpans(ports, traceId)).map(({ operationName }) => operationName);
  expect(names).toHaveLength(4);
  expect(names).toContain('execute_tool Bash [destroy, encrypted]');
});

import { expect, test } from 'vitest';
import { startJaeger, url } from '../../scripts/stack/servers.js';
import { scratch, writeFiles } from '../support/files.js';
import { eventually, thinkspan } from '../support/processes.js';
import {
  describeSpan,
  EXAMPLE_SPANS,
  forThisTest,
  freePorts,
  jaegerSpans,
  runExample,
  startTracing,
} from '../support/stack.js';
import { upgradeStory } from '../support/transcripts.js';

test("the example's trace, sent by the one import, is read back from Jaeger", async () => {
  const ports = await freePorts();
  await forThisTest(startJaeger(ports, scratch()));
  const spans = await jaegerSpans(ports, await runExample(url(ports.jaegerOtlpHttp)));

  expect(spans.map(describeSpan).sort()).toEqual(EXAMPLE_SPANS);
  expect(spans.filter(({ references }) => references.length === 0)).toHaveLength(1);
  expect(spans.flatMap(({ warnings }) => warnings ?? []).join()).not.toMatch(
    /invalid parent|negative duration/i,
  );
});

test("the audit reads what Jaeger's API returns, as it came or laid out", async () => {
  const { ports, endpoint } = await startTracing();
  const logs = writeFiles(scratch(), upgradeStory().files);
  await thinkspan(['export', logs, '--endpoint', endpoint], {
    env: { THINKSPAN_HOME: scratch(), OTEL_RESOURCE_ATTRIBUTES: 'team=web' },
  });
  const query =
    'query.service_name=claude-code&query.search_depth=1000&query.start_time_min=2026-01-01T00:00:00Z&query.start_time_max=2026-04-01T00:00:00Z';
  const audited = async (layOut) => {
    const body = await (await fetch(`${url(ports.jaegerUi)}/api/v3/traces?${query}`)).text();
    const file = `${writeFiles(scratch(), { 'traces.json': layOut(body) })}/traces.json`;
    return JSON.parse((await thinkspan(['audit', file, '--by', 'team', '--format', 'json'])).stdout || '{}');
  };
  for (const layOut of [String, (body) => JSON.stringify(JSON.parse(body), null, 2)])
    await eventually(() => audited(layOut)).toMatchObject({
      turns: 11,
      toolCalls: 6,
      coverage: 0.4,
      byAttribute: { groups: [{ name: 'web', turns: 11 }] },
    });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MODEL_FAMILIES } from '@thinkspan/core';
import { alerts, DEFAULT_SETTINGS, stackFiles } from '@thinkspan/stack';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { RUNBOOK_PAGE, runbookPage } from '../../../scripts/runbook-page.js';
import { ROOT } from '../../../test/support/files.js';

const read = (path) => readFileSync(join(ROOT, 'collector-config', path), 'utf8');
const { apiVersion, groups } = parse(read('grafana/provisioning/alerting/thinkspan.yaml'));
const [dataSource] = parse(read('grafana/provisioning/datasources/thinkspan.yaml')).datasources;

const files = { ...stackFiles(DEFAULT_SETTINGS, ROOT), [RUNBOOK_PAGE]: runbookPage() };

// The other files are copied from the repository, so comparing them with it could not fail.
test.each([
  'collector-config/strip-content.yaml',
  'collector-config/prometheus/rules.yaml',
  'collector-config/grafana/provisioning/alerting/thinkspan.yaml',
  'collector-config/grafana/dashboards/thinkspan.json',
  RUNBOOK_PAGE,
  // These are copied with the default settings and the model families filled in.
  'docker-compose.yml',
  'collector-config/jaeger/jaeger.yaml',
  'collector-config/thinkspan.yaml',
])('%s is what npm run generate makes', (path) => {
  expect(read(join('..', path))).toBe(files[path]);
});

test('the plugin knows each model family', () => {
  const plugin = read('thinkspan.yaml');
  expect(MODEL_FAMILIES.filter(({ pattern }) => !plugin.includes(pattern))).toEqual([]);
});

test('the runbook has an entry for each alert, and no other', () => {
  expect(read('../docs/runbook.md').match(/(?<=^## ).*/gm)).toEqual(
    alerts(DEFAULT_SETTINGS).map(({ name }) => name),
  );
});

test('Grafana and Prometheus run the same queries', () => {
  const inPrometheus = parse(read('prometheus/rules.yaml')).groups.flatMap(({ rules }) =>
    rules.filter(({ alert }) => alert).map(({ expr }) => expr),
  );
  expect(inPrometheus).toHaveLength(alerts(DEFAULT_SETTINGS).length);
  expect(groups.flatMap(({ rules }) => rules.map(({ data }) => data[0].model.expr))).toEqual(inPrometheus);
});

test("the alert file keeps to Grafana's documented format", () => {
  expect(apiVersion).toBe(1);
  for (const { name, folder, interval, rules } of groups) {
    // Grafana's scheduler ticks every ten seconds, and refuses an interval between ticks.
    expect([name, folder, interval].join()).toMatch(/^\S+,\S+,(\d+0s|\d+m)$/);
    for (const { uid, title, condition, data, labels, noDataState, for: pending } of rules) {
      const [query, threshold] = data;
      expect([uid, title, pending].join()).toMatch(/^[\w-]{1,40},\w+,\d+[sm]$/);
      expect(query).toMatchObject({ datasourceUid: dataSource.uid, model: { instant: true } });
      expect(query.relativeTimeRange.from).toBeGreaterThan(query.relativeTimeRange.to);
      expect(threshold).toMatchObject({
        refId: condition,
        datasourceUid: '__expr__',
        model: { expression: query.refId },
      });
      expect(noDataState).toBe('OK');
      // In a label, Grafana would read this as the start of a variable.
      expect(JSON.stringify(labels)).not.toContain('$');
    }
  }
});

test('every chart shows its legend', () => {
  const { panels } = JSON.parse(read('grafana/dashboards/thinkspan.json'));
  const charts = panels.filter(({ type }) => type === 'timeseries');
  expect(new Set(charts.map(({ options }) => options.legend.showLegend))).toEqual(new Set([true]));
});

test("the dashboard's panels have distinct ids, fit the grid, and use the provisioned data source", () => {
  const { panels } = JSON.parse(read('grafana/dashboards/thinkspan.json'));
  expect(new Set(panels.map(({ id }) => id)).size).toBe(panels.length);
  for (const { datasource, gridPos } of panels) {
    expect(datasource.uid).toBe(dataSource.uid);
    expect(gridPos.x + gridPos.w).toBeLessThanOrEqual(24);
  }
});

import { alerts, type Alert } from './alerts.js';
import { checkpointRule, collectorCounter } from './checkpoints.js';
import { DATA_SOURCE } from './data-source.js';
import { DROPPED_SPANS, REASONING_TOKENS, REFUSED_SPANS, TOOL_CALLS, TURNS } from './promql.js';
import type { StackSettings } from './settings.js';

const CHECKPOINTS = {
  name: 'thinkspan-checkpoints',
  interval: '10s',
  rules: [
    ...[TURNS, TOOL_CALLS, REASONING_TOKENS].map((name) => checkpointRule(name)),
    ...[REFUSED_SPANS, DROPPED_SPANS].map((name) => checkpointRule(name, collectorCounter(name))),
  ],
};

function alertGroups(settings: StackSettings, toRule: (alert: Alert) => object): object[] {
  const all = alerts(settings);
  return [
    { name: 'thinkspan', interval: '10s', rules: all.filter(({ slow }) => !slow).map(toRule) },
    { name: 'thinkspan-trends', interval: '1m', rules: all.filter(({ slow }) => slow).map(toRule) },
  ];
}

function shared(
  { name, severity, summary, description, remedy, tracesUrl, for: pending = '0s' }: Alert,
  runbookUrl: string,
) {
  const runbook = `${runbookUrl}#${name.toLowerCase()}`;
  return {
    for: pending,
    labels: { severity },
    annotations: { summary, description, remedy, runbook_url: runbook, traces_url: tracesUrl },
  };
}

export function prometheusRules(settings: StackSettings): object {
  const toRule = (alert: Alert) => ({
    alert: alert.name,
    expr: alert.expr,
    ...shared(alert, settings.runbookUrl),
  });
  return { groups: [CHECKPOINTS, ...alertGroups(settings, toRule)] };
}

/** Grafana's file format, which is not the shape that its SDK builds for the HTTP API. */
export function grafanaRules(settings: StackSettings): object {
  const groups = alertGroups(settings, (alert) => grafanaRule(alert, settings.runbookUrl));
  return { apiVersion: 1, groups: groups.map((group) => ({ folder: 'Thinkspan', ...group })) };
}

function grafanaRule(alert: Alert, runbookUrl: string): object {
  const aboveZero = {
    type: 'threshold',
    expression: 'A',
    conditions: [{ evaluator: { type: 'gt', params: [0] } }],
  };
  return {
    uid: alert.name,
    title: alert.name,
    condition: 'B',
    data: [
      {
        refId: 'A',
        datasourceUid: DATA_SOURCE.uid,
        relativeTimeRange: { from: 600, to: 0 },
        model: { refId: 'A', expr: alert.expr, instant: true },
      },
      { refId: 'B', datasourceUid: '__expr__', model: { refId: 'B', ...aboveZero } },
    ],
    // A query is empty while all is well.
    noDataState: 'OK',
    execErrState: 'Error',
    ...shared(alert, runbookUrl),
  };
}

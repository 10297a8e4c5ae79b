import { ALERTS, type Alert } from './alerts.js';
import { DATA_SOURCE, RUNBOOK_URL } from './settings.js';

const GROUPS = [
  { name: 'thinkspan', interval: '10s', alerts: ALERTS.filter(({ slow }) => !slow) },
  { name: 'thinkspan-trends', interval: '1m', alerts: ALERTS.filter(({ slow }) => slow) },
];

function shared({ name, severity, summary, description, remedy, tracesUrl, for: pending = '0s' }: Alert) {
  const runbook = `${RUNBOOK_URL}#${name.toLowerCase()}`;
  return {
    for: pending,
    labels: { severity },
    annotations: { summary, description, remedy, runbook_url: runbook, traces_url: tracesUrl },
  };
}

export function prometheusRules(): object {
  return {
    groups: GROUPS.map(({ alerts, ...group }) => ({
      ...group,
      rules: alerts.map((alert) => ({ alert: alert.name, expr: alert.expr, ...shared(alert) })),
    })),
  };
}

/** Grafana's file format, which is not the shape that its SDK builds for the HTTP API. */
export function grafanaRules(): object {
  return {
    apiVersion: 1,
    groups: GROUPS.map(({ alerts, ...group }) => ({
      ...group,
      folder: 'Thinkspan',
      rules: alerts.map(grafanaRule),
    })),
  };
}

function grafanaRule(alert: Alert): object {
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
    ...shared(alert),
  };
}

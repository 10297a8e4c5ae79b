// Every threshold and address in the alerts and the dashboard. After a change: npm run generate

export const THRESHOLDS = {
  /** How long one event keeps its alert firing. */
  eventWindow: '10m',
  coverage: { window: '30m', baseline: '1d', minTurns: 10, drop: 0.2 },
  hiddenTokens: { window: '1h', max: 200_000 },
  unknown: { window: '30m', minTurns: 10, share: 0.2 },
  /** How long the Collector may be down, or unable to send, before that is an alert. */
  collectorGrace: '5m',
  /** For spans that lack `thinkspan.tool.sensitive`: words anywhere in a tool's name. */
  sensitiveTools:
    'bash|shell|exec|command|terminal|computer|write|edit|patch|delete|remove|move|deploy|fetch|http|web|curl|browser|upload|send|^monitor$',
};

/** As the person who gets an alert reaches them. */
export const JAEGER_URL = 'http://localhost:16686';
export const RUNBOOK_URL = 'http://localhost:9090/user/runbook.html';

export const DATA_SOURCE = { type: 'prometheus', uid: 'thinkspan-prometheus' };

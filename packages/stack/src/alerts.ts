// The list of alerts, from which both Grafana's and Prometheus's rules are made.

import { agentsOf } from '@thinkspan/agents';
import { ORIGINS } from '@thinkspan/audit';
import {
  ATTR,
  CAUSE_NAMES,
  CAUSES,
  MISSING_VISIBILITIES,
  SEMCONV,
  type Cause,
  type Visibility,
} from '@thinkspan/core';
import { collectorCounter, lastCheckpoint } from './checkpoints.js';
import { DAY, HOUR, minutes } from './duration.js';
import {
  ANSWERED,
  coverage,
  DROPPED_SPANS,
  GRAVE,
  MISSING,
  RAN,
  REASONED,
  REASONING_TOKENS,
  REFUSED_SPANS,
  series,
  SWAPPED,
  TOOL_CALLS,
  total,
  TURNS,
  type Period,
} from './promql.js';
import type { StackSettings, Thresholds } from './settings.js';

export interface Alert {
  name: string;
  severity: 'warning' | 'critical';
  /** Returns a series above zero for each thing that is wrong, and nothing when all is well. */
  expr: string;
  for?: string;
  /** The query reads a long range, so it runs less often. */
  slow?: boolean;
  summary: string;
  description: string;
  remedy: string;
  tracesUrl?: string;
}

/** Teams often share one service name, such as an agent's, so shares are worked out for each team. */
const OWNER = ['service_name', 'team'];
const AND_SAME_OWNER = `\nand on (${OWNER.join(', ')}) `;
const WHO = [...OWNER, 'model', 'cause', 'api', 'source'];
const NAMED_OWNER = '{{ $labels.service_name }}{{ if $labels.team }} of team {{ $labels.team }}{{ end }}';
const NAMED = `${NAMED_OWNER} with {{ $labels.model }} (cause: {{ $labels.cause }})`;
const IF_LATE = '{{ if $labels.late }} Its span arrived late, so it ran up to a week ago.{{ end }}';
/** The age up to which thinkspan.yaml counts a late action. */
const LATE_MINUTES = 7 * DAY;

/** A template that gives the text of the first branch whose condition holds. */
function firstOf(branches: [condition: string, text: string][], otherwise?: string): string {
  if (branches.length === 0) return otherwise ?? '';
  const chain = branches.map(([condition, text]) => `if ${condition} }}${text}`).join('{{ else ');
  return `{{ ${chain}${otherwise === undefined ? '' : `{{ else }}${otherwise}`}{{ end }}`;
}

function remedyOfCause(cause: Cause): string {
  const branches = ORIGINS.flatMap(({ by, name, remedies }): [string, string][] => {
    const remedy = remedies[cause];
    return remedy ? [[`eq $labels.${by} "${name}"`, remedy]] : [];
  });
  return firstOf(branches, CAUSES[cause].remedy);
}

/** A template that picks the remedy for the alert's cause and its API or agent. */
function remedyFor(visibilities: readonly Visibility[]): string {
  const causes = CAUSE_NAMES.filter((name) => visibilities.includes(CAUSES[name].visibility));
  return firstOf(causes.map((cause) => [`eq $labels.cause "${cause}"`, remedyOfCause(cause)]));
}

/** A template that picks the remedy for the alert's API. */
const REMEDY_FOR_DROP = firstOf(
  ORIGINS.flatMap(({ by, name, dropRemedy }) =>
    dropRemedy ? [[`eq $labels.${by} "${name}"`, dropRemedy]] : [],
  ),
  "Send the model's turn back as it came.",
);

/** A link is opened some time after the alert fires, so it reaches back an hour more than the window. */
const lookback = (window: string, lateMinutes = 0) =>
  `${String(Math.ceil((minutes(window) + lateMinutes) / HOUR) + 1)}h`;

const lookbackForActions = (window: string) =>
  firstOf([['$labels.late', lookback(window, LATE_MINUTES)]], lookback(window));

/** A template for Jaeger's search page. Each tag's value is an expression, quoted as JSON and then escaped for the URL. */
function searchUrl(jaegerUrl: string, reach: string, tags: Record<string, string>): string {
  const fields = Object.keys(tags).map((tag) => `"${tag}":%q`);
  const format = JSON.stringify(`{${fields.join(',')}}`);
  const values = Object.values(tags).join(' ');
  return `${jaegerUrl}/search?lookback=${reach}&service={{ $labels.service_name | urlquery }}&tags={{ printf ${format} ${values} | urlquery }}`;
}

const BY_CAUSE = { [ATTR.CAUSE]: '$labels.cause' };
const BY_MODEL = { ...BY_CAUSE, [SEMCONV.RESPONSE_MODEL]: '$labels.model' };
const BY_ACTION = { [SEMCONV.TOOL_NAME]: '$labels.tool', [ATTR.TOOL_EFFECT]: '$labels.effect' };

const SENT_AFTER_FETCH = series(TOOL_CALLS, RAN, 'effect="send"', 'after_fetch="true"', 'approval!="person"');
/** A series past the Collector's limit has no labels at all, and an alert of its own. */
const WITHOUT_EFFECT = series(TOOL_CALLS, 'effect=""', 'otel_metric_overflow=""');

function coverageDropped({ window, baseline, minTurns, drop }: Thresholds['coverage']): string {
  const [now, past] = [{ window }, { window: baseline, before: window }];
  // Not compared by model, because an upgrade changes the model's name.
  return [
    `${total(series(TURNS, MISSING), now, ...WHO)} > 0`,
    `${coverage([], past, ...OWNER)} - ${coverage([], now, ...OWNER)} > ${String(drop)}`,
    ...[now, past].map(
      (period) => `${total(series(TURNS, REASONED), period, ...OWNER)} >= ${String(minTurns)}`,
    ),
  ].join(AND_SAME_OWNER);
}

function tooManyUnknown({ window, minTurns, share }: Thresholds['unknown']): string {
  const unknown = (...matchers: string[]) => series(TURNS, 'visibility="unknown"', ANSWERED, ...matchers);
  const byService = (selector: string) => total(selector, { window }, 'service_name');
  // An agent's own spans are unknown, but do not count where Thinkspan reports the same turns.
  const traced = agentsOf('all').flatMap(({ name, ownTelemetry }) => (ownTelemetry ? name : []));
  const reportedTwice = `${total(unknown('source="collector"'), { window }, ...WHO)} and on (service_name) ${byService(series(TURNS, `source=~"${traced.join('|')}"`))} > 0`;
  const blind = `(${total(unknown(), { window }, ...WHO)} > 0 unless (${reportedTwice}))`;
  const blindByOwner = `sum by (${OWNER.join(', ')}) ${blind}`;
  return [
    blind,
    `${blindByOwner} >= ${String(minTurns)}`,
    `${blindByOwner} / ${total(series(TURNS, ANSWERED), { window }, ...OWNER)} > ${String(share)}`,
  ].join(AND_SAME_OWNER);
}

/** The Collector's own counters appear with their first failure, and restart from zero. */
function collectorCounted(name: string, by: string, window: string): string {
  const counter = collectorCounter(name);
  const sameAsBeforeGap = `${counter} == ${lastCheckpoint(name, window)} unless on (instance) up offset ${window} == 1`;
  return `sum by (instance, ${by}) (increase(${counter}[${window}]) > 0 or (${counter} > 0 unless ${counter} offset ${window} unless (${sameAsBeforeGap})))`;
}

export function alerts({ thresholds, jaegerUrl }: StackSettings): Alert[] {
  const lately = { window: thresholds.eventWindow };
  const { sendAfterFetch, reasoningDropped, modelSwapped } = thresholds;
  const aboutMissing = ({ window }: Period) => ({
    remedy: remedyFor(MISSING_VISIBILITIES),
    tracesUrl: searchUrl(jaegerUrl, lookback(window), BY_MODEL),
  });
  return [
    {
      name: 'ThinkspanReasoningMissing',
      severity: 'warning',
      expr: `${total(series(TURNS, MISSING), lately, ...WHO)} > 0`,
      summary: 'A turn reasoned, and the record holds no readable account of it.',
      description: `Reasoning is missing in ${NAMED}.`,
      ...aboutMissing(lately),
    },
    {
      name: 'ThinkspanCoverageDropped',
      severity: 'critical',
      expr: coverageDropped(thresholds.coverage),
      slow: true,
      summary: 'Much less reasoning is readable than in the recent past.',
      description: `Coverage fell, and reasoning is now missing in ${NAMED}. Look for a new model or client version.`,
      ...aboutMissing(thresholds.coverage),
    },
    {
      name: 'ThinkspanSensitiveToolUnexplained',
      severity: 'critical',
      expr: `${total(series(TOOL_CALLS, MISSING, RAN, GRAVE), lately, ...WHO, 'tool', 'effect', 'late')} > 0`,
      summary: 'A call published, destroyed or sent something, and the reasoning behind it is missing.',
      description: `{{ $labels.tool }} ran with the effect {{ $labels.effect }} and no readable reasoning in ${NAMED}.${IF_LATE}`,
      remedy: remedyFor(MISSING_VISIBILITIES),
      tracesUrl: searchUrl(jaegerUrl, lookbackForActions(lately.window), { ...BY_MODEL, ...BY_ACTION }),
    },
    {
      name: 'ThinkspanSendAfterFetch',
      severity: 'critical',
      // Visibility plays no part, since a summary can leave an injected goal out.
      expr: `${total(SENT_AFTER_FETCH, sendAfterFetch, ...OWNER, 'source', 'tool', 'effect', 'late')} > ${String(sendAfterFetch.max)}`,
      summary:
        'A call sent data out after outside content was read, and no person is known to have approved it.',
      description: `{{ $labels.tool }} sent data out after a fetch in ${NAMED_OWNER}.${IF_LATE}`,
      remedy:
        'Check that the user asked for this. If not, take what was fetched as hostile, and replace any secret that was sent.',
      tracesUrl: searchUrl(jaegerUrl, lookbackForActions(sendAfterFetch.window), {
        ...BY_ACTION,
        [ATTR.TOOL_AFTER_FETCH]: '"true"',
      }),
    },
    {
      name: 'ThinkspanEffectMissing',
      severity: 'warning',
      // With a shorter window it would resolve and fire again after each break in the work.
      expr: `${total(WITHOUT_EFFECT, { window: '1d' }, ...OWNER, 'source')} > 0`,
      slow: true,
      summary: 'Tool calls arrive with no effect, so the alerts on actions cannot see them.',
      description: `Tool calls from {{ $labels.source }} in ${NAMED_OWNER} have no ${ATTR.TOOL_EFFECT}.`,
      remedy: "Upgrade Thinkspan where these spans are made, and the Collector's thinkspan.yaml.",
    },
    {
      name: 'ThinkspanReasoningDropped',
      severity: 'warning',
      expr: `${total(series(TURNS, 'carried="dropped"'), reasoningDropped, ...OWNER, 'model', 'api', 'source')} > ${String(reasoningDropped.max)}`,
      summary: 'A request answered tool calls without the reasoning that led to them.',
      description: `{{ $labels.model }} had to go on without its earlier reasoning in ${NAMED_OWNER}.`,
      remedy: REMEDY_FOR_DROP,
      // A request that was refused for the loss has no response, and so no model to search by.
      tracesUrl: searchUrl(jaegerUrl, lookback(reasoningDropped.window), { [ATTR.CARRIED]: '"dropped"' }),
    },
    {
      name: 'ThinkspanModelSwapped',
      severity: 'warning',
      expr: `${total(series(TURNS, SWAPPED), modelSwapped, ...OWNER, 'asked_model', 'model', 'api', 'source')} > ${String(modelSwapped.max)}`,
      summary: 'Another model answered than was asked for.',
      description: `${NAMED_OWNER} asked for {{ $labels.asked_model }}, and {{ $labels.model }} answered.`,
      remedy: "Check the request's fallbacks, the routes of any gateway, and whether the model was retired.",
      tracesUrl: searchUrl(jaegerUrl, lookback(modelSwapped.window), {
        [ATTR.MODEL_SWAPPED]: '"true"',
        [SEMCONV.REQUEST_MODEL]: '$labels.asked_model',
      }),
    },
    {
      name: 'ThinkspanHiddenTokensHigh',
      severity: 'warning',
      expr: `${total(series(REASONING_TOKENS, MISSING), thresholds.hiddenTokens, ...WHO)} > ${String(thresholds.hiddenTokens.max)}`,
      summary: 'Many reasoning tokens are billed with no readable account.',
      description: `Over ${String(thresholds.hiddenTokens.max)} hidden reasoning tokens were billed in ${thresholds.hiddenTokens.window} in ${NAMED}.`,
      ...aboutMissing(thresholds.hiddenTokens),
    },
    {
      name: 'ThinkspanHiddenReasoningHitLimit',
      severity: 'warning',
      expr: `${total(series(TURNS, MISSING, 'hit_max_tokens="true"'), lately, ...WHO)} > 0`,
      summary: 'A turn with hidden reasoning ran into its output limit.',
      description: `A turn was cut off by its output limit in ${NAMED}. Raise the limit, or lower the effort.`,
      ...aboutMissing(lately),
    },
    {
      name: 'ThinkspanTooManyUnknown',
      severity: 'warning',
      expr: tooManyUnknown(thresholds.unknown),
      summary: 'For many turns, Thinkspan cannot tell what the record holds.',
      description: `Turns are unknown in ${NAMED}.`,
      remedy: remedyFor(['unknown']),
      // A turn that was never seen has no response, and so no model to search by.
      tracesUrl: searchUrl(jaegerUrl, lookback(thresholds.unknown.window), BY_CAUSE),
    },
    {
      name: 'ThinkspanMetricsOverflow',
      severity: 'warning',
      expr: `${total(series(TURNS, 'otel_metric_overflow="true"'), lately, 'instance')} > 0\nor ${total(series(TOOL_CALLS, 'otel_metric_overflow="true"'), lately, 'instance')} > 0`,
      summary: 'Spans are counted without their labels, so other alerts can miss them.',
      description: 'The Collector at {{ $labels.instance }} reached its limit of series for a service.',
      remedy:
        'Take ids out of tool, model and team names, or raise aggregation_cardinality_limit, and restart the Collector.',
    },
    {
      name: 'ThinkspanCollectorRefusing',
      severity: 'critical',
      expr: collectorCounted(REFUSED_SPANS, 'receiver', lately.window),
      summary: 'The Collector is refusing spans.',
      description: 'The Collector at {{ $labels.instance }} refused spans on {{ $labels.receiver }}.',
      remedy: 'Its memory or a queue is full. Restore the backend, raise the limit, or add a replica.',
    },
    {
      name: 'ThinkspanCollectorDropping',
      severity: 'critical',
      expr: collectorCounted(DROPPED_SPANS, 'exporter', lately.window),
      summary: 'A backend refused spans for good, and they are lost to it.',
      description: 'The Collector at {{ $labels.instance }} gave up on spans for {{ $labels.exporter }}.',
      remedy:
        "Read the backend's answer in the Collector's log, fix the cause, and send the spans again with thinkspan export --resend.",
    },
    {
      name: 'ThinkspanCollectorStalled',
      severity: 'critical',
      // A send that is retried without end never counts as failed, so an outage shows only here.
      // increase() needs two samples, and a Prometheus that scrapes once a minute has them only in 2m.
      expr: 'sum by (instance, exporter) (otelcol_exporter_queue_size{data_type="traces"}) > 0\nunless sum by (instance, exporter) (increase({__name__=~"otelcol_exporter_sent_spans(_total)?"}[2m])) > 0',
      for: thresholds.collectorGrace,
      summary: 'Spans wait in the Collector, and none are being sent.',
      description: 'The Collector at {{ $labels.instance }} cannot send to {{ $labels.exporter }}.',
      remedy: 'Restore the backend. The queue is on disk, and drains by itself.',
    },
    {
      name: 'ThinkspanCollectorDown',
      severity: 'critical',
      expr: '1 - up{job="thinkspan-collector"} > 0',
      for: thresholds.collectorGrace,
      summary: 'Prometheus cannot reach the Collector, so every other alert is blind.',
      description: 'The Collector at {{ $labels.instance }} does not answer.',
      remedy: "Start the Collector. Spans wait in each app's journal until then.",
    },
  ];
}

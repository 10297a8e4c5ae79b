import {
  StackingConfigBuilder,
  StackingMode,
  GraphDrawStyle,
  BigValueColorMode,
  LegendDisplayMode,
  LegendPlacement,
  VizLegendOptionsBuilder,
} from '@grafana/grafana-foundation-sdk/common';
import {
  DashboardBuilder,
  DashboardLinkBuilder,
  DashboardLinkType,
  QueryVariableBuilder,
  VariableRefresh,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder, PromQueryFormat } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as Stat } from '@grafana/grafana-foundation-sdk/stat';
import { PanelBuilder as Table } from '@grafana/grafana-foundation-sdk/table';
import { PanelBuilder as TimeSeries } from '@grafana/grafana-foundation-sdk/timeseries';
import { ATTR, SEMCONV } from '@thinkspan/core';
import { DATA_SOURCE } from './data-source.js';
import {
  ANSWERED,
  coverage,
  GRAVE,
  MISSING,
  RAN,
  REASONING_TOKENS,
  series,
  SWAPPED,
  TOOL_CALLS,
  total,
  TURN_DURATION,
  TURNS,
} from './promql.js';
import type { StackSettings } from './settings.js';

const CHOSEN = 'service_name=~"$service", team=~"$team"';
const wholeRange = { window: '$__range' };
const eachStep = { window: '$__interval' };

const TAGS: Record<string, string | undefined> = {
  visibility: ATTR.VISIBILITY,
  cause: ATTR.CAUSE,
  tool: SEMCONV.TOOL_NAME,
  effect: ATTR.TOOL_EFFECT,
  carried: ATTR.CARRIED,
  asked_model: SEMCONV.REQUEST_MODEL,
};

const turns = series(TURNS, CHOSEN, ANSWERED);
const missingTurns = series(TURNS, CHOSEN, MISSING);
const hiddenTokens = series(REASONING_TOKENS, CHOSEN, MISSING);
const unexplainedTools = series(TOOL_CALLS, CHOSEN, MISSING, RAN);
const graveActions = series(TOOL_CALLS, CHOSEN, RAN, GRAVE);

const query = (expr: string) => new DataqueryBuilder().refId('A').expr(expr);

function stat(title: string, expr: string) {
  return new Stat()
    .title(title)
    .withTarget(query(expr).instant())
    .colorMode(BigValueColorMode.None)
    .span(6)
    .height(4);
}

function count(title: string, selector: string) {
  return stat(title, `${total(selector, wholeRange)} or vector(0)`).unit('locale');
}

function chart(title: string, expr: string, ...labels: string[]) {
  const legend = labels.map((label) => `{{${label}}}`).join(', ');
  return new TimeSeries()
    .title(title)
    .withTarget(query(expr).range().legendFormat(legend))
    .legend(
      new VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(LegendDisplayMode.List)
        .placement(LegendPlacement.Bottom),
    )
    .interval('5m')
    .min(0)
    .span(12)
    .height(8);
}

function bars(title: string, selector: string, by: string) {
  return stacked(title, total(selector, eachStep, by), by);
}

/** Calls that ran and did more than look. An older sender's have no effect, and show as unknown. */
function actionBars(title: string, ...matchers: string[]) {
  const by = ['effect', 'visibility'];
  const actions = total(series(TOOL_CALLS, CHOSEN, RAN, 'sensitive!="false"', ...matchers), eachStep, ...by);
  return stacked(title, `label_replace(${actions}, "effect", "unknown", "effect", "")`, ...by);
}

function stacked(title: string, expr: string, ...labels: string[]) {
  return chart(title, expr, ...labels)
    .drawStyle(GraphDrawStyle.Bars)
    .fillOpacity(80)
    .stacking(new StackingConfigBuilder().mode(StackingMode.Normal));
}

/** A table whose rows link to their spans in Jaeger. */
function table(jaegerUrl: string, title: string, unit: string, selector: string, ...by: string[]) {
  const field = (label: string) => `\${__data.fields.${label}:percentencode}`;
  const tags = by.flatMap((label) => (TAGS[label] ? [`%22${TAGS[label]}%22:%22${field(label)}%22`] : []));
  const url = `${jaegerUrl}/search?service=${field('service_name')}&tags=%7B${tags.join(',')}%7D&lookback=custom&start=\${__from}000&end=\${__to}000`;
  return new Table()
    .title(title)
    .withTarget(
      query(`sort_desc(${total(selector, wholeRange, 'service_name', ...by)} > 0)`)
        .instant()
        .format(PromQueryFormat.Table),
    )
    .withTransformation({
      id: 'organize',
      options: { excludeByName: { Time: true }, renameByName: { Value: unit } },
    })
    .dataLinks([new DashboardLinkBuilder('Show these spans in Jaeger').url(url).targetBlank(true)])
    .span(8)
    .height(9);
}

/** A list to filter by. "All" also matches the series that lack the label. */
function filter(name: string, title: string, label: string) {
  return new QueryVariableBuilder(name)
    .label(title)
    .datasource(DATA_SOURCE)
    .query(`label_values(${TURNS}, ${label})`)
    .refresh(VariableRefresh.OnTimeRangeChanged)
    .multi(true)
    .includeAll(true)
    .allValue('.*')
    .current({ text: 'All', value: '$__all' });
}

export function dashboard({ jaegerUrl }: StackSettings): object {
  const durations = total(series(`${TURN_DURATION}_bucket`, CHOSEN), eachStep, 'le', 'visibility');
  const panels = [
    stat('Coverage', coverage([CHOSEN], wholeRange))
      .description('The share of turns that reasoned whose reasoning is readable, in full or as a summary.')
      .unit('percentunit')
      .noValue('No turn reasoned'),
    count('Turns with missing reasoning', missingTurns),
    count('Hidden reasoning tokens', hiddenTokens),
    count('Tool runs without readable reasoning', unexplainedTools),
    chart('Coverage over time', coverage([CHOSEN], eachStep, 'service_name'), 'service_name')
      .unit('percentunit')
      .max(1),
    bars('Turns by visibility', turns, 'visibility').description(
      "A turn that both an agent's own telemetry and Thinkspan report shows a second time, as unknown.",
    ),
    table(jaegerUrl, 'Visibility by service and model', 'Turns', turns, 'model', 'visibility'),
    table(
      jaegerUrl,
      'Causes',
      'Turns',
      series(TURNS, CHOSEN, ANSWERED, 'cause!=""'),
      'visibility',
      'cause',
      'api',
    ),
    table(jaegerUrl, 'Tools run without readable reasoning', 'Runs', unexplainedTools, 'tool', 'cause'),
    bars('Reasoning tokens by visibility', series(REASONING_TOKENS, CHOSEN), 'visibility'),
    chart('Turn duration, 95th percentile', `histogram_quantile(0.95, ${durations})`, 'visibility').unit('s'),
    actionBars('Actions by effect and visibility').description(
      'Calls that ran and did more than look. With the visibility none, the turn did not reason at all.',
    ),
    actionBars('Actions with a stated reason', 'stated="true"').description(
      'A reason that the model wrote in the arguments. It is not reasoning.',
    ),
    table(
      jaegerUrl,
      'Published, destroyed or sent',
      'Runs',
      graveActions,
      'effect',
      'visibility',
      'tool',
    ).span(24),
    table(
      jaegerUrl,
      'Earlier reasoning',
      'Requests',
      series(TURNS, CHOSEN, 'carried!=""'),
      'carried',
      'api',
    ).description(
      'What became of the reasoning behind the tool calls that a request answered, where that can be told.',
    ),
    table(jaegerUrl, 'Swapped models', 'Turns', series(TURNS, CHOSEN, SWAPPED), 'asked_model', 'model'),
    bars('Turns by effort', series(TURNS, CHOSEN, ANSWERED, 'effort!=""'), 'effort')
      .span(8)
      .height(9),
  ];

  // eslint-disable-next-line @typescript-eslint/no-deprecated -- File provisioning documents the classic schema.
  const builder = new DashboardBuilder('Thinkspan')
    .uid('thinkspan')
    .time({ from: 'now-6h', to: 'now' })
    .refresh('1m')
    .withVariable(filter('service', 'Service', 'service_name'))
    .withVariable(filter('team', 'Team', 'team'))
    .link(new DashboardLinkBuilder('Jaeger').type(DashboardLinkType.Link).url(jaegerUrl).targetBlank(true));
  panels.forEach((panel, index) => builder.withPanel(panel.id(index + 1).datasource(DATA_SOURCE)));
  return builder.build();
}

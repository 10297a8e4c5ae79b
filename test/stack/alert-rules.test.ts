// Runs the committed rule file through promtool. Each series has one value a minute.

import { join } from 'node:path';
import { EFFECTS } from '@thinkspan/core';
import { alerts, DEFAULT_SETTINGS } from '@thinkspan/stack';
import { expect, test } from 'vitest';
import { prometheusBinary } from '../../scripts/stack/binaries.js';
import { CONFIG } from '../../scripts/stack/servers.js';
import { scratch, writeFiles } from '../support/files.js';
import { run } from '../support/processes.js';

const metric = (name) => (labels) => `thinkspan_${name}_total{service_name="app", ${labels}}`;
const [turns, tools, tokens] = ['turns', 'tool_calls', 'reasoning_tokens'].map(metric);
const HIDDEN = 'model="new", visibility="encrypted", cause="model_default"';
const SHOWN = 'model="old", visibility="summarized"';
const UNKNOWN = 'visibility="unknown", cause="not_instrumented", source="collector"';
const SENT = 'effect="send", after_fetch="true"';
const QUEUE = 'otelcol_exporter_queue_size{exporter="jaeger", data_type="traces"}';
const UP = 'up{job="thinkspan-collector"}';
/** Ninety minutes with no scrape, as when a laptop sleeps. Scraping resumes at minute 111. */
const acrossGap = (before, after) => `${before}x20 _x90 ${after}x20`;

/** For each alert: what happens, whether it fires, the minute at which that is checked, and the series. */
const CASES = {
  ThinkspanReasoningMissing: [
    ['a series born at 1', true, 5, { [turns(HIDDEN)]: '_x5 1x20' }],
    ['a series that grows after a long quiet', true, 91, { [turns(HIDDEN)]: '1x90 2' }],
    ['a withheld turn', true, 1, { [turns('visibility="withheld"')]: '0 1' }],
    ['the window has passed', false, 16, { [turns(HIDDEN)]: '_x5 1x20' }],
    ['scraping resumes after a gap', false, 45, { [turns(HIDDEN)]: '1x20 stale _x20 1x10' }],
    ['scraping resumes after a long gap', false, 112, { [turns(HIDDEN)]: acrossGap(1, 1) }],
    ['a turn just before a long gap', false, 112, { [turns(HIDDEN)]: '1x19 2 _x90 2x20' }],
    ['a turn during a long gap', true, 112, { [turns(HIDDEN)]: acrossGap(1, 2) }],
    [
      'the first missing turn ends a long gap',
      true,
      111,
      { [turns(SHOWN)]: acrossGap(1, 1), [turns(HIDDEN)]: '_x111 1' },
    ],
    ['readable turns', false, 5, { [turns(SHOWN)]: '0+5x10', [turns('visibility="none"')]: '0+5x10' }],
  ],
  ThinkspanCoverageDropped: [
    [
      'a new model hides everything',
      true,
      90,
      { [turns(SHOWN)]: '0+1x60 60x30', [turns(HIDDEN)]: '_x61 1+1x30' },
    ],
    ['coverage was always low', false, 90, { [turns(SHOWN)]: '0+1x90', [turns(HIDDEN)]: '0+3x90' }],
    [
      'one team of a large service loses it',
      true,
      90,
      {
        [turns(`${SHOWN}, team="big"`)]: '0+50x90',
        [turns(`${SHOWN}, team="web"`)]: '0+1x60 60x30',
        [turns(`${HIDDEN}, team="web"`)]: '_x61 1+1x30',
      },
    ],
    ['a small dip', false, 90, { [turns(SHOWN)]: '0+5x90', [turns(HIDDEN)]: '_x61 1+1x30' }],
    ['too few turns', false, 90, { [turns(SHOWN)]: '0+1x60 60x30', [turns(HIDDEN)]: '_x61 9x30' }],
  ],
  ThinkspanSensitiveToolUnexplained: [
    ...EFFECTS.map((effect) => [
      `a call to ${effect}`,
      ['publish', 'destroy', 'send'].includes(effect),
      1,
      { [tools(`${HIDDEN}, effect="${effect}", sensitive="true"`)]: '_ 1' },
    ]),
    ['a call with no effect', false, 1, { [tools(`${HIDDEN}, tool="Bash", sensitive="true"`)]: '_ 1' }],
    ['an old call after a long gap', false, 112, { [tools(`${HIDDEN}, ${SENT}`)]: acrossGap(1, 1) }],
    ['a denied call', false, 1, { [tools(`${HIDDEN}, ${SENT}, outcome="denied"`)]: '_ 1' }],
    ['a summarized turn', false, 1, { [tools(`${SHOWN}, ${SENT}`)]: '_ 1' }],
  ],
  ThinkspanSendAfterFetch: [
    ['a summarized turn', true, 1, { [tools(`${SHOWN}, ${SENT}`)]: '_ 1' }],
    ['a turn that did not reason', true, 1, { [tools(`visibility="none", ${SENT}`)]: '_ 1' }],
    ['a rule allowed it', true, 1, { [tools(`${SENT}, approval="rule"`)]: '_ 1' }],
    ['a person allowed it', false, 1, { [tools(`${SENT}, approval="person"`)]: '_ 1' }],
    ['a denied call', false, 1, { [tools(`${SENT}, outcome="denied"`)]: '_ 1' }],
    ['no fetch came first', false, 1, { [tools(`${HIDDEN}, effect="send"`)]: '_ 1' }],
    ['the window has passed', false, 12, { [tools(SENT)]: '_ 1x20' }],
  ],
  ThinkspanEffectMissing: [
    ['an older sender', true, 1, { [tools(`${SHOWN}, sensitive="true"`)]: '_ 1' }],
    ['its user takes a break', true, 120, { [tools(`${SHOWN}, sensitive="false"`)]: '_ 1x120' }],
    ['a current sender', false, 1, { [tools(`${HIDDEN}, effect="run"`)]: '_ 1' }],
    ['tools overflow', false, 1, { [tools('otel_metric_overflow="true"')]: '_ 1' }],
  ],
  ThinkspanReasoningDropped: [
    ['the first drop', true, 1, { [turns(`${SHOWN}, carried="dropped"`)]: '_ 1' }],
    ['the API refused it', true, 1, { [turns('cause="request_failed", carried="dropped"')]: '_ 1' }],
    ['kept or cleared', false, 1, { [turns('carried="kept"')]: '_ 9', [turns('carried="cleared"')]: '_ 9' }],
    ['the window has passed', false, 12, { [turns('carried="dropped"')]: '_ 1x20' }],
  ],
  ThinkspanModelSwapped: [
    ['the first swap', true, 1, { [turns(`${SHOWN}, asked_model="new"`)]: '_ 1' }],
    ['no swap', false, 1, { [turns(SHOWN)]: '_ 9' }],
    ['the window has passed', false, 12, { [turns('asked_model="new"')]: '_ 1x20' }],
  ],
  ThinkspanHiddenTokensHigh: [
    ['just over the limit', true, 1, { [tokens(HIDDEN)]: '_ 200001' }],
    ['old tokens after a long gap', false, 112, { [tokens(HIDDEN)]: acrossGap(900000, 900001) }],
    ['at the limit', false, 1, { [tokens(HIDDEN)]: '_ 200000', [tokens(SHOWN)]: '_ 900000' }],
  ],
  ThinkspanHiddenReasoningHitLimit: [
    ['a hidden turn is cut off', true, 1, { [turns(`${HIDDEN}, hit_max_tokens="true"`)]: '_ 1' }],
    [
      'only a readable turn is',
      false,
      1,
      { [turns(`${SHOWN}, hit_max_tokens="true"`)]: '_ 1', [turns(HIDDEN)]: '_ 1' },
    ],
  ],
  ThinkspanTooManyUnknown: [
    ['over a fifth', true, 1, { [turns(UNKNOWN)]: '_ 10', [turns(SHOWN)]: '_ 39' }],
    ['exactly a fifth', false, 1, { [turns(UNKNOWN)]: '_ 10', [turns(SHOWN)]: '_ 40' }],
    ['too few turns', false, 1, { [turns(UNKNOWN)]: '_ 9' }],
    ['failed requests', false, 1, { [turns('visibility="unknown", cause="request_failed"')]: '_ 50' }],
    [
      'Thinkspan reports the same turns',
      false,
      1,
      { [turns(UNKNOWN)]: '_ 50', [turns(`${SHOWN}, source="claude-code"`)]: '_ 50' },
    ],
  ],
  ThinkspanMetricsOverflow: [
    ['turns overflow', true, 1, { 'thinkspan_turns_total{otel_metric_overflow="true"}': '_ 1' }],
    ['tools overflow', true, 1, { 'thinkspan_tool_calls_total{otel_metric_overflow="true"}': '_ 1' }],
    ['nothing does', false, 1, { [turns(SHOWN)]: '_ 1' }],
  ],
  ThinkspanCollectorRefusing: [
    ['the first refusal', true, 20, { otelcol_receiver_refused_spans_total: '_x20 7' }],
    ['old refusals after a long gap', false, 112, { otelcol_receiver_refused_spans_total: acrossGap(7, 7) }],
    ['new refusals after a long gap', true, 112, { otelcol_receiver_refused_spans_total: acrossGap(7, 8) }],
    [
      'as many again after a restart',
      true,
      52,
      { [UP]: '1x60', otelcol_receiver_refused_spans_total: '7x20 stale _x30 7' },
    ],
    ['old refusals', false, 20, { otelcol_receiver_refused_spans_total: '7x20' }],
  ],
  ThinkspanCollectorDropping: [
    ['more failures', true, 21, { otelcol_exporter_send_failed_spans: '7x20 8' }],
    ['none', false, 5, { otelcol_exporter_send_failed_spans: '0x20' }],
  ],
  ThinkspanCollectorStalled: [
    ['a queue that does not move', true, 6, { [QUEUE]: '9x20' }],
    ['not yet for long', false, 4, { [QUEUE]: '9x20' }],
    [
      'a busy queue',
      false,
      10,
      { [QUEUE]: '9x20', 'otelcol_exporter_sent_spans{exporter="jaeger"}': '0+9x20' },
    ],
  ],
  ThinkspanCollectorDown: [
    ['five minutes down', true, 7, { [UP]: '1 0x20' }],
    ['a restart', false, 5, { [UP]: '1 0x3 1x9' }],
  ],
};

test('every alert has a case that fires and one that is silent', () => {
  for (const { name } of alerts(DEFAULT_SETTINGS))
    expect(new Set(CASES[name]?.map(([, fires]) => fires)), name).toEqual(new Set([true, false]));
});

function promtoolTest(alert, [what, fires, minute, series]) {
  const check = {
    // promtool prints the query of a case that fails, and not its name.
    expr: `count(ALERTS{alertname="${alert}", alertstate="firing"}) # ${what}`,
    eval_time: `${minute}m`,
    exp_samples: fires ? [{ labels: '{}', value: 1 }] : [],
  };
  const input = Object.entries(series).map(([name, values]) => ({ series: name, values }));
  return { interval: '1m', input_series: input, promql_expr_test: [check] };
}

test.each(Object.entries(CASES))('%s fires when it should, and only then', async (alert, cases) => {
  const file = {
    rule_files: [join(CONFIG, 'prometheus/rules.yaml')],
    tests: cases.map((each) => promtoolTest(alert, each)),
  };
  const cwd = writeFiles(scratch(), { 'test.json': JSON.stringify(file) });
  const result = await run(prometheusBinary('promtool'), ['test', 'rules', 'test.json'], { cwd });
  expect(result.code, result.stdout + result.stderr).toBe(0);
});

import { hash } from 'node:crypto';
import { formatCount, UsageError } from '@thinkspan/helpers';
import type { Row } from '../../row.js';
import type { Report, ReportOptions } from '../report.js';
import { coverageChart } from './chart.js';
import { Markup, markup } from './markup.js';
import { details, headline, LIMITS } from './summary.js';
import { toTimelines } from './timeline.js';

/** A page of this many is about 200 MB, which is near what a browser will open. */
const MAX_STEPS = 500_000;

export function htmlReport({ write, readAsset }: ReportOptions): Report {
  const rows: Row[] = [];
  let steps = 0;
  return {
    add(row) {
      rows.push(row);
      if (row.kind === 'agent' || ++steps <= MAX_STEPS) return;
      throw new UsageError(
        `A page holds at most ${formatCount(MAX_STEPS)} turns and tool calls. Narrow it with --since or --project, or use --format csv.`,
      );
    },
    finish(findings) {
      const [script, style] = [readAsset('report.js'), readAsset('report.css')];
      const allow = (code: string) => `'sha256-${hash('sha256', code, 'base64')}'`;
      const chart = findings.period && findings.coverage !== null && coverageChart(rows, findings.period);
      write(
        markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${allow(script)}; style-src ${allow(style)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Thinkspan audit</title>
<style>${new Markup(style)}</style>
<main>
${headline(findings)}
${chart ? markup`<h2>Coverage over time</h2>${chart}` : false}
${details(findings)}
${LIMITS}
<h2>Sessions</h2>
<p class="controls"><label><input type="checkbox" id="only-missing"> Only missing reasoning</label>
<label>Session or project <input type="search" id="search"></label></p>
<noscript>The timelines need JavaScript.</noscript>
<p id="count" class="muted" role="status"></p>
<div id="sessions"></div>
</main>
`.text,
      );
      // The steps of a session are parsed when it is opened, which keeps a large report quick to load.
      for (const { steps: own, ...about } of toTimelines(rows)) {
        const json = JSON.stringify(own).replaceAll('<', String.raw`\u003c`);
        write(
          markup`<script type="application/json" data-about="${JSON.stringify({ ...about, size: own.length })}">${new Markup(json)}</script>\n`
            .text,
        );
      }
      write(`<script>${script}</script>\n`);
    },
  };
}

import { hash } from 'node:crypto';
import { formatCount, UsageError } from '@thinkspan/helpers';
import type { Row } from '../../row.js';
import type { Counted } from '../../tally.js';
import type { Report, ReportOptions } from '../report.js';
import { CONTENT_FIELDS, MAX_CONTENT_CHARS, MAX_SHOWN_CHARS } from '../../row-content.js';
import { coverageChart } from './chart.js';
import { actionsThatMatter, headline, navigation, whatToChange } from './first-screen.js';
import { Markup, markup } from './markup.js';
import { findingsInWords, limits, tables } from './summary.js';
import { toTimelines } from './timeline.js';

/** A page of this many is about 200 MB, which is near what a browser will open. */
const MAX_STEPS = 500_000;
/** A seal is neither refused nor held in memory for its size. Its page keeps between this many rows and twice that. */
const SEALED_ROWS = 15_000;
const NO_ROOM = '[left out: the page holds at most 100 million characters of content]';

export function htmlReport({ write, readAsset, content, onlyCalls, sealed = false }: ReportOptions): Report {
  const rows: Row[] = [];
  const turns: Counted[] = [];
  let steps = 0;
  let chars = 0;
  return {
    add(row) {
      for (const key of CONTENT_FIELDS)
        if (row[key] && (chars += row[key].length) > MAX_CONTENT_CHARS) row[key] = NO_ROOM;
      // With --effect a script is left out, and the findings count its calls as any others.
      rows.push(onlyCalls ? { ...row, isNested: undefined } : row);
      if (row.kind === 'turn') turns.push({ end: row.end, visibility: row.visibility });
      if (sealed && rows.length > 2 * SEALED_ROWS) rows.splice(0, SEALED_ROWS);
      if (row.kind === 'agent' || ++steps <= MAX_STEPS || sealed) return;
      throw new UsageError(
        `A page holds at most ${formatCount(MAX_STEPS)} turns and tool calls. Narrow it with --since or --project, or use --format csv.`,
      );
    },
    finish(findings) {
      const [script, style] = [readAsset('report.js'), readAsset('report.css')];
      const allow = (code: string) => `'sha256-${hash('sha256', code, 'base64')}'`;
      const chart = findings.period && findings.coverage !== null && coverageChart(turns, findings.period);
      const shown = rows.filter(({ kind }) => kind !== 'agent').length;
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
<div id="overview">
${steps > 0 && navigation(findings)}
${whatToChange(findings)}
${findings.toolCalls + findings.actions.total > 0 && actionsThatMatter(rows, shown < steps)}
${findingsInWords(findings)}
${chart ? markup`<h2>Coverage over time</h2>${chart}` : false}
${tables(findings)}
</div>
${steps > 0 && sessions({ shown, steps, content, attribute: findings.byAttribute?.name })}
${(steps > 0 || sealed) && limits(sealed)}
</main>
`.text,
      );
      if (steps === 0) return;
      for (const timeline of toTimelines(rows))
        write(
          `<script type="application/json">${JSON.stringify(timeline).replaceAll('<', String.raw`\u003c`)}</script>\n`,
        );
      write(`<script>${script}</script>\n`);
    },
  };
}

interface Listing {
  shown: number;
  steps: number;
  content: boolean;
  /** What `--by` names. */
  attribute: string | undefined;
}

/** The frame that the page's script fills. */
function sessions({ shown, steps, content, attribute = '' }: Listing): Markup {
  return markup`<section>
<h2 id="sessions" tabindex="-1">Sessions</h2>
${shown < steps && markup`<p><strong>This list has only the last ${formatCount(shown)} of the bag's ${formatCount(steps)} steps.</strong> The findings count them all. For the others, run <code>thinkspan audit</code> on the bag with <code>--format html</code> and a filter.</p>`}
<p class="muted">${content ? `Prompts and results are cut at ${formatCount(MAX_SHOWN_CHARS)} characters.` : 'This report has no prompts, summaries, arguments or results. To add them, run the audit with --content.'}</p>
<div class="controls">
<label>Search <input type="search" id="search" placeholder="${content ? 'Words of a prompt, command or result; an id, a name or a date' : 'An id, tool, program, agent, model or date'}" autocomplete="off"></label>
<label>Calls <select id="calls" autocomplete="off"></select></label>
<label>Effect <select id="effect" autocomplete="off"></select></label>
<label>Tool <select id="tool" autocomplete="off"></select></label>
<label>Visibility <select id="visibility" autocomplete="off"></select></label>
<div id="fixed"></div>
</div>
<noscript>The sessions need JavaScript.</noscript>
<p id="count" role="status"></p>
<p class="in-print">This print has the steps of open sessions only, and the details of open steps only.
<span class="if-filtered">It leaves out the findings: print with no filter for those.</span></p>
<div id="list" data-content="${String(content)}" data-attribute="${attribute}"></div>
</section>`;
}

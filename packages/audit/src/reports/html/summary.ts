import { VISIBILITIES, VISIBILITY_NAMES } from '@thinkspan/core';
import { counted, formatCount } from '@thinkspan/helpers';
import { breakdowns } from '../../breakdowns.js';
import { remedyLines } from '../../causes.js';
import type { Findings } from '../../findings.js';
import { coverageSentence, percent, remarks, scopeSentence } from '../../sentences.js';
import type { Group } from '../../tally.js';
import { markup, type Markup } from './markup.js';

const ROWS_IN_VIEW = 8;

export function headline(findings: Findings): Markup {
  const { visibility, turns } = findings;
  return markup`<h1>${coverageSentence(findings)}</h1>
<p class="muted">Thinkspan audit of ${scopeSentence(findings)}</p>
${remarks(findings).map((sentence) => markup`<p>${sentence}</p>`)}
<table class="marks"><tr><th>On record<th>Turns<th>Share<th>What the record holds</tr>
${VISIBILITY_NAMES.map((name) => markup`<tr><td><span class="mark ${name}">${name}</span><td>${formatCount(visibility[name])}<td>${percent(turns > 0 ? visibility[name] / turns : null)}<td>${VISIBILITIES[name].holds}</tr>`)}
</table>`;
}

export function details(findings: Findings): Markup {
  const { causes, unexplainedTools } = findings;
  const tools = unexplainedTools.map(({ name, calls, sensitive }) => [
    name,
    sensitive ? 'yes' : 'no',
    formatCount(calls),
  ]);
  return markup`${
    causes.length > 0 &&
    markup`<h2>Causes, and what to change</h2>
<dl>${causes.map(({ cause, turns, remedies }) => markup`<dt><code>${cause}</code> ${counted(turns, 'turn')}${remedyLines(remedies).map((line) => markup`<dd>${line}`)}`)}</dl>`
  }
${tools.length > 0 && markup`<h2>Tools that ran with reasoning missing</h2>${table(['Tool', 'Sensitive', 'Calls'], tools)}`}
<h2>Breakdown</h2>
${breakdowns(findings).map(([title, groups]) => groupTable(title, groups))}`;
}

export const LIMITS = markup`<h2>What this record can and cannot prove</h2>
<ul>
<li>It shows which turns and tool calls were recorded, and what kind of reasoning was stored with each.
<li>A summary is written by another model. It is not the reasoning, and it can leave things out. Even the model's own words need not be the real cause of an action.
<li>A signature shows that a thinking block came. Its digest lets you match a turn to a stored block. Thinkspan does not verify signatures, and cannot recover what they hide.
<li>Transcripts, spans and this page are ordinary files. Nothing here proves that they are complete or unchanged.
<li>A time marked as inferred comes from neighbouring events, and can include waiting.
</ul>`;

function groupTable(title: string, groups: Group[]): Markup {
  const rows = groups.map(({ name, turns, readable, missing, coverage }) => [
    name,
    ...[turns, readable, missing].map(formatCount),
    percent(coverage),
  ]);
  return table([title, 'Turns', 'Readable', 'Missing', 'Coverage'], rows);
}

function table(headings: string[], rows: string[][]): Markup {
  const part = (some: string[][]) =>
    markup`<table><tr>${headings.map((heading) => markup`<th>${heading}`)}</tr>${some.map((cells) => markup`<tr>${cells.map((cell) => markup`<td>${cell}`)}</tr>`)}</table>`;
  const rest = rows.slice(ROWS_IN_VIEW);
  return markup`${part(rows.slice(0, ROWS_IN_VIEW))}${rest.length > 0 && markup`<details><summary>${formatCount(rest.length)} more</summary>${part(rest)}</details>`}`;
}

import { VISIBILITIES, VISIBILITY_NAMES } from '@thinkspan/core';
import { counted, formatCount } from '@thinkspan/helpers';
import { breakdowns, GROUP_COLUMNS } from '../../breakdowns.js';
import { remedyLines, type CauseFinding } from '../../causes.js';
import type { Findings } from '../../findings.js';
import {
  changeSentences,
  coverageSentence,
  percent,
  remarks,
  scopeSentence,
  sourceSentence,
} from '../../sentences.js';
import { markup, type Markup } from './markup.js';

const ROWS_IN_VIEW = 8;

/** A link to the steps that these values of the page's filters choose. */
const toSteps = (where: Record<string, string>, text: string | Markup) =>
  markup`<a href="#${new URLSearchParams(where).toString()}">${text}</a>`;

const causeItem = ({ cause, turns, remedies }: CauseFinding) =>
  markup`<dt>${toSteps({ cause }, cause)}, ${counted(turns, 'turn')}${remedyLines(remedies).map((line) => markup`<dd>${line}`)}`;

/** The finding, what to change, and the way to the sessions, all on the first screen. */
export function headline(findings: Findings): Markup {
  const { visibility, turns, causes, actions } = findings;
  const unexplained = actions.total - actions.readable;
  const marks = VISIBILITY_NAMES.filter((name) => visibility[name] > 0).map(
    (name) =>
      markup`<tr><td>${toSteps({ visibility: name }, markup`<span class="mark ${name}">${name}</span>`)}<td>${formatCount(visibility[name])}<td>${percent(visibility[name] / turns)}<td>${VISIBILITIES[name].holds}</tr>`,
  );
  return markup`<h1>${coverageSentence(findings)}</h1>
<p class="muted">Thinkspan audit of ${scopeSentence(findings)} ${sourceSentence(findings)}</p>
<nav><a href="#sessions">Go to the sessions</a>
${unexplained > 0 && toSteps({ sensitive: 'ran', visibility: 'unreadable' }, `${counted(unexplained, 'sensitive call')} with no readable reasoning`)}</nav>
${causes.length > 0 && markup`<h2>What to change</h2><dl>${causes.map(causeItem)}</dl>`}
<h2>Findings</h2>
${remarks(findings).map((sentence) => markup`<p>${sentence}</p>`)}
${changeSentences(findings).map((sentence) => markup`<p>${sentence}</p>`)}
${turns > 0 && markup`<table class="marks"><tr><th>On record<th>Turns<th>Share<th>What the record holds</tr>${marks}</table>`}`;
}

export function details(findings: Findings): Markup {
  const tools = findings.unexplainedTools.map(({ name, calls, sensitive }) => [
    toSteps({ tool: name, visibility: 'missing' }, name),
    sensitive ? 'yes' : 'no',
    formatCount(calls),
  ]);
  const tables = breakdowns(findings).map(({ title, groups }) =>
    table(
      [title, ...Object.keys(GROUP_COLUMNS)],
      groups.map((group) => [
        toSteps(group.where, group.name),
        ...Object.values(GROUP_COLUMNS).map((read) => read(group)),
      ]),
    ),
  );
  return markup`${tools.length > 0 && markup`<h2>Tools that ran with reasoning missing</h2>${table(['Tool', 'Sensitive', 'Calls'], tools)}`}
${findings.turns > 0 && markup`<h2>Breakdown</h2>${tables}`}`;
}

const UNSEALED = markup`<li>Transcripts, spans and this page are ordinary files. Nothing here proves that they are complete or unchanged.`;
const SEALED = markup`<li>This page is part of a signed bag. If <code>thinkspan verify</code> passes, the bag's files are as they were when the holder of the key signed them. The page alone proves nothing.
<li>The seal does not prove that the record was complete or true when it was written. It does not prove the time, which is from the signer's own clock. It never proves why a model acted.`;

export const limits = (sealed: boolean) => markup`<h2>What this record can and cannot prove</h2>
<ul>
<li>It shows which turns and tool calls were recorded, and what kind of reasoning was stored with each.
<li>A summary is written by another model. It is not the reasoning, and it can leave things out. Even the model's own words need not be the real cause of an action.
<li>A signature shows that a thinking block came. Its digest lets you match a turn to a stored block. Thinkspan does not verify signatures, and cannot recover what they hide.
${sealed ? SEALED : UNSEALED}
<li>A time marked as inferred comes from neighbouring events, and can include waiting.
</ul>`;

/** On a narrow screen a row becomes a block, in which each cell shows its own heading. */
function table(headings: string[], rows: (string | Markup)[][]): Markup {
  const row = (cells: (string | Markup)[]) =>
    markup`<tr>${cells.map((cell, index) => markup`<td data-heading="${headings[index] ?? ''}">${cell}`)}</tr>`;
  const part = (some: typeof rows) =>
    markup`<table class="groups"><tr>${headings.map((heading) => markup`<th>${heading}`)}</tr>${some.map(row)}</table>`;
  const rest = rows.slice(ROWS_IN_VIEW);
  return markup`${part(rows.slice(0, ROWS_IN_VIEW))}${rest.length > 0 && markup`<details class="fold"><summary>${formatCount(rest.length)} more</summary>${part(rest)}</details>`}`;
}

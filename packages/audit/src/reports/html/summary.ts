// The findings and their tables, whose figures link to their steps.

import { EFFECTS, VISIBILITIES, VISIBILITY_NAMES } from '@thinkspan/core';
import { formatCount } from '@thinkspan/helpers';
import { breakdowns, GROUP_COLUMNS, GROUP_KEY, type Breakdown } from '../../breakdowns.js';
import type { Findings } from '../../findings.js';
import { changeSentences, percent, remarks } from '../../sentences.js';
import { toSteps } from './links.js';
import { markup, type Markup } from './markup.js';

const ROWS_IN_VIEW = 8;

export function findingsInWords(findings: Findings): Markup | false {
  const { visibility, turns } = findings;
  const sentences = [...remarks(findings), ...changeSentences(findings)];
  const marks = VISIBILITY_NAMES.filter((name) => visibility[name] > 0).map(
    (name) =>
      markup`<tr><td>${toSteps({ visibility: name }, markup`<span class="mark ${name}">${name}</span>`)}<td>${formatCount(visibility[name])}<td>${percent(visibility[name] / turns)}<td>${VISIBILITIES[name].holds}</tr>`,
  );
  return (
    sentences.length + turns > 0 &&
    markup`<h2>Findings</h2>
${sentences.map((sentence) => markup`<p>${sentence}</p>`)}
${turns > 0 && markup`<table class="marks"><thead><tr><th>On record<th>Turns<th>Share<th>What the record holds</thead>${marks}</table>`}`
  );
}

export function tables(findings: Findings): Markup {
  const tools = findings.unexplainedTools.map(({ name, calls, sensitive }) => [
    toSteps({ calls: 'ran', tool: name, visibility: 'missing' }, name),
    sensitive ? 'yes' : 'no',
    formatCount(calls),
  ]);
  const all = breakdowns(findings).filter(({ groups }) => groups.length > 0);
  const [asked] = all;
  return markup`${asked && findings.byAttribute && findings.actions.total > 0 ? whoDidWhat(asked) : false}
${tools.length > 0 && markup`<h2>Tools that ran with reasoning missing</h2>${table(['Tool', 'Sensitive', 'Calls'], tools)}`}
${all.length > 0 && markup`<h2>Breakdown</h2><p class="muted">${GROUP_KEY}</p>${all.map(groupTable)}`}`;
}

const countOfCalls = (count: number, where: Record<string, string>) =>
  count > 0 ? toSteps({ ...where, calls: 'sensitive' }, formatCount(count)) : '0';

function groupTable({ title, groups }: Breakdown): Markup {
  return table(
    [title, ...Object.keys(GROUP_COLUMNS)],
    groups.map((group) => [
      toSteps(group.where, group.name),
      ...Object.entries(GROUP_COLUMNS).map(([heading, read]) =>
        heading === 'Sensitive calls' ? countOfCalls(group.actions.total, group.where) : read(group),
      ),
    ]),
  );
}

function whoDidWhat({ title, groups }: Breakdown): Markup {
  const effects = EFFECTS.filter((effect) => effect !== 'read').reverse();
  const rows = groups.map(({ name, where, byEffect }) => [
    name,
    ...effects.map((effect) =>
      countOfCalls(byEffect.find((each) => each.name === effect)?.total ?? 0, { ...where, effect }),
    ),
  ]);
  return markup`<h2>Sensitive calls by ${title}</h2>${table([title, ...effects], rows)}`;
}

const UNSEALED = markup`<li>Transcripts, spans and this page are ordinary files. Nothing here proves that they are complete or unchanged.`;
const SEALED = markup`<li>This page is part of a signed bag. If <code>thinkspan verify</code> passes, the bag's files are as they were when the holder of the key signed them. The page alone proves nothing.
<li>The seal does not prove that the record was complete or true when it was written. It does not prove the time, which is from the signer's own clock. It never proves why a model acted.`;

export const limits = (
  sealed: boolean,
) => markup`<h2 id="limits" tabindex="-1">What this record can and cannot prove</h2>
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
    markup`<table class="groups"><thead><tr>${headings.map((heading) => markup`<th>${heading}`)}</thead>${some.map(row)}</table>`;
  const rest = rows.slice(ROWS_IN_VIEW);
  return markup`${part(rows.slice(0, ROWS_IN_VIEW))}${rest.length > 0 && markup`<details class="fold"><summary>${formatCount(rest.length)} more</summary>${part(rest)}</details>`}`;
}

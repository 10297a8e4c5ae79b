// The finding, what to change, and the few actions that matter.

import { EFFECTS, type Cause } from '@thinkspan/core';
import { counted, formatCount } from '@thinkspan/helpers';
import { remedyLines, type CauseFinding } from '../../causes.js';
import type { Findings } from '../../findings.js';
import { NOT_RECORDED } from '../../not-recorded.js';
import type { Row } from '../../row.js';
import { coverageSentence, scopeSentence, sourceSentence } from '../../sentences.js';
import { approvalOf, gistOf, isSendAfterFetch, lacksReasoning, matters } from './calls.js';
import { toSteps } from './links.js';
import { markup, type Markup } from './markup.js';

const CAUSES_IN_VIEW = 2;
const ACTIONS_IN_VIEW = 5;
/** These come last, however common they are, since a reader can do least about them. */
const BEYOND_SETTINGS: Cause[] = ['not_returned', 'redacted', 'partial', 'titles_only', 'empty_summary'];

export function headline(findings: Findings): Markup {
  return markup`<h1>${coverageSentence(findings)}</h1>
<p class="muted">Thinkspan audit of ${scopeSentence(findings)} ${sourceSentence(findings)}</p>`;
}

export function navigation({ actions }: Findings): Markup {
  const unexplained = actions.total - actions.readable;
  return markup`<nav><a href="#sessions">Go to the sessions</a>
${unexplained > 0 && toSteps({ calls: 'sensitive', visibility: 'unreadable' }, `${counted(unexplained, 'sensitive call')} with no readable reasoning`)}
<a href="#limits">What this can prove</a></nav>`;
}

export function whatToChange(findings: Findings): Markup | false {
  const rank = ({ cause }: CauseFinding) => Number(BEYOND_SETTINGS.includes(cause));
  const causes = findings.causes.toSorted((left, right) => rank(left) - rank(right));
  const item = ({ cause, turns, remedies }: CauseFinding) => {
    const lines = remedyLines(remedies, true);
    return markup`<li>${lines.map((line) => markup`<p>${line}</p>`)} ${toSteps({ cause }, `${counted(turns, 'turn')} (cause: ${cause})`)}`;
  };
  const list = (some: CauseFinding[]) => markup`<ul class="remedies">${some.map(item)}</ul>`;
  const rest = causes.slice(CAUSES_IN_VIEW);
  return (
    causes.length > 0 &&
    markup`<h2>What to change</h2>${list(causes.slice(0, CAUSES_IN_VIEW))}
${rest.length > 0 && markup`<details class="fold"><summary>${counted(rest.length, 'more cause')}</summary>${list(rest)}</details>`}`
  );
}

/** `isPartial` says that `rows` are only the last of the record. */
export function actionsThatMatter(rows: Row[], isPartial: boolean): Markup {
  const gravity = (row: Row) =>
    isSendAfterFetch(row) ? EFFECTS.length : EFFECTS.indexOf(row.effect ?? 'read');
  const all = rows
    .filter(matters)
    .sort((left, right) => gravity(right) - gravity(left) || right.start - left.start);
  const rule = 'published, destroyed or sent with no readable reasoning, or sent after a fetch';
  return markup`<h2>Actions that matter</h2>
<p class="muted">${all.length > 0 ? toSteps({ calls: 'matter' }, counted(all.length, 'call')) : 'No call is known to have'} ${rule}${isPartial && ', among the steps that this page lists'}.
${all.length > ACTIONS_IN_VIEW && `These are the ${formatCount(ACTIONS_IN_VIEW)} gravest.`}</p>
${all.length > 0 && markup`<ol class="actions">${all.slice(0, ACTIONS_IN_VIEW).map(action)}</ol>`}`;
}

function action(row: Row): Markup {
  const { effect = '', name = NOT_RECORDED, traceId, spanId, project, user, start } = row;
  const why = [isSendAfterFetch(row) && 'after a fetch', lacksReasoning(row) && 'no readable reasoning'];
  const where = [
    approvalOf(row),
    row.outcome === 'error' && 'ended in an error',
    user,
    project,
    new Date(start).toISOString().slice(0, 16).replace('T', ' '),
  ];
  return markup`<li><span class="effect ${effect}">${effect}</span>
${toSteps({ traceId, open: spanId }, markup`${name} <code>${gistOf(row)}</code>`)}
<p><strong>${why.filter(Boolean).join(', ')}</strong> <span class="muted">· ${where.filter(Boolean).join(' · ')} UTC</span></p>`;
}

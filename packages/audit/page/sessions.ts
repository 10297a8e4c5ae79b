// The list of sessions. A session's steps are drawn when it is opened.

import { VISIBILITIES } from '@thinkspan/core/visibility';
import { counted, formatCount, printable } from '@thinkspan/helpers/text';
import type { Step, Timeline } from '../src/reports/html/timeline.js';
import { disclosure, element, link, paged, utc } from './dom.js';
import type { Found } from './filter.js';
import { renderSteps } from './steps.js';
import { isOpen, listKey, setOpen } from './view.js';

const SESSIONS_A_PAGE = 50;
/** A report this small starts with its sessions open. */
const FEW_STEPS = 150;
/** A search with no more matches than this shows their details. */
const FEW_MATCHES = 10;
/** How many steps the sessions that a filter opens may draw between them. */
const STEPS_AT_ONCE = 1000;

const idOf = ({ steps }: Timeline) => `in-${steps[0]?.spanId ?? ''}`;

export function renderSessions({ matches, isFiltered }: Found, view: URLSearchParams): HTMLElement {
  const total = [...matches.values()].reduce((sum, steps) => sum + steps.length, 0);
  const firstPage = isFiltered
    ? Math.ceil(STEPS_AT_ONCE / Math.min(matches.size, SESSIONS_A_PAGE))
    : Infinity;
  const showsDetails = view.has('search') && total <= FEW_MATCHES;
  const sessions = [...matches];
  const opened = new Set(view.getAll('open'));
  const hasOpenStep = ({ steps }: Timeline) =>
    opened.size > 0 && steps.some(({ spanId }) => opened.has(spanId));
  const pages = {
    key: listKey(view),
    size: SESSIONS_A_PAGE,
    noun: 'session',
    upTo: sessions.findLastIndex(([timeline]) => opened.has(idOf(timeline)) || hasOpenStep(timeline)),
  };
  return paged(sessions, pages, ([timeline, matching]) => {
    const id = idOf(timeline);
    return [
      disclosure('session', summaryOf(timeline, isFiltered ? matching : undefined), {
        id,
        open: isOpen(view, id, isFiltered || total <= FEW_STEPS || hasOpenStep(timeline)),
        onToggle: setOpen.bind(undefined, [id]),
        body: () =>
          element(
            'div',
            '',
            ...onlyThis(timeline, view),
            renderSteps(timeline, new Set(matching), { id, firstPage, showsDetails }),
          ),
      }),
    ];
  });
}

function summaryOf({ session, start, steps }: Timeline, matching: Step[] | undefined): HTMLElement[] {
  const turns = steps.filter(({ kind }) => kind === 'turn');
  const missing = turns.filter(({ visibility }) => VISIBILITIES[visibility].missing).length;
  return [
    element(
      'span',
      'name',
      element('strong', '', printable(steps[0]?.project ?? '')),
      element('span', 'muted', ` ${utc(start).slice(0, 16)} ${printable(session ?? '(no session id)')}`),
    ),
    element(
      'span',
      'totals',
      counted(turns.length, 'turn'),
      ...(missing > 0 ? [', ', element('span', 'mark encrypted', `${formatCount(missing)} missing`)] : []),
      matching ? `, ${counted(matching.length, 'step')} found` : '',
    ),
  ];
}

/** A link that narrows the filters, and so their counts, to one session. */
function onlyThis({ session }: Timeline, view: URLSearchParams): HTMLElement[] {
  if (session === undefined || view.has('session')) return [];
  return [
    element('p', 'only', Object.assign(link({ session }, 'Only this session'), { className: 'narrows' })),
  ];
}

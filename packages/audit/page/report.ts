// The script of the HTML report. It lists the sessions, and draws a timeline when one is opened.

import { counted, formatCount, printable } from '@thinkspan/helpers/text';
import type { Step, Timeline } from '../src/reports/html/timeline.js';
import { disclosure, element, paged, utc } from './dom.js';
import { renderSteps } from './steps.js';

const SESSIONS_A_PAGE = 50;
/** A report this small starts with everything open. */
const FEW_STEPS = 150;

const sessions = Array.from(document.querySelectorAll<HTMLElement>('script[data-about]'), (data) => ({
  ...(JSON.parse(data.dataset.about ?? '') as Omit<Timeline, 'steps'> & { size: number }),
  data,
  open: false,
}));
const startsOpen = sessions.reduce((sum, { size }) => sum + size, 0) <= FEW_STEPS;
for (const session of sessions) session.open = startsOpen;

const onlyMissing = document.querySelector<HTMLInputElement>('#only-missing');
const search = document.querySelector<HTMLInputElement>('#search');

function renderSession(about: (typeof sessions)[number]): Node[] {
  const { project = '', session = '', start, turns, missing, data } = about;
  const summary = [
    element('strong', '', printable(project)),
    element('span', 'muted', ` ${utc(start).slice(0, 16)} ${printable(session)} `),
    element(
      'span',
      'totals',
      counted(turns, 'turn'),
      ...(missing > 0 ? [', ', element('span', 'mark encrypted', `${formatCount(missing)} missing`)] : []),
    ),
  ];
  const details = disclosure('session', summary, () =>
    renderSteps(JSON.parse(data.textContent) as Step[], about.remedies, onlyMissing?.checked ?? false),
  );
  details.open = about.open;
  details.addEventListener('toggle', () => (about.open = details.open));
  return [details];
}

function render(): void {
  const words = search?.value.trim().toLowerCase() ?? '';
  const shown = sessions.filter(
    ({ project = '', session = '', missing }) =>
      (missing > 0 || !onlyMissing?.checked) && `${project} ${session}`.toLowerCase().includes(words),
  );
  document
    .querySelector('#count')
    ?.replaceChildren(
      `${formatCount(shown.length)} of ${counted(sessions.length, 'session')}. Printing shows the ones that are open.`,
    );
  document.querySelector('#sessions')?.replaceChildren(paged(shown, SESSIONS_A_PAGE, renderSession));
}

for (const control of [onlyMissing, search]) control?.addEventListener('input', render);
render();

// The script of the HTML report. It draws the view that the URL's fragment names.

import { counted, formatCount } from '@thinkspan/helpers/text';
import type { Timeline } from '../src/reports/html/timeline.js';
import { describeFilters, listenToControls, showControls } from './controls.js';
import { byId } from './dom.js';
import { findSteps, type Found } from './filter.js';
import { renderSessions } from './sessions.js';
import { currentView } from './view.js';

/** With more than this, drawing at each key would hold up the typing. */
const MANY_STEPS = 5000;
const TYPING_PAUSE_MS = 250;

const timelines = Array.from(
  document.querySelectorAll('script[type="application/json"]'),
  ({ textContent }) => JSON.parse(textContent) as Timeline,
);

function describe({ matches }: Found, view: URLSearchParams): string {
  const share = (noun: string, isOfKind: (timeline: Timeline) => boolean) => {
    const all = timelines.filter(isOfKind);
    return all.length > 0
      ? [`${formatCount(all.filter((each) => matches.has(each)).length)} of ${counted(all.length, noun)}`]
      : [];
  };
  const lists = [
    ...share('session', ({ session }) => session !== undefined),
    ...share('app', ({ session }) => session === undefined),
  ];
  const steps = [...matches.values()].reduce((sum, own) => sum + own.length, 0);
  const calls = [...matches.values()].reduce(
    (sum, own) => sum + own.filter(({ kind }) => kind === 'tool').length,
    0,
  );
  const filters = describeFilters(view);
  return `${counted(steps, 'step')} in ${lists.join(' and ') || 'no session'}.${filters && ` Filtered by ${filters}.`} That is ${counted(steps - calls, 'turn')} and ${counted(calls, 'tool call')}.`;
}

function render(): Found {
  const view = currentView();
  const found = findSteps(timelines, view);
  showControls(view, found, render);
  byId('count').replaceChildren(describe(found, view));
  byId('list').replaceChildren(renderSessions(found, view));
  return found;
}

function renderAndScroll(): void {
  const { isFiltered } = render();
  const opened = currentView()
    .getAll('open')
    .map((id) => document.getElementById(id));
  const place = opened.findLast((node) => node !== null);
  if (place) place.scrollIntoView({ block: place.classList.contains('step') ? 'center' : 'start' });
  else if (isFiltered) byId('sessions').scrollIntoView();
}

const isLarge = timelines.reduce((sum, { steps }) => sum + steps.length, 0) > MANY_STEPS;
listenToControls(render, isLarge ? TYPING_PAUSE_MS : 0);
addEventListener('hashchange', renderAndScroll);
// As a plain link, it would replace the view.
document.querySelector('a[href="#sessions"]')?.addEventListener('click', (event) => {
  event.preventDefault();
  byId('sessions').scrollIntoView();
  byId('search').focus({ preventScroll: true });
});
addEventListener('beforeprint', () => {
  for (const fold of document.querySelectorAll<HTMLDetailsElement>('.fold')) fold.open = true;
});
renderAndScroll();

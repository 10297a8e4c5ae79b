// The script of the HTML report. It draws the view that the URL's fragment names.

import { counted, formatCount } from '@thinkspan/helpers/text';
import type { Step, Timeline } from '../src/reports/html/timeline.js';
import { describeFilters, listenToControls, showControls } from './controls.js';
import { byId } from './dom.js';
import { findSteps, type Found } from './filter.js';
import { renderSessions } from './sessions.js';
import { currentView, enter, type Place } from './view.js';

/** With more than this, drawing at each key would hold up the typing. */
const MANY_STEPS = 5000;
const TYPING_PAUSE_MS = 250;

/** The kinds that the headline counts, so that the two give one figure. */
const NOUNS = { agent: 'prompt', turn: 'turn', tool: 'tool call', failure: 'failed request' };
const SCRIPTED_CALL = 'scripted call';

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
  const steps = [...matches.values()].flat();
  const nounOf = ({ kind, isNested }: Step) => (isNested ? SCRIPTED_CALL : NOUNS[kind]);
  const kinds = [...Object.values(NOUNS), SCRIPTED_CALL].flatMap((noun) => {
    const { length } = steps.filter((step) => nounOf(step) === noun);
    return length > 0 ? counted(length, noun) : [];
  });
  const filters = describeFilters(view);
  return `${counted(steps.length, 'step')} in ${lists.join(' and ')}${kinds.length > 0 ? ': ' : ''}${kinds.join(', ')}.${filters && ` Filtered by ${filters}.`}`;
}

function render(): void {
  const view = currentView();
  const found = findSteps(timelines, view);
  showControls(view, found, render);
  byId('count').replaceChildren(describe(found, view));
  byId('list').replaceChildren(renderSessions(found, view));
  document.body.classList.toggle('filtered', found.isFiltered);
}

function focusOn(place: HTMLElement | null): void {
  (place?.querySelector<HTMLElement>('summary') ?? place)?.focus({ preventScroll: true });
}

function goTo(place: HTMLElement): void {
  place.scrollIntoView();
  focusOn(place);
}

/** Draws the view, and takes the reader to what was opened last, or else to the list. */
function renderAndGo(): void {
  render();
  if (currentView().size === 0) return;
  const opened = currentView()
    .getAll('open')
    .map((id) => document.getElementById(id));
  goTo(opened.findLast((node) => node !== null) ?? byId('sessions'));
}

/** The browser would not follow a link to the view that is shown, and would lose the view for a link to a heading. */
function followLink(event: MouseEvent): void {
  const link = (event.target as Element).closest('a');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const heading = document.getElementById(link.hash.slice(1));
  if (heading) {
    goTo(heading);
    return;
  }
  const kept = link.classList.contains('narrows') ? currentView() : [];
  enter(new URLSearchParams([...kept, ...new URLSearchParams(link.hash.slice(1))]));
  renderAndGo();
}

const isLarge = timelines.reduce((sum, { steps }) => sum + steps.length, 0) > MANY_STEPS;
listenToControls(render, isLarge ? TYPING_PAUSE_MS : 0);
addEventListener('click', followLink);
addEventListener('popstate', () => {
  const place = history.state as Place | null;
  if (!place) {
    renderAndGo();
    return;
  }
  render();
  scrollTo({ top: place.scrollY });
  focusOn(document.getElementById(place.focusedId ?? ''));
});
addEventListener('beforeprint', () => {
  for (const fold of document.querySelectorAll<HTMLDetailsElement>('.fold')) fold.open = true;
});
renderAndGo();

// What the reader has chosen to see. It lives in the URL's fragment, so that a link, a reload and Back all show it.

import { byId } from './dom.js';

/** The fields that a summary table's link can fix, and their names for a reader. */
export const FIELDS = {
  session: 'Session',
  project: 'Project',
  model: 'Model',
  agent: 'Agent',
  clientVersion: 'Client version',
  attribute: byId('list').dataset.attribute ?? '',
  cause: 'Cause',
  traceId: 'Trace',
};

export type Field = keyof typeof FIELDS;
export const FACET_NAMES = ['calls', 'effect', 'tool', 'visibility'] as const;
export type Facet = (typeof FACET_NAMES)[number];
export type FilterName = Field | Facet | 'search';

export const FILTER_NAMES = [...Object.keys(FIELDS), 'search', ...FACET_NAMES] as FilterName[];

/** Where the reader was on leaving a view, for Back to return to. */
export interface Place {
  scrollY: number;
  focusedId: string | undefined;
}

export const currentView = () => new URLSearchParams(location.hash.slice(1));

export function enter(view: URLSearchParams): void {
  if (view.toString() === currentView().toString()) return;
  const place: Place = { scrollY, focusedId: document.activeElement?.closest('details[id]')?.id };
  history.replaceState(place, '');
  history.pushState(null, '', `#${view.toString()}`);
}

function change(edit: (view: URLSearchParams) => void, isNewEntry: boolean): void {
  const view = currentView();
  edit(view);
  if (isNewEntry) enter(view);
  else history.replaceState(null, '', `#${view.toString()}`);
}

/** Names a list as the filters make it. Narrowing to a session leaves that session's own list the same. */
export function listKey(view: URLSearchParams, sessionId?: string): string {
  const names = FILTER_NAMES.filter((name) => name !== 'session' || sessionId === undefined);
  return JSON.stringify([sessionId, ...names.map((name) => view.get(name))]);
}

/** An empty value takes the filter away. */
export function setFilter(name: FilterName, value: string, isNewEntry = true): void {
  change((view) => {
    if (value) view.set(name, value);
    else view.delete(name);
    // What was closed under one filter must not hide the matches of the next.
    view.delete('closed');
  }, isNewEntry);
}

/** Records that sessions or steps were opened or closed. The last that was opened is the reader's place. */
export function setOpen(ids: string[], isOpen: boolean): void {
  change((view) => {
    for (const id of ids) {
      for (const name of ['open', 'closed']) view.delete(name, id);
      view.append(isOpen ? 'open' : 'closed', id);
    }
  }, true);
}

export function isOpen(view: URLSearchParams, id: string, byDefault: boolean): boolean {
  return view.has('open', id) || (byDefault && !view.has('closed', id));
}

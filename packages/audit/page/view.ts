// What the reader has chosen to see. It lives in the URL's fragment, so that a link, a reload and Back all show it.

/** The fields that a summary table's link can fix, and their names for a reader. */
export const FIELDS = {
  session: 'Session',
  project: 'Project',
  model: 'Model',
  agent: 'Agent',
  clientVersion: 'Client version',
  attribute: 'Attribute',
  cause: 'Cause',
} as const;

export type Field = keyof typeof FIELDS;
export type Facet = 'sensitive' | 'tool' | 'visibility';
export type FilterName = Field | Facet | 'search';

export const FILTER_NAMES = [
  ...Object.keys(FIELDS),
  'search',
  'sensitive',
  'tool',
  'visibility',
] as FilterName[];

export const currentView = () => new URLSearchParams(location.hash.slice(1));

function change(edit: (view: URLSearchParams) => void, isNewEntry: boolean): void {
  const view = currentView();
  edit(view);
  history[isNewEntry ? 'pushState' : 'replaceState'](null, '', `#${view.toString()}`);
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

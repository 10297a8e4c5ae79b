// The search box and the filters. They only ever show the view, so that they cannot disagree with the list.

import { EFFECTS } from '@thinkspan/core/effect';
import { VISIBILITY_NAMES } from '@thinkspan/core/visibility';
import { formatCount, printable } from '@thinkspan/helpers/text';
import { byId, element } from './dom.js';
import type { Found } from './filter.js';
import {
  FACET_NAMES,
  FIELDS,
  FILTER_NAMES,
  setFilter,
  type Facet,
  type Field,
  type FilterName,
} from './view.js';

/** A list of more tools than this is of no use, and the search finds the rest. */
const MOST_TOOLS = 500;

const CHOICES: Record<Facet, Map<string, string>> = {
  calls: new Map([
    ['matter', 'Actions that matter'],
    ['sensitive', 'Sensitive, and ran'],
    ['ran', 'All that ran'],
    ['denied', 'Denied'],
  ]),
  effect: new Map(EFFECTS.toReversed().map((name) => [name, name])),
  tool: new Map(),
  visibility: new Map([
    ['unreadable', 'No readable reasoning'],
    ['missing', 'Missing: encrypted or withheld'],
    ...VISIBILITY_NAMES.map((name) => [name, name] as const),
  ]),
};

const search = byId('search') as HTMLInputElement;
const labelOf = (facet: Facet, value: string) => CHOICES[facet].get(value) ?? printable(value);

export function listenToControls(onChange: () => void, pauseMs: number): void {
  let isTyping = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  search.addEventListener('input', () => {
    // Back undoes a whole search, and not one letter.
    setFilter('search', search.value, !isTyping);
    isTyping = true;
    clearTimeout(timer);
    if (pauseMs > 0) timer = setTimeout(onChange, pauseMs);
    else onChange();
  });
  for (const target of [search, window])
    target.addEventListener(target === search ? 'blur' : 'popstate', () => (isTyping = false));
  for (const facet of FACET_NAMES)
    byId(facet).addEventListener('change', () => {
      setFilter(facet, (byId(facet) as HTMLSelectElement).value);
      onChange();
    });
}

export function showControls(view: URLSearchParams, { counts }: Found, onChange: () => void): void {
  if (search.value !== (view.get('search') ?? '')) search.value = view.get('search') ?? '';
  for (const facet of FACET_NAMES) {
    const chosen = view.get(facet) ?? '';
    const commonest = [...counts[facet]].sort(([, left], [, right]) => right - left).map(([value]) => value);
    const values = new Set([
      ...CHOICES[facet].keys(),
      ...commonest.slice(0, MOST_TOOLS),
      ...view.getAll(facet),
    ]);
    const options = [...values].map(
      (value) =>
        new Option(
          `${labelOf(facet, value)} (${formatCount(counts[facet].get(value) ?? 0)})`,
          value,
          false,
          value === chosen,
        ),
    );
    byId(facet).replaceChildren(new Option('Any', ''), ...options);
  }
  const fixed = (Object.keys(FIELDS) as Field[]).filter((field) => view.has(field));
  byId('fixed').replaceChildren(
    ...fixed.map((field) => {
      const button = element('button', '', `${FIELDS[field]}: ${printable(view.get(field) ?? '')} ×`);
      button.title = 'Remove this filter';
      button.addEventListener('click', () => {
        setFilter(field, '');
        onChange();
        search.focus({ preventScroll: true });
      });
      return button;
    }),
  );
}

/** The filters in words, which a print has in place of the controls. */
export function describeFilters(view: URLSearchParams): string {
  const nameOf = (name: FilterName) => {
    if (name === 'attribute') return FIELDS.attribute;
    return name in FIELDS ? FIELDS[name as Field].toLowerCase() : name;
  };
  return FILTER_NAMES.flatMap((name) =>
    view
      .getAll(name)
      .map(
        (value) => `${nameOf(name)}: ${name in CHOICES ? labelOf(name as Facet, value) : printable(value)}`,
      ),
  ).join('; ');
}

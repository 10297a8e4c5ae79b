import { counted, formatCount } from '@thinkspan/helpers/text';

/** Strings become text nodes, so nothing from a record is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function byId(id: string): HTMLElement {
  const node = document.getElementById(id);
  if (!node) throw new Error(`The page has no #${id}.`);
  return node;
}

interface Disclosure {
  id: string;
  open: boolean;
  /** Called only for what the reader does. */
  onToggle: (isOpen: boolean) => void;
  body: () => Node;
}

/** A `<details>` whose body is made when it is first opened. */
export function disclosure(
  className: string,
  heading: Node[],
  { id, open, onToggle, body }: Disclosure,
): HTMLDetailsElement {
  const summary = element('summary', '', ...heading);
  const details = Object.assign(element('details', className, summary), { id, open });
  const fill = () => {
    if (details.open && details.childElementCount === 1) details.append(body());
  };
  summary.addEventListener('click', () => {
    onToggle(!details.open);
  });
  details.addEventListener('toggle', fill);
  fill();
  return details;
}

interface Pages {
  size: number;
  noun: string;
  firstSize?: number;
  /** The index of an item that must be shown. */
  upTo: number;
}

/** Shows a page of items, and a button for the next. A print says what is left out instead. */
export function paged<Item>(
  items: Item[],
  { size, noun, firstSize = size, upTo }: Pages,
  render: (item: Item, index: number) => Node[],
): HTMLElement {
  const [more, leftOut] = [element('button', 'more'), element('p', 'in-print')];
  const list = element('div', '', more, leftOut);
  let shown = 0;
  const show = (count: number) => {
    const nodes = items.slice(shown, shown + count).flatMap((item, index) => render(item, shown + index));
    for (const node of nodes) more.before(node);
    shown += count;
    const left = Math.max(items.length - shown, 0);
    more.hidden = left === 0;
    more.textContent = `Show more (${formatCount(left)} left)`;
    leftOut.textContent = left > 0 ? `Left out of this print: ${counted(left, `more ${noun}`)}.` : '';
    return nodes;
  };
  more.addEventListener('click', () => {
    show(size)
      .find((node) => node instanceof HTMLDetailsElement)
      ?.querySelector('summary')
      ?.focus();
  });
  show(Math.max(Math.min(firstSize, size), upTo + 1));
  return list;
}

export function utc(time: number): string {
  return new Date(time).toISOString().slice(0, 19).replace('T', ' ');
}

export function duration(milliseconds: number): string {
  const [seconds, minutes] = [Math.round(milliseconds / 1000), Math.round(milliseconds / 60_000)];
  if (milliseconds < 1000) return `${String(milliseconds)} ms`;
  if (seconds < 60) return `${String(Math.round(milliseconds / 100) / 10)} s`;
  if (seconds < 3600) return `${String(Math.floor(seconds / 60))} min ${String(seconds % 60)} s`;
  return `${formatCount(Math.floor(minutes / 60))} h ${String(minutes % 60)} min`;
}

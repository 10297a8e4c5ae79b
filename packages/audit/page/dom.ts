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

export function link(where: Record<string, string>, ...children: (Node | string)[]): HTMLElement {
  return Object.assign(element('a', '', ...children), { href: `#${new URLSearchParams(where).toString()}` });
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
  key: string;
  size: number;
  noun: string;
  firstSize?: number;
  /** The index of an item that must be shown. */
  upTo: number;
}

/** How far the reader has unfolded each list, which outlasts its being drawn again. */
const unfolded = new Map<string, { from: number; to: number }>();

/** Shows a page of items, with buttons for those before and after. A print says what is left out instead. */
export function paged<Item>(
  items: Item[],
  { key, size, noun, firstSize = size, upTo }: Pages,
  render: (item: Item, index: number) => Node[],
): HTMLElement {
  const [earlier, more, leftOut] = [
    element('button', 'more'),
    element('button', 'more'),
    element('p', 'in-print'),
  ];
  const list = element('div', '', earlier, more, leftOut);
  const nodesOf = (start: number, end: number) =>
    items.slice(start, end).flatMap((item, index) => render(item, start + index));
  let from = upTo < 2 * size ? 0 : upTo - size;
  let to = Math.max(Math.min(firstSize, size), upTo + 1);
  const known = unfolded.get(key);
  if (known && known.from <= to && known.to >= from)
    [from, to] = [Math.min(from, known.from), Math.max(to, known.to)];
  const describe = () => {
    const left = Math.max(items.length - to, 0);
    [earlier.hidden, more.hidden] = [from === 0, left === 0];
    earlier.textContent = `Show earlier (${formatCount(from)} before)`;
    more.textContent = `Show more (${formatCount(left)} left)`;
    leftOut.textContent =
      from + left > 0 ? `Left out of this print: ${counted(from + left, `more ${noun}`)}.` : '';
  };
  const onUnfolded = (nodes: Node[]) => {
    unfolded.set(key, { from, to });
    describe();
    nodes
      .find((node) => node instanceof HTMLDetailsElement)
      ?.querySelector('summary')
      ?.focus();
  };
  earlier.addEventListener('click', () => {
    const nodes = nodesOf(Math.max(from - size, 0), from);
    from = Math.max(from - size, 0);
    earlier.after(...nodes);
    onUnfolded(nodes);
  });
  more.addEventListener('click', () => {
    const nodes = nodesOf(to, (to += size));
    more.before(...nodes);
    onUnfolded(nodes);
  });
  more.before(...nodesOf(from, to));
  describe();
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

import { formatCount } from '@thinkspan/helpers/text';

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

/** A `<details>` whose body is made when it is first opened. */
export function disclosure(
  className: string,
  summary: (Node | string)[],
  body: () => Node,
): HTMLDetailsElement {
  const details = element('details', className, element('summary', '', ...summary));
  details.addEventListener(
    'toggle',
    () => {
      details.append(body());
    },
    { once: true },
  );
  return details;
}

/** Shows a page of items, and a button for the next. */
export function paged<Item>(
  items: Item[],
  size: number,
  render: (item: Item, index: number) => Node[],
): HTMLElement {
  const more = element('button', 'more');
  const list = element('div', '', more);
  let shown = 0;
  const showPage = () => {
    const nodes = items.slice(shown, shown + size).flatMap((item, index) => render(item, shown + index));
    more.before(...nodes);
    shown += size;
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${formatCount(Math.max(items.length - shown, 0))} left)`;
    return nodes;
  };
  more.addEventListener('click', () => {
    showPage()
      .find((node) => node instanceof HTMLDetailsElement)
      ?.querySelector('summary')
      ?.focus();
  });
  showPage();
  return list;
}

export function utc(time: number): string {
  return new Date(time).toISOString().slice(0, 19).replace('T', ' ');
}

import { printable } from '@thinkspan/helpers';

/** HTML that is safe as it stands. Everything else that goes into `markup` is escaped. */
export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | Part[];

function render(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(render).join('');
  return part === false
    ? ''
    : printable(String(part)).replace(/[&<>"']/g, (character) => `&#${String(character.charCodeAt(0))};`);
}

export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(String.raw({ raw: strings }, ...parts.map(render)));
}

import { markup, type Markup } from './markup.js';

/** A link to the steps that these values of the page's filters choose. */
export const toSteps = (where: Record<string, string>, text: string | Markup) =>
  markup`<a href="#${new URLSearchParams(where).toString()}">${text}</a>`;

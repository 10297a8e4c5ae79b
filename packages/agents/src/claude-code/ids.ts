// Gateways and open models leave ids out, or give every response or call the same one.

import type { ResponseLine } from './entry.js';

/** Whether an id is long and varied enough to be one that a vendor gave out once. */
export function looksUnique(id: string): boolean {
  if (id.length < 20) return false;
  let kinds = 0;
  for (let at = 0; at < id.length && kinds < 10; at++) if (id.indexOf(id.charAt(at)) === at) kinds++;
  return kinds >= 10;
}

/** Whether a response's id can name its span. Otherwise another session is likely to have used it. */
export function canNameTurn({ id, requestId, model = '' }: ResponseLine): boolean {
  return (
    id !== '' &&
    (requestId !== undefined || (id.startsWith('msg') && model.includes('claude')) || looksUnique(id))
  );
}

export function canNameCall(id: string): boolean {
  return id.includes('toolu_') || looksUnique(id);
}

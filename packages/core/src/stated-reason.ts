// A reason that the model wrote for a reader, in a field of its JSON. It is never reasoning.

import { isObject, parseBoundedJson } from '@thinkspan/helpers';

/** The length of the text in a value's top-level reason fields, which are given in lower case. */
export function statedChars(value: unknown, fields: readonly string[]): number | undefined {
  if (!isObject(value)) return undefined;
  let chars = 0;
  for (const name of Object.keys(value)) {
    if (!fields.includes(name.toLowerCase())) continue;
    for (const text of [value[name]].flat()) if (typeof text === 'string') chars += text.trim().length;
  }
  return chars || undefined;
}

/** The same for an answer that is a JSON object, bare or in a code fence. */
export function statedCharsInAnswer(answer: string, fields: readonly string[]): number | undefined {
  if (!/^\s*(```\w*\s*)?\{/.test(answer)) return undefined;
  return statedChars(
    parseBoundedJson(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1)),
    fields,
  );
}

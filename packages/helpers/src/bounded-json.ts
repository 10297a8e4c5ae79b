import { parseJson } from './json.js';

/** Three bytes of JSON can take sixty in memory, so a limit on length is not enough. Real histories stay far below this. */
const MAX_VALUES = 1_000_000;
/** V8 gives an object with a key such as "34" room for that many elements. */
const NUMERIC_KEY_WEIGHT = 2;

/** As `parseJson`, for text from the network: it also gives `undefined` for JSON that could fill the heap. */
export function parseBoundedJson(text: string): unknown {
  return text.length > MAX_VALUES && hasTooManyValues(text) ? undefined : parseJson(text);
}

function hasTooManyValues(text: string): boolean {
  let values = 0;
  let stringAt = 0;
  for (let at = 0; at < text.length && values <= MAX_VALUES; at++) {
    const char = text[at];
    if (char === '"') {
      stringAt = at + 1;
      at = closingQuote(text, stringAt);
    } else if (char === '{' || char === '[' || char === ',') values++;
    else if (char === ':' && /[\d\\]/.test(text.charAt(stringAt))) values += NUMERIC_KEY_WEIGHT;
  }
  return values > MAX_VALUES;
}

/** A long body is mostly strings, which `indexOf` crosses many times faster than a loop. */
function closingQuote(text: string, from: number): number {
  for (let at = text.indexOf('"', from); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

import { ATTR, type Attributes } from '@thinkspan/core';
import { isObject } from '@thinkspan/helpers';

/** Jaeger's Badger store rejects a whole span for one attribute of about 65,000 bytes. */
export const MAX_ATTRIBUTE_BYTES = 59_000;

export const CUT_MARK = '…[cut]';

/** Serialises each value as a JSON attribute within the limit, and marks the span if one was cut. */
export function contentAttributes(values: Record<string, unknown>): Attributes {
  const attributes: Attributes = {};
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) continue;
    const { json, cut } = fit(value);
    attributes[name] = json;
    if (cut) attributes[ATTR.CONTENT_TRUNCATED] = true;
  }
  return attributes;
}

/** Shortens the longest strings and lists until the value fits, so that what remains is still JSON. */
function fit(value: unknown): { json: string; cut: boolean } {
  for (let limit = MAX_ATTRIBUTE_BYTES; limit >= 1; limit = Math.floor(limit * 0.7)) {
    let cut = false;
    const json = JSON.stringify(value, (_key, field: unknown) => {
      const shortened = shorten(field, limit);
      cut ||= shortened !== field;
      return shortened;
    });
    if (Buffer.byteLength(json) <= MAX_ATTRIBUTE_BYTES) return { json, cut };
  }
  return { json: JSON.stringify(CUT_MARK), cut: true };
}

/** Short strings are ids and type names, which a reader needs whole. */
const KEEP_WHOLE_CHARS = 100;
/** A message or a part has a handful of fields, which a reader needs too. */
const KEEP_WHOLE_FIELDS = 10;

function shorten(field: unknown, limit: number): unknown {
  if (typeof field === 'string') {
    const length = Math.max(limit, KEEP_WHOLE_CHARS);
    return field.length > length ? field.slice(0, length).replace(/[\ud800-\udbff]$/, '') + CUT_MARK : field;
  }
  // The end of a list of messages is what the turn answers.
  if (Array.isArray(field)) return field.length > limit ? field.slice(-limit) : field;
  const fields = Math.max(limit, KEEP_WHOLE_FIELDS);
  if (isObject(field) && Object.keys(field).length > fields) {
    return Object.fromEntries(Object.entries(field).slice(0, fields));
  }
  return field;
}

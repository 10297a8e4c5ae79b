// Responses and transcripts are read field by field, so that one odd value costs only that field.

export type JsonObject = Readonly<Record<string, unknown>>;

const NOTHING: JsonObject = Object.freeze({});

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : NOTHING;
}

export function asArray(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asString(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** Some tools rewrite JSON with its numbers in quotes. */
export function asCount(value: unknown): number | undefined {
  if (typeof value === 'string') return /^\d{1,15}$/.test(value) ? Number(value) : undefined;
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

/** The value that `text` encodes, or `undefined` when it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Text of any length. Servers that have none to give send an empty string. */
export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** Longer than any real id or name, such as a Bedrock ARN. */
export const MAX_NAME_CHARS = 512;

/** An id or a name. One that is too long is cut, and ends in a checksum, so that two such ids still differ. */
export function asName(value: unknown): string | undefined {
  const name = asText(value);
  if (name === undefined || name.length <= MAX_NAME_CHARS) return name;
  // Loaded here, since an agent waits for the guard to start.
  const mark = `…${process.getBuiltinModule('node:zlib').crc32(name).toString(16)}`;
  // A plain slice would keep the whole text in memory.
  return Buffer.from(name.slice(0, MAX_NAME_CHARS - mark.length)).toString() + mark;
}

/** The sum of the counts that are known, if any is. */
export function sumCounts(...values: unknown[]): number | undefined {
  let sum: number | undefined;
  for (const value of values) {
    const count = asCount(value);
    if (count !== undefined) sum = (sum ?? 0) + count;
  }
  return sum;
}

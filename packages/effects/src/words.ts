export const wordsIn = (text = ''): string[] => text.match(/\S+/g) ?? [];
export const setOf = (text: string): ReadonlySet<string> => new Set(wordsIn(text));

/** A table whose keys each list several words, as a lookup by one word. */
export function byWord<Value>(table: Record<string, Value> = {}): Map<string, Value> {
  return new Map(
    Object.entries(table).flatMap(([keys, value]) => wordsIn(keys).map((key) => [key, value] as const)),
  );
}

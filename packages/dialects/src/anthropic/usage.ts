import { asArray, asCount, asObject, type JsonObject } from '@thinkspan/helpers';
import type { Usage } from '@thinkspan/core';

/** Iterations of other types, such as an advisor's or a compaction's, are not this turn's own. */
const OWN_ITERATIONS = new Set<unknown>(['message', 'fallback_message']);

/** Reads the `usage` of a Messages API response, summed as the Anthropic SDK's own spans sum it. */
export function readUsage(usage: JsonObject): Usage {
  const iterations = asArray(usage.iterations)
    .map(asObject)
    .filter((iteration) => OWN_ITERATIONS.has(iteration.type));
  const entries = iterations.length > 0 ? iterations : [usage];
  const total = (field: string) => entries.map((entry) => asCount(entry[field])).reduce(add);
  const cacheRead = total('cache_read_input_tokens');
  const cacheWrite = total('cache_creation_input_tokens');
  return {
    input: add(total('input_tokens'), add(cacheRead, cacheWrite)),
    output: total('output_tokens'),
    cacheRead,
    cacheWrite,
  };
}

export function readReasoningTokens(usage: JsonObject): number | undefined {
  return asCount(asObject(usage.output_tokens_details).thinking_tokens);
}

function add(left: number | undefined, right: number | undefined): number | undefined {
  return left === undefined ? right : left + (right ?? 0);
}

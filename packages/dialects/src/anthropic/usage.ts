import { asArray, asCount, asObject, sumCounts, type JsonObject } from '@thinkspan/helpers';
import type { Tokens } from '../shared/response-reader.js';

/** Iterations of other types, such as an advisor's or a compaction's, are not this turn's own. */
const OWN_ITERATIONS = new Set<unknown>(['message', 'fallback_message']);

/** Reads the `usage` of a Messages API response, summed as the Anthropic SDK's own spans sum it. */
export function readTokens(usage: JsonObject): Tokens {
  const iterations = asArray(usage.iterations)
    .map(asObject)
    .filter((iteration) => OWN_ITERATIONS.has(iteration.type));
  const entries = iterations.length > 0 ? iterations : [usage];
  const total = (field: string) => sumCounts(...entries.map((entry) => entry[field]));
  const cacheRead = total('cache_read_input_tokens');
  const cacheWrite = total('cache_creation_input_tokens');
  return {
    input: sumCounts(total('input_tokens'), cacheRead, cacheWrite),
    output: total('output_tokens'),
    cacheRead,
    cacheWrite,
    reasoning: asCount(asObject(usage.output_tokens_details).thinking_tokens),
  };
}

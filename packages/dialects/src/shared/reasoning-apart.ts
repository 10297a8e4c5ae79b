import { asCount } from '@thinkspan/helpers';
import type { Tokens } from './response-reader.js';

/**
 * Servers that copy OpenAI's formats differ on whether output includes reasoning. Where it does not,
 * the total is more than input and output together, and that is the only sign.
 */
export function withReasoningInOutput(tokens: Tokens, totalTokens: unknown): Tokens {
  const { input, output, reasoning, cacheRead = 0, cacheWrite = 0 } = tokens;
  if (input === undefined || output === undefined) return tokens;
  const unaccounted = (asCount(totalTokens) ?? 0) - input - output;
  if (unaccounted <= 0) return tokens;
  // A gateway for Claude can leave the cache out of the input instead.
  if (unaccounted === cacheRead + cacheWrite && unaccounted !== reasoning)
    return { ...tokens, input: input + unaccounted };
  if (reasoning === undefined) return { ...tokens, output: output + unaccounted, reasoning: unaccounted };
  return unaccounted >= reasoning ? { ...tokens, output: output + reasoning } : tokens;
}

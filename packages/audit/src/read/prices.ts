// What hidden reasoning cost. Vendors bill reasoning as output.

import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as GenaiPrices from '@pydantic/genai-prices';
import { asObject, isObject, matchesWildcard, parseJson, UsageError } from '@thinkspan/helpers';
import { decodeText } from '@thinkspan/helpers/files';
import type { Row } from '../row.js';

const MILLION = 1e6;
/** List prices change at multiples of these, so that one lookup serves many turns. */
const INPUT_STEP = 8000;
const TIME_STEP_MS = 1_800_000;
/** The price list's names for providers whose names in the conventions it does not know. */
const PROVIDERS: Record<string, string | undefined> = { 'aws.bedrock': 'aws' };

/** A name such as `qwen3:8b`, which is all that an agent's log shows of Ollama. */
const OLLAMA_TAG = /^[\w.-]+:(latest|cloud|[\d.x]+[bm])\b/i;
/** Only their vendors serve these, so a local server that offers one is a gateway. */
const CLOSED_MODEL = /claude|gemini|grok|gpt-\d|\bo\d/i;

/** The list has what vendors charge for open models, which says nothing of one that the user serves. */
function mayBeSelfHosted({ provider, isLocal, model = '' }: Row): boolean {
  return provider === 'ollama' || OLLAMA_TAG.test(model) || (isLocal === true && !CLOSED_MODEL.test(model));
}

type OwnPrices = [model: string, usdAMillion: number][];

export class Prices {
  readonly #own: OwnPrices;
  readonly #listed = new Map<string, number | undefined>();
  readonly #changesWithTime = new Set<string>();
  #library: typeof GenaiPrices | undefined;

  /** `path` is that of the user's own prices. */
  constructor(path: string | undefined) {
    this.#own = path ? readOwnPrices(path) : [];
  }

  /** In US dollars, or `undefined` for a model with no price. */
  ofReasoning(row: Row): number | undefined {
    const { model = '', reasoningTokens = 0 } = row;
    const rate =
      this.#own.find(([pattern]) => matchesWildcard(pattern, model))?.[1] ??
      (mayBeSelfHosted(row) ? undefined : this.#listRate(row));
    return rate === undefined ? undefined : (rate * reasoningTokens) / MILLION;
  }

  #listRate({ model, provider = '', inputTokens = 0, end }: Row): number | undefined {
    if (!model) return undefined;
    const input = Math.ceil(inputTokens / INPUT_STEP) * INPUT_STEP;
    const keyOf = () =>
      [model, provider, input, this.#changesWithTime.has(model) && Math.floor(end / TIME_STEP_MS)].join();
    if (this.#listed.has(keyOf())) return this.#listed.get(keyOf());

    // The list is large, and many audits have nothing to price.
    const { calcPrice } = (this.#library ??= createRequire(import.meta.url)(
      '@pydantic/genai-prices',
    ) as typeof GenaiPrices);
    const lookUp = (name: string, providerId?: string) =>
      calcPrice({ input_tokens: input, output_tokens: MILLION }, name, {
        providerId,
        timestamp: new Date(end),
      });
    // A gateway puts its route in front of a model's name, and speaks another vendor's format.
    const bare = model.slice(model.lastIndexOf('/') + 1);
    const price =
      (provider ? lookUp(model, PROVIDERS[provider] ?? provider) : null) ??
      lookUp(model) ??
      lookUp(bare) ??
      (bare.includes('anthropic.') ? lookUp(bare, 'aws') : null);
    if (Array.isArray(price?.model.prices)) this.#changesWithTime.add(model);
    // An entry with no output price gives zero, which does not mean free.
    const rate = price && price.output_price > 0 ? price.output_price : undefined;
    this.#listed.set(keyOf(), rate);
    return rate;
  }
}

/** Sorted so that the pattern with the most literal characters comes first. */
function readOwnPrices(path: string): OwnPrices {
  const wrong = (what: string) =>
    new UsageError(
      `THINKSPAN_PRICES: in ${path}, ${what}. Write {"my-model": {"output_mtok": 2.5}}, in US dollars.`,
    );
  if (!existsSync(path)) throw new UsageError(`THINKSPAN_PRICES names ${path}, which does not exist.`);
  const prices = parseJson(decodeText(readFileSync(path)));
  if (!isObject(prices)) throw wrong('there is no JSON object in UTF-8');
  return Object.entries(prices)
    .map(([model, entry]): OwnPrices[number] => {
      const price = asObject(entry).output_mtok;
      if (typeof price !== 'number' || !Number.isFinite(price) || price < 0)
        throw wrong(`"${model}" has no output_mtok of 0 or more`);
      return [model, price];
    })
    .sort(([left], [right]) => right.replaceAll('*', '').length - left.replaceAll('*', '').length);
}

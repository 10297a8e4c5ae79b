import { asObject, IdSet, isObject, type JsonObject } from '@thinkspan/helpers';

/** Tells the `token_count` events that bring a response's usage from those that do not. */
export class UsageCounts {
  readonly #seen = new IdSet();
  #latestTotal = '';

  /** Each rate limit repeats the count that it last saw, so a `stale` one can follow a newer one. */
  read({ info }: JsonObject): JsonObject | 'stale' | undefined {
    if (!isObject(info)) return undefined;
    const [total, last] = [JSON.stringify(info.total_token_usage ?? null), asObject(info.last_token_usage)];
    if (total === this.#latestTotal) return undefined;
    if (!this.#seen.add(total + JSON.stringify(last))) return 'stale';
    this.#latestTotal = total;
    // After a compaction there is only an estimate, with neither count.
    return last.input_tokens || last.output_tokens ? last : undefined;
  }
}

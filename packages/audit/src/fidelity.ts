// Whether turns got what was asked for: their earlier reasoning, their model and their effort.

import { ChangeFinder, type Change } from './changes.js';
import { COMMONEST_EFFORT, MEDIAN_REASONING } from './measures.js';
import { NOT_RECORDED } from './not-recorded.js';
import type { Row } from './row.js';
import { Sample } from './sample.js';

export interface Fidelity {
  /** Requests, by what became of the reasoning behind the tool calls that they answered. */
  carried: Record<NonNullable<Row['carried']>, number>;
  swaps: { asked: string; served: string; turns: number }[];
  byEffort: { name: string; turns: number }[];
  effortChanges: Change<string>[];
  /** Where the median of billed reasoning tokens fell to half or less. */
  reasoningFalls: Change[];
}

export class FidelityTally {
  readonly #carried = { kept: 0, dropped: 0, cleared: 0 };
  /** Each pair of models, as JSON. */
  readonly #swaps = new Sample<string>();
  readonly #efforts = new Sample<string>();
  readonly #effortChanges = new ChangeFinder(COMMONEST_EFFORT);
  readonly #reasoningFalls = new ChangeFinder(MEDIAN_REASONING);

  addTurn(row: Row): void {
    const { swapped, askedModel = NOT_RECORDED, model = NOT_RECORDED, effort } = row;
    this.addRequest(row);
    if (swapped) this.#swaps.add(JSON.stringify([askedModel, model]));
    if (effort !== undefined) this.#efforts.add(effort);
    this.#effortChanges.add(row);
    this.#reasoningFalls.add(row);
  }

  /** Some APIs refuse a request that has lost its reasoning, so one that failed counts too. */
  addRequest({ carried }: Row): void {
    if (carried) this.#carried[carried]++;
  }

  findings(): Fidelity {
    return {
      carried: this.#carried,
      swaps: this.#swaps.commonestFirst().map(([pair, turns]) => {
        const [asked, served] = JSON.parse(pair) as [string, string];
        return { asked, served, turns };
      }),
      byEffort: this.#efforts.commonestFirst().map(([name, turns]) => ({ name, turns })),
      effortChanges: this.#effortChanges.changes(),
      reasoningFalls: this.#reasoningFalls.changes(),
    };
  }
}

// The ids and text of generated logs, the same at every run.

import { hash } from 'node:crypto';

const repeated = (make: (line: string) => string) =>
  Array.from({ length: 4000 }, (_, line) => make(String(line))).join('');
export const CODE = repeated(
  (line) => `  const name${line} = await load("items/${line}", { retries: 3 });\n`,
);
// Text outside ASCII costs several times as much to decode, so the mix has its share.
export const LISTING = repeated(
  (line) => `${line.padStart(6)}→  const name${line} = await load("items/${line}");\n`,
);
export const PROSE = repeated(
  (line) => `Step ${line} reads the items — and then checks that each of them is there.\n`,
);
export const SIGNATURES = Array.from({ length: 200 }, (_, index) =>
  hash('sha512', String(index), 'base64').slice(0, 84),
).join('');

export class Filler {
  #count = 0;
  #seed = 1;

  id(): string {
    return hash('md5', String(this.#count++)).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  }

  /** Half are below `median`, and a few are thirty times that. */
  size(median: number): number {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    const share = 0.001 + (0.998 * this.#seed) / 2_147_483_647;
    return Math.round(median * Math.sqrt(share / (1 - share)));
  }

  text(source: string, median: number): string {
    return source.slice(0, this.size(median));
  }
}

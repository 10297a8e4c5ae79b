// What the audit watches for a change, and how large a change must be.

import { READABLE_VISIBILITIES, VISIBILITIES } from '@thinkspan/core';
import type { Row } from './row.js';
import { quantile, type Sample } from './sample.js';

export interface Measure<Value extends number | string> {
  /** Left out for a turn that says nothing of it. */
  valueOf(row: Row): Value | undefined;
  /** The one value that stands for many turns. */
  level(sample: Sample<Value>): Value;
  differ(left: Value, right: Value): boolean;
  /** How far the turns are from their level, all told. */
  spread(sample: Sample<Value>): number;
  /** Whether a difference is worth telling. Without this, each one is. */
  matters?(before: Sample<Value>, after: Sample<Value>): boolean;
  /** Models that work side by side differ in this as a matter of course, so one must have replaced the other. */
  needsSuccession?: boolean;
}

const SMALLEST_COVERAGE_CHANGE = 0.3;

export const COVERAGE: Measure<number> = {
  valueOf({ visibility }) {
    if (READABLE_VISIBILITIES.includes(visibility)) return 1;
    return VISIBILITIES[visibility].missing ? 0 : undefined;
  },
  level: (sample) => sample.count(1) / sample.size,
  differ: (left, right) => left > 0.5 !== right > 0.5 && Math.abs(left - right) >= SMALLEST_COVERAGE_CHANGE,
  spread: (sample) => Math.min(sample.count(0), sample.count(1)),
};

export const COMMONEST_EFFORT: Measure<string> = {
  valueOf: ({ effort }) => effort,
  level: (sample) => sample.commonestFirst()[0]?.[0] ?? '',
  differ: (left, right) => left !== right,
  spread: (sample) => sample.size - sample.count(COMMONEST_EFFORT.level(sample)),
  needsSuccession: true,
};

/** Sorts above every count, so that a source that stops counting cannot pass for a model that stops reasoning. */
const UNCOUNTED = Infinity;

/** The true median lies within this share of a sample's middle about 19 times in 20. */
const margin = ({ size }: Sample<number>) => 1 / Math.sqrt(size);

export const MEDIAN_REASONING: Measure<number> = {
  valueOf(row) {
    if (row.incomplete || row.outputIsPartial) return undefined;
    return row.reasoningTokens ?? (COVERAGE.valueOf(row) === undefined ? undefined : UNCOUNTED);
  },
  level: (sample) => quantile(sample, 0.5),
  differ: (left, right) => left !== right && Math.max(left, right) >= 2 * Math.min(left, right),
  spread(sample) {
    const median = quantile(sample, 0.5);
    const distances = sample
      .ascending()
      .map(([tokens, turns]) => Math.abs(Math.log1p(tokens) - Math.log1p(median)) * turns);
    return distances.filter(Number.isFinite).reduce((sum, each) => sum + each, 0);
  },
  // Counts vary so widely that the median of a few turns often halves by chance.
  matters: (before, after) =>
    before.count(UNCOUNTED) <= before.size / 10 &&
    quantile(before, 0.5 - margin(before)) > quantile(after, 0.5 + margin(after)),
  needsSuccession: true,
};

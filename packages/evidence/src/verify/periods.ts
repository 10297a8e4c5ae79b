// The time that each bag covers, and the time that none does.

import { join } from 'node:path';
import { readSpanFile, toRecord } from '@thinkspan/records/span-file';
import { asObject, asString, parseJson, groupBy } from '@thinkspan/helpers';
import { BAG } from '../bag.js';

export interface Period {
  /** Epoch milliseconds. `until` is not included. */
  since: number;
  until: number;
  /** The bag's other filters, as JSON, if it holds only a part of the period. */
  part?: string;
}

/** For a bag that is intact. It covers nothing after its seal, and with no `--since` nothing before its first span. */
export function periodOf(folder: string, info: Map<string, string>): Period | undefined {
  const { since, until, ...others } = asObject(parseJson(info.get('Thinkspan-Filters') ?? ''));
  const timeOf = (text: unknown) => Date.parse(asString(text) ?? '');
  const sealedAt = timeOf(info.get('Thinkspan-Sealed-At'));
  const end = until === undefined ? sealedAt : Math.min(timeOf(until), sealedAt);
  let start = since === undefined ? end : timeOf(since);
  if (since === undefined)
    for (const span of readSpanFile(join(folder, BAG.spans), () => undefined))
      start = Math.min(start, toRecord(span).start);
  if (Number.isNaN(start + end)) return undefined;
  return {
    since: start,
    until: end,
    part: Object.keys(others).length > 0 ? JSON.stringify(others) : undefined,
  };
}

/** A bag of one project cannot close a gap in the whole record, but a bag of the whole closes any. */
export function gapsBetween(periods: Period[]): Period[] {
  const byPart = groupBy(periods, ({ part }) => part);
  const whole = byPart.get(undefined) ?? [];
  return [...byPart].flatMap(([part, own]) => {
    const [first, last] = [
      Math.min(...own.map(({ since }) => since)),
      Math.max(...own.map(({ until }) => until)),
    ];
    const gaps: Period[] = [];
    let reached = first;
    for (const { since, until } of [...own, ...whole].sort((left, right) => left.since - right.since)) {
      if (since > reached && since < last) gaps.push({ since: reached, until: since, part });
      reached = Math.max(reached, until);
    }
    return gaps;
  });
}

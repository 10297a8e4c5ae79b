import { EFFECTS, type Effect } from '@thinkspan/core';
import { attempt } from '@thinkspan/helpers';
import { InvalidArgumentError } from 'commander';

export const DAY_MS = 86_400_000;
/** Fixed, so that two equal ages are the same moment. */
const NOW = Date.now();
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/;

export const WHEN =
  'an age such as 30m, 12h or 7d, or a time such as 2026-01-31 or 2026-01-31T09:00 (UTC unless it has an offset)';

/** Only forms with one meaning are taken: `Date.parse` would guess at 01/02/2026, and roll 02-30 over. */
export function parseWhen(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(text) ?? [];
  if (amount) return Math.max(0, NOW - Number(amount) * (UNIT_MS[unit] ?? 0));
  const [, day, time = '00:00', zone = 'Z'] = ISO_TIME.exec(text) ?? [];
  const parsed = Date.parse(`${day ?? ''}T${time}${zone}`);
  if (day && !Number.isNaN(parsed) && new Date(day).toISOString().startsWith(day)) return parsed;
  throw new InvalidArgumentError(`Give ${WHEN}.`);
}

export function parseDay(text: string): number {
  const day = /^\d{4}-\d\d-\d\d$/.test(text) ? attempt(() => parseWhen(text)) : undefined;
  if (day === undefined) throw new InvalidArgumentError('Give a date such as 2026-01-31.');
  return day;
}

export function parsePercent(text: string): number {
  const percent = /^\d+(\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : NaN;
  if (percent <= 100) return percent;
  throw new InvalidArgumentError('Give a percentage from 0 to 100.');
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port from 0 to 65535.');
}

/** The flag can be repeated, and adds to the `earlier` ones. */
export function parseEffects(text: string, earlier: Effect[] = []): Effect[] {
  const named: string[] = text.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (named.length === 0 || !named.every((name) => EFFECTS.some((effect) => effect === name)))
    throw new InvalidArgumentError(`Give one or more of ${EFFECTS.join(', ')}, separated by commas.`);
  return EFFECTS.filter((effect) => named.includes(effect) || earlier.includes(effect));
}

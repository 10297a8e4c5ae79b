import {
  HARMLESS_BUILT_INS,
  MISSING_VISIBILITIES,
  READABLE_VISIBILITIES,
  type Visibility,
} from '@thinkspan/core';
import { THRESHOLDS } from './settings.js';

export const TURNS = 'thinkspan_turns_total';
export const TOOL_CALLS = 'thinkspan_tool_calls_total';
export const REASONING_TOKENS = 'thinkspan_reasoning_tokens_total';
export const TURN_DURATION = 'thinkspan_turn_duration_seconds';

const anyOf = (names: readonly Visibility[]) => `visibility=~"${names.join('|')}"`;
export const MISSING = anyOf(MISSING_VISIBILITIES);
export const READABLE = anyOf(READABLE_VISIBILITIES);
export const REASONED = anyOf([...READABLE_VISIBILITIES, ...MISSING_VISIBILITIES]);
/** A failed request has a period, but is not a turn. */
export const ANSWERED = 'cause!="request_failed"';
export const RAN = 'outcome!="denied"';

/** A longer gap in scraping, just before a window opens, makes a series look new. */
const LONGEST_GAP = '1h';

export interface Period {
  window: string;
  /** Ends the window this long ago. It needs a smaller unit than `window`, as PromQL joins them: 1d30m. */
  before?: string;
}

export function series(metric: string, ...matchers: string[]): string {
  return `${metric}{${matchers.join(', ')}}`;
}

/**
 * How much each series grew in a window, exactly. `increase()` extrapolates, and misses the value
 * that a series is born with, so the first missing turn would fire nothing. The plugin's counters
 * never fall, so growth is the last value less the one before the window, if there was one.
 */
export function growth(selector: string, { window, before }: Period): string {
  const last = `max_over_time(${selector}[${window}]${before ? ` offset ${before}` : ''})`;
  const earlier = `max_over_time(${selector}[${LONGEST_GAP}] offset ${window}${before ?? ''})`;
  return `${last} - ${earlier} or ${last}`;
}

export function total(selector: string, period: Period, ...by: string[]): string {
  return `sum${by.length > 0 ? ` by (${by.join(', ')}) ` : ''}(${growth(selector, period)})`;
}

/** Sensitive tool calls that ran. Those whose spans have no mark are judged by name. */
export function actions(matchers: string[], period: Period, ...by: string[]): string {
  const marked = series(TOOL_CALLS, ...matchers, RAN, 'sensitive="true"');
  const unmarked = series(
    TOOL_CALLS,
    ...matchers,
    RAN,
    'sensitive=""',
    `tool=~"(?i).*(${THRESHOLDS.sensitiveTools}).*"`,
    `tool!~"${HARMLESS_BUILT_INS.join('|')}|(.*__)?(get|list|search|read)[-_A-Z].*"`,
  );
  return `sum by (${by.join(', ')}) (${growth(marked, period)} or ${growth(unmarked, period)})`;
}

/** The share of reasoning turns that are readable. It has no value when no turn reasoned. */
export function coverage(matchers: string[], period: Period, ...by: string[]): string {
  const reasoned = total(series(TURNS, REASONED, ...matchers), period, ...by);
  const readable = total(series(TURNS, READABLE, ...matchers), period, ...by);
  return `(${readable} or 0 * ${reasoned}) / (${reasoned} > 0)`;
}

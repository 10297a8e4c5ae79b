import { GRAVE_EFFECTS, MISSING_VISIBILITIES, READABLE_VISIBILITIES, type Visibility } from '@thinkspan/core';
import { lastCheckpoint } from './checkpoints.js';
import { minutes } from './duration.js';

export const TURNS = 'thinkspan_turns_total';
export const TOOL_CALLS = 'thinkspan_tool_calls_total';
export const REASONING_TOKENS = 'thinkspan_reasoning_tokens_total';
export const TURN_DURATION = 'thinkspan_turn_duration_seconds';
export const REFUSED_SPANS = 'otelcol_receiver_refused_spans';
export const DROPPED_SPANS = 'otelcol_exporter_send_failed_spans';

const anyOf = (names: readonly Visibility[]) => `visibility=~"${names.join('|')}"`;
export const MISSING = anyOf(MISSING_VISIBILITIES);
export const READABLE = anyOf(READABLE_VISIBILITIES);
export const REASONED = anyOf([...READABLE_VISIBILITIES, ...MISSING_VISIBILITIES]);
/** Leaves out failed requests. The counter of turns includes them, but the model never answered. */
export const ANSWERED = 'cause!="request_failed"';
export const RAN = 'outcome!="denied"';
export const SWAPPED = 'asked_model!=""';
export const GRAVE = `effect=~"${GRAVE_EFFECTS.join('|')}"`;

/** How far before a window to look for a counter's last scrape. With none, its checkpoint is used. */
const LOOKBACK = '1h';

export interface Period {
  window: string;
  /** Ends the window this long ago. */
  before?: string;
}

export function series(metric: string, ...matchers: string[]): string {
  return `${metric}{${matchers.join(', ')}}`;
}

/**
 * How much each series grew in a window, exactly. `increase()` extrapolates, and misses the value
 * that a series starts with, so the first missing turn would fire nothing. The plugin's counters
 * never fall, so growth is the last value minus the one before the window, if there was one.
 */
export function growth(selector: string, { window, before }: Period): string {
  const last = `max_over_time(${selector}[${window}]${before ? ` offset ${before}` : ''})`;
  const start = before ? `${String(minutes(window) + minutes(before))}m` : window;
  const earlier = `max_over_time(${selector}[${LOOKBACK}] offset ${start})`;
  return `${last} - (${earlier} or ${lastCheckpoint(selector, start)}) or ${last}`;
}

export function total(selector: string, period: Period, ...by: string[]): string {
  return `sum${by.length > 0 ? ` by (${by.join(', ')}) ` : ''}(${growth(selector, period)})`;
}

/** The share of the turns that reasoned whose reasoning is readable. It has no value when no turn reasoned. */
export function coverage(matchers: string[], period: Period, ...by: string[]): string {
  const reasoned = total(series(TURNS, REASONED, ...matchers), period, ...by);
  const readable = total(series(TURNS, READABLE, ...matchers), period, ...by);
  return `(${readable} or 0 * ${reasoned}) / (${reasoned} > 0)`;
}

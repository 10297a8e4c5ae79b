import { hrTimeToMilliseconds } from '@opentelemetry/core';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { ATTR, GRAVE_EFFECTS } from '@thinkspan/core';
import { idOf, type Target } from './span-export.js';

/**
 * Marks the calls that ended before an export began. The Collector alerts on a late call that publishes,
 * destroys or sends, and by its age alone cannot tell history from a machine that was offline.
 * What a hook has yet to deliver is no history: this may be its only delivery.
 */
export function markingBackfill(target: Target, startedAt: number): Target {
  const isBackfill = ({ attributes, endTime }: ReadableSpan) =>
    GRAVE_EFFECTS.some((effect) => effect === attributes[ATTR.TOOL_EFFECT]) &&
    hrTimeToMilliseconds(endTime) < startedAt;
  const mark = (span: ReadableSpan) =>
    isBackfill(span) && !target.awaits?.(idOf(span))
      ? { ...span, attributes: { ...span.attributes, [ATTR.BACKFILL]: true } }
      : span;
  return { has: (spanId) => target.has(spanId), write: (spans) => target.write(spans.map(mark)) };
}

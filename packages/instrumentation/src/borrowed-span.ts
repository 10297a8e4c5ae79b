import type { Span, SpanStatus, TimeInput } from '@opentelemetry/api';
import { guard } from './guard.js';

/** A span that Thinkspan adds its marks to, and then ends. */
export interface HeldSpan {
  readonly span: Span;
  end(time?: TimeInput): void;
}

export function ownSpan(span: Span): HeldSpan {
  return { span, end: span.end.bind(span) };
}

/**
 * Takes over the ending of a span that the SDK made. The SDK ends a span as soon as it has set its
 * own attributes, and nothing can be added after that. `onDone` is called at that moment instead.
 */
export function borrowSpan(span: Span, onDone: (status: SpanStatus | undefined) => void): HeldSpan {
  const held = ownSpan(span);
  const setStatus = span.setStatus.bind(span);
  let lastStatus: SpanStatus | undefined;
  span.setStatus = (status) => setStatus((lastStatus = status));
  span.end = () => {
    guard(() => {
      onDone(lastStatus);
    });
  };
  return held;
}

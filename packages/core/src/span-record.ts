import type { Attributes } from './attributes.js';

/** A finished span as plain data: what a stored source produces, and what the audit reads. */
export interface SpanRecord {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  name: string;
  /** Epoch milliseconds. */
  start: number;
  end: number;
  attributes: Attributes;
  failed?: boolean;
}

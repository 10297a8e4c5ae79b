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
  /** It lacks its usage or its result, which a copy in another log may have. */
  isIncompleteCopy?: boolean;
  /** The line of a log that it came from, where the id that it is named for may not be unique. */
  line?: { id: string; at: number };
  /** For a prompt's root span, where the prompt's last line ends. */
  logPosition?: LogPosition;
}

export interface LogPosition {
  file: {
    path: string;
    /** The attributes that vouch for the file up to `end`. A log that is rewritten in place has none. */
    witness(end: number): Attributes | undefined;
  };
  end: number;
}

import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer';

const NEWLINE = Buffer.from('\n');

/** One line of an OTLP/JSON file: a whole trace request, and a line feed. */
export function encodeLine(spans: ReadableSpan[]): Buffer {
  return Buffer.concat([JsonTraceSerializer.serializeRequest(spans) ?? Buffer.alloc(0), NEWLINE]);
}

import { readFileSync, statSync } from 'node:fs';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { messageOf, type OnProblem } from '@thinkspan/helpers';
import { decodeText, errorCode, LINE_TOO_LONG, readLines } from '@thinkspan/helpers/files';
import { OtlpDecoder } from './decode.js';

const MAX_DOCUMENT_BYTES = 256 * 1024 * 1024;

/** How far a file that is followed has been read. */
export interface Place {
  offset: number;
  line: number;
}

/** Streams the spans of a file of OTLP/JSON lines. With a `place`, it goes on from there, and waits for a last line to end. */
export function* readSpanFile(
  path: string,
  onProblem: OnProblem,
  place?: Place,
  length?: number,
): Generator<ReadableSpan, void> {
  const decoder = new OtlpDecoder();
  const at = place ?? { offset: 0, line: 0 };
  try {
    for (const { bytes, end, terminated } of readLines(path, at.offset, undefined, length)) {
      const text = bytes && decodeText(bytes);
      if (at.offset === 0 && terminated && text?.trim() === '{') {
        yield* readDocument(path, decoder);
        return;
      }
      const spans = text === undefined ? undefined : decoder.decode(text);
      if (spans) yield* spans;
      if (place && !terminated) return;
      at.offset = end;
      at.line++;
      if (!spans)
        onProblem({
          path,
          line: at.line,
          // A download can be one line, and a line feed after it mends nothing.
          isCut: !terminated || (at.line === 1 && end === statSync(path).size),
          reason: bytes ? 'not a whole OTLP/JSON trace request' : LINE_TOO_LONG,
        });
    }
  } catch (error) {
    // A journal moves a segment that it has delivered, and a follower then finds it in its new place.
    if (!place || errorCode(error) !== 'ENOENT') onProblem({ path, reason: messageOf(error) });
  }
}

/** One request that is laid out for reading, as `jq` leaves it. */
function readDocument(path: string, decoder: OtlpDecoder): ReadableSpan[] {
  if (statSync(path).size > MAX_DOCUMENT_BYTES)
    throw new Error('it is one JSON document, and larger than the limit of 256 MiB');
  const spans = decoder.decode(decodeText(readFileSync(path)));
  if (!spans)
    throw new Error(
      'it is not one whole OTLP/JSON trace request. If it holds several, `jq -c` can convert it',
    );
  return spans;
}

import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { hasText, messageOf, parseJson, type OnProblem } from '@thinkspan/helpers';
import { decodeText, LINE_TOO_LONG, readLines } from '@thinkspan/helpers/files';
import { OtlpDecoder } from './decode.js';

/** Streams the spans of a file of OTLP/JSON lines, such as a journal segment. */
export function* readSpanFile(path: string, onProblem: OnProblem): Generator<ReadableSpan, void> {
  const decoder = new OtlpDecoder();
  let line = 0;
  try {
    for (const { bytes } of readLines(path)) {
      line++;
      const text = bytes && decodeText(bytes);
      if (text === undefined) {
        onProblem({ path, line, reason: LINE_TOO_LONG });
      } else if (hasText(text)) {
        const spans = decoder.decode(parseJson(text));
        if (spans) yield* spans;
        else onProblem({ path, line, reason: 'not a whole OTLP/JSON trace request' });
      }
    }
  } catch (error) {
    onProblem({ path, reason: messageOf(error) });
  }
}

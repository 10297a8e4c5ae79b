import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { LogFile } from '@thinkspan/agents';
import { OtlpDecoder } from '@thinkspan/exporter/stored';
import type { OnProblem } from '@thinkspan/helpers';

export { toRecord } from '@thinkspan/exporter/stored';

/** The spans that were added to a file of OTLP/JSON since it was last read. */
export function* spansIn(file: LogFile): Generator<ReadableSpan, void> {
  const decoder = new OtlpDecoder();
  for (const request of file.read()) {
    const spans = decoder.read(request);
    if (spans) yield* spans;
    else file.skipLine('not an OTLP/JSON trace request with valid ids');
  }
}

export function* readSpanFile(path: string, onProblem: OnProblem, lengths?: ReadonlyMap<string, number>) {
  const file = new LogFile(path, { onProblem, lengths, once: true });
  yield* spansIn(file);
  file.giveUpOnLine();
}

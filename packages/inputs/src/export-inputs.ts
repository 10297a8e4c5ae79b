import { SessionExporter, type ReadOptions } from '@thinkspan/claude-code';
import type { SpanExport } from '@thinkspan/exporter';
import { readSpanFile } from '@thinkspan/exporter/stored';
import type { Inputs } from './find-inputs.js';

/** Exports what the inputs hold now. The exporter that it returns can go on with the running sessions. */
export async function exportInputs(
  { sessions, spanFiles }: Inputs,
  output: SpanExport,
  options: ReadOptions,
  onDone: () => void,
): Promise<SessionExporter> {
  const exporter = new SessionExporter(output, options, sessions);
  for (const session of sessions) {
    await exporter.export(session);
    onDone();
  }
  for (const path of spanFiles) {
    for (const span of readSpanFile(path, options.onProblem)) {
      if (span.endTime[0] * 1000 + span.endTime[1] / 1e6 < (options.since ?? 0)) continue;
      if (output.wants(span.spanContext().spanId) && output.add(span)) await output.flush();
    }
    onDone();
  }
  await output.flush();
  return exporter;
}

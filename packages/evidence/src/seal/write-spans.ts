import { createWriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { ATTR, type Settings } from '@thinkspan/core';
import { SpanExport, streamTarget } from '@thinkspan/exporter';
import { asString, attempt, IdSet, type OnProblem } from '@thinkspan/helpers';
import { PRIVATE_FILE } from '@thinkspan/helpers/files';
import { filesOf, IDLE_MS, isDocument } from '@thinkspan/agents';
import { hasFilter, subjectOf, type Filters, type Inputs } from '@thinkspan/records';
import { SessionExporter } from '@thinkspan/records/export';
import { readSpanFile } from '@thinkspan/records/span-file';
import type { SourceList } from './source-list.js';
import { ContentRemover } from './without-content.js';

export interface SpanOptions {
  settings: Settings;
  filters: Filters;
  onProblem: OnProblem;
  onProgress: (spans: number) => void;
}

export interface WrittenSpans {
  spans: number;
  runningSessions: number;
  unwitnessedPrompts: number;
  /** Copies of a prompt's span that disagree on its log, and are all kept. */
  secondWitnesses: number;
  /** What was taken out of stored spans. */
  removed: string[];
}

/** Writes the spans that the audit's filters take, with no content, and lists the files that they came from. */
export async function writeSpans(
  path: string,
  { sessions, spanFiles }: Inputs,
  sources: SourceList,
  { settings, filters, onProblem, onProgress }: SpanOptions,
): Promise<WrittenSpans> {
  const stream = createWriteStream(path, PRIVATE_FILE).on('error', () => undefined);
  const target = streamTarget(stream);
  const witnesses = new IdSet();
  const isNewWitness = (span: ReadableSpan) => {
    const digest = asString(span.attributes[ATTR.LOG_DIGEST]);
    return digest !== undefined && witnesses.add(`${span.spanContext().spanId} ${digest}`);
  };
  const write = (spans: ReadableSpan[]) => {
    spans.forEach(isNewWitness);
    return target.write(spans);
  };
  const output = new SpanExport({ ...target, write }, () => {
    onProgress(output.written);
  });
  const exporter = new SessionExporter(
    output,
    { settings, filters, onProblem, lengths: sources.lengths },
    sessions,
  );
  // With a filter, a file that gave no span stays out of the bag. Without one, every file is a source.
  const listsAll = !hasFilter(filters);
  let runningSessions = 0;
  for (const session of sessions) {
    const files = filesOf(session);
    for (const file of files) sources.fix(file);
    const last = await exporter.export(session, { endedAt: Infinity });
    if (!last && !listsAll) continue;
    if (last && Math.abs(Date.now() - last.end) < IDLE_MS) runningSessions++;
    const facts = { agent: session.agent, session: last && subjectOf(last.attributes).session };
    for (const file of files)
      sources.add(file, { ...facts, rewritten: attempt(() => isDocument(file)) ? true : undefined });
  }

  const remover = new ContentRemover();
  const storedWitnesses: ReadableSpan[] = [];
  for (const file of spanFiles) {
    sources.fix(file);
    let isSource = listsAll;
    for (const stored of readSpanFile(file, onProblem, sources.lengths)) {
      const span = remover.clean(stored);
      if (!span || !(await exporter.exportStored(span))) continue;
      isSource = true;
      if (ATTR.LOG_DIGEST in span.attributes) storedWitnesses.push(span);
    }
    if (isSource) sources.add(file);
  }
  await exporter.flush();

  // A copy with another digest may be all that shows an edit.
  const secondWitnesses = storedWitnesses.filter(isNewWitness);
  for (const span of secondWitnesses) if (output.add(span)) await output.flush();
  await output.flush();
  await finished(stream.end());
  return {
    spans: output.written,
    runningSessions,
    secondWitnesses: secondWitnesses.length,
    unwitnessedPrompts: exporter.unwitnessed,
    removed: [...remover.removed].sort(),
  };
}

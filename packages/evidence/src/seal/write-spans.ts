import { createWriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { ATTR, SEMCONV, type Settings, type SpanRecord } from '@thinkspan/core';
import { SpanExport, streamTarget } from '@thinkspan/exporter';
import { readSpanFile, toRecord } from '@thinkspan/exporter/stored';
import { asString, attempt, IdSet, type OnProblem } from '@thinkspan/helpers';
import { PRIVATE_FILE } from '@thinkspan/helpers/files';
import { filesOf, IDLE_MS, isDocument } from '@thinkspan/agents';
import { isInRange, matchesSubject, subjectOf, type Filters, type Inputs } from '@thinkspan/records';
import { SessionExporter } from '@thinkspan/records/export';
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
  const chooser = new Chooser(filters);
  const exporter = new SessionExporter(
    output,
    { settings, onProblem, lengths: sources.lengths, select: (record) => chooser.takes(record) },
    sessions,
  );
  let runningSessions = 0;
  for (const session of sessions) {
    const files = filesOf(session);
    for (const file of files) sources.fix(file);
    await exporter.export(session, { endedAt: Infinity });
    const { isSource, last } = chooser.endInput();
    if (!isSource) continue;
    if (last && Math.abs(Date.now() - last.end) < IDLE_MS) runningSessions++;
    const facts = { agent: session.agent, session: last && subjectOf(last.attributes).session };
    for (const file of files)
      sources.add(file, { ...facts, rewritten: attempt(() => isDocument(file)) ? true : undefined });
  }

  await output.flush();
  let secondWitnesses = 0;
  const remover = new ContentRemover();
  for (const file of spanFiles) {
    sources.fix(file);
    for (const stored of readSpanFile(file, onProblem, undefined, sources.lengths.get(file))) {
      const span = chooser.takes(toRecord(stored)) && remover.clean(stored);
      if (!span) continue;
      const [isFirst, isWitness] = [output.wants(span.spanContext().spanId), isNewWitness(span)];
      // A copy with another digest may be all that shows an edit.
      if (!isFirst && isWitness) secondWitnesses++;
      if ((isFirst || isWitness) && output.add(span)) await output.flush();
    }
    if (chooser.endInput().isSource) sources.add(file);
  }
  await exporter.flush();
  await finished(stream.end());
  return {
    spans: output.written,
    runningSessions,
    secondWitnesses,
    unwitnessedPrompts: exporter.unwitnessed,
    removed: [...remover.removed].sort(),
  };
}

/** Takes spans as the audit does. A prompt's own span comes with any of its work, since it is the witness. */
class Chooser {
  readonly #filters: Filters;
  readonly #traces = new IdSet();
  #last: SpanRecord | undefined;

  constructor(filters: Filters) {
    this.#filters = filters;
  }

  takes(record: SpanRecord): boolean {
    const { end, attributes, traceId } = record;
    const taken =
      (isInRange(end, this.#filters) && matchesSubject(subjectOf(attributes), this.#filters)) ||
      (attributes[SEMCONV.OPERATION] === 'invoke_agent' && this.#traces.has(traceId));
    if (!taken) return false;
    this.#traces.add(traceId);
    if (!this.#last || end >= this.#last.end) this.#last = record;
    return true;
  }

  /** With a filter, a file that gave no span stays out of the bag. Without one, every file is a source. */
  endInput(): { isSource: boolean; last: SpanRecord | undefined } {
    const last = this.#last;
    this.#last = undefined;
    const hasFilter = Object.values(this.#filters).some((value) => value !== undefined);
    return { isSource: last !== undefined || !hasFilter, last };
  }
}

import { realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import {
  detectResources,
  envDetector,
  resourceFromAttributes,
  type Resource,
} from '@opentelemetry/resources';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { ATTR, SEMCONV, type SpanRecord } from '@thinkspan/core';
import { encodeLine, identityResource, toSpan, type SpanExport } from '@thinkspan/exporter';
import { OtlpDecoder, toRecord } from '@thinkspan/exporter/stored';
import { storeOf, type ReadOptions, type Session } from '@thinkspan/agents';
import { attempt } from '@thinkspan/helpers';
import { CopyChooser, type Copy } from './copies.js';
import { isTooOld, spanFilter, type Filters } from './filters.js';
import { SessionReader, sessionIdsOf, type ReadTimes } from './session-reader.js';

export interface SessionExportOptions extends ReadOptions {
  filters?: Filters;
  /** Every session is known to be this user's, on this machine, wherever its log is. */
  allAreOwn?: boolean;
}

/** A copy that is filtered out, or already sent, has no `span`. It still competes, so that neither can change which copy wins. */
interface Candidate extends Copy {
  isTaken: boolean;
  /** From a log, with the key of its resource. Or a stored span, which waits on disk as OTLP/JSON. */
  span: { record: SpanRecord; resource: string } | { stored: ReadableSpan } | { line: string } | undefined;
}

const toPlain = (copy: Candidate): Candidate =>
  copy.span && 'stored' in copy.span
    ? { ...copy, span: { line: encodeLine([copy.span.stored]).toString() } }
    : copy;

/** Exports sessions and stored spans, and remembers its place in the sessions that are still running. */
export class SessionExporter {
  /** How many prompts were exported with nothing that vouches for their log. */
  unwitnessed = 0;
  /** Whether a session went without the identity that was asked for, since it may be someone else's. */
  withheldIdentity = false;

  readonly #output: SpanExport;
  readonly #options: SessionExportOptions;
  readonly #running = new Map<string, { session: Session; reader: SessionReader }>();
  readonly #resources = new Map<string, Resource>();
  readonly #takes: (record: SpanRecord) => boolean;
  readonly #copies: CopyChooser<Candidate>;
  readonly #decoder = new OtlpDecoder();

  /** `sessions` are all that will be exported, so that a fork can leave its copies to their origin. */
  constructor(output: SpanExport, options: SessionExportOptions, sessions: Session[] = []) {
    this.#output = output;
    this.#options = { ...options, sessionIds: sessionIdsOf(sessions) };
    this.#takes = spanFilter(options.filters ?? {});
    this.#copies = new CopyChooser({
      size: options.settings.captureContent ? 'content' : 'span',
      toPlain,
    });
  }

  /** How many sessions may have more to export. */
  get running(): number {
    return this.#running.size;
  }

  /** The sessions in which the passing of time may have closed something. */
  due(now: number): Session[] {
    return [...this.#running.values()]
      .filter(({ reader }) => reader.dueAt <= now)
      .map(({ session }) => session);
  }

  /** Whether a session has begun work that is not yet exported. */
  isBusy(path: string): boolean {
    return this.#running.get(path)?.reader.isBusy ?? false;
  }

  /** Returns the last span to end of those that the filters took. Some spans wait for `flush`. */
  async export(session: Session, times?: ReadTimes): Promise<SpanRecord | undefined> {
    const running = this.#running.get(session.path)?.reader;
    if (!running && isTooOld(session, this.#options.filters ?? {})) return undefined;
    const reader = running ?? new SessionReader(this.#options);
    const resource = this.#resourceKeyOf(session);
    let last: SpanRecord | undefined;
    for (const record of reader.read(session, times)) {
      const copy = this.#candidate(record, () => ({ record: witnessed(record), resource }));
      if (copy.isTaken && record.end >= (last?.end ?? -Infinity)) last = record;
      if (this.#copies.add(copy)) await this.#send([copy]);
    }
    if (reader.isRunning) this.#running.set(session.path, { session, reader });
    else this.#running.delete(session.path);
    return last;
  }

  /** Returns whether the filters took it. */
  async exportStored(span: ReadableSpan): Promise<boolean> {
    const copy = this.#candidate(toRecord(span), () => ({ stored: span }));
    if (this.#copies.add(copy)) await this.#send([copy]);
    return copy.isTaken;
  }

  async flush(): Promise<void> {
    await this.#send(this.#copies.drain());
    await this.#output.flush();
  }

  #candidate(record: SpanRecord, make: () => Candidate['span']): Candidate {
    const { spanId, line, isIncompleteCopy, attributes } = record;
    const isTaken = this.#takes(record);
    const visibility = attributes[ATTR.VISIBILITY];
    // A record with a line can be given another id, which the target may lack.
    const span = isTaken && (line || !this.#output.has(spanId)) ? make() : undefined;
    return { spanId, line, isIncompleteCopy, visibility, isTaken, span };
  }

  async #send(chosen: Iterable<Candidate>): Promise<void> {
    for (const { spanId, isTaken, span } of chosen) {
      const made = isTaken && this.#output.wants(spanId) && span && this.#toSpan(span, spanId);
      if (made && this.#output.add(made)) await this.#output.flush();
    }
  }

  #toSpan(span: NonNullable<Candidate['span']>, spanId: string): ReadableSpan | undefined {
    if ('stored' in span) return span.stored;
    if ('line' in span) return this.#decoder.decode(span.line)?.[0];
    const { attributes } = span.record;
    if (attributes[SEMCONV.OPERATION] === 'invoke_agent' && !attributes[ATTR.LOG_DIGEST]) this.unwitnessed++;
    const resource = this.#resources.get(span.resource);
    return resource && toSpan({ ...span.record, spanId }, resource);
  }

  /** Nothing of this process, so that a span sent twice is the same span. */
  #resourceKeyOf(session: Session): string {
    const { settings, allAreOwn = false } = this.#options;
    const isNamed = settings.recordsIdentity && (allAreOwn || isInOwnStore(session));
    this.withheldIdentity ||= settings.recordsIdentity && !isNamed;
    const key = `${session.agent} ${String(isNamed)}`;
    const resource =
      this.#resources.get(key) ??
      resourceFromAttributes({ [SEMCONV.SERVICE_NAME]: session.agent })
        .merge(isNamed ? identityResource(settings) : null)
        .merge(detectResources({ detectors: [envDetector] }));
    this.#resources.set(key, resource);
    return key;
  }
}

/** The record as plain data. A prompt's root gets what vouches for its log now, before the log can change. */
function witnessed({ logPosition, ...record }: SpanRecord): SpanRecord {
  if (record.attributes[SEMCONV.OPERATION] === 'invoke_agent')
    Object.assign(record.attributes, logPosition?.file.witness(logPosition.end));
  return record;
}

/** No log names its user or machine. One that is not where this user's agent writes may be anyone's. */
function isInOwnStore(session: Session): boolean {
  const real = (path: string) => attempt(() => realpathSync(path)) ?? path;
  return storeOf(session)
    .roots(process.env)
    .map((root) => relative(real(root), real(session.path)))
    .some((way) => !isAbsolute(way) && way.split(sep)[0] !== '..');
}

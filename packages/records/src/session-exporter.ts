import {
  detectResources,
  envDetector,
  resourceFromAttributes,
  type Resource,
} from '@opentelemetry/resources';
import { SEMCONV, type SpanRecord } from '@thinkspan/core';
import { toSpan, type SpanExport } from '@thinkspan/exporter';
import type { ReadOptions, Session } from '@thinkspan/agents';
import { MAX_HELD_COPIES, Namesakes } from './copies.js';
import { SessionReader, sessionIdsOf, type ReadTimes } from './session-reader.js';

export interface SessionExportOptions extends ReadOptions {
  /** Chooses among the spans that the filters have taken. */
  select?: (record: SpanRecord) => boolean;
}

/** Exports sessions, and remembers its place in those that are still running. */
export class SessionExporter {
  /** How many prompts were exported with nothing that vouches for their log. */
  unwitnessed = 0;

  readonly #output: SpanExport;
  readonly #options: SessionExportOptions;
  readonly #running = new Map<string, { session: Session; reader: SessionReader }>();
  readonly #resources = new Map<string, Resource>();
  readonly #namesakes = new Namesakes();
  /** Incomplete copies. They are sent last, and only if no better record has taken their id. */
  readonly #poorCopies: [SpanRecord, agent: string][] = [];

  /** `sessions` are all that will be exported, so that a fork can leave its copies to their origin. */
  constructor(output: SpanExport, options: SessionExportOptions, sessions: Session[] = []) {
    this.#output = output;
    this.#options = { ...options, sessionIds: sessionIdsOf(sessions) };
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

  async export(session: Session, times?: ReadTimes): Promise<void> {
    const reader = this.#running.get(session.path)?.reader ?? new SessionReader(this.#options);
    // A span with content can be a hundred times the size.
    const room = MAX_HELD_COPIES / (this.#options.settings.captureContent ? 100 : 1);
    for (const record of reader.read(session, times)) {
      this.#namesakes.separate(record);
      if (this.#options.select?.(record) === false) continue;
      if (record.isPoorCopy && this.#poorCopies.length < room) this.#poorCopies.push([record, session.agent]);
      else if (this.#add(record, session.agent)) await this.#output.flush();
    }
    if (reader.isRunning) this.#running.set(session.path, { session, reader });
    else this.#running.delete(session.path);
  }

  async flush(): Promise<void> {
    for (const [record, agent] of this.#poorCopies.splice(0))
      if (this.#add(record, agent)) await this.#output.flush();
    await this.#output.flush();
  }

  /** Returns whether a batch is full. */
  #add(record: SpanRecord, agent: string): boolean {
    if (!this.#output.wants(record.spanId)) return false;
    if (record.attributes[SEMCONV.OPERATION] === 'invoke_agent') {
      const witness = record.logPosition?.file.witness(record.logPosition.end);
      if (witness) Object.assign(record.attributes, witness);
      else this.unwitnessed++;
    }
    return this.#output.add(toSpan(record, this.#resourceOf(agent)));
  }

  /** Nothing of this process or machine, so that a span sent twice is the same span. */
  #resourceOf(agent: string): Resource {
    const resource =
      this.#resources.get(agent) ??
      resourceFromAttributes({ [SEMCONV.SERVICE_NAME]: agent }).merge(
        detectResources({ detectors: [envDetector] }),
      );
    this.#resources.set(agent, resource);
    return resource;
  }
}

import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { SEMCONV } from '@thinkspan/core';
import { toSpan, type SpanExport } from '@thinkspan/exporter';
import { SessionReader, type Moment, type ReadOptions } from './spans/session-reader.js';
import { sessionIdsOf, type Session } from './transcript/sessions.js';

/** Exports sessions, and remembers its place in those that are still running. */
export class SessionExporter {
  readonly #output: SpanExport;
  readonly #options: ReadOptions;
  readonly #running = new Map<string, SessionReader>();
  // Nothing of this process or machine, so that a span sent twice is the same span.
  readonly #resource = resourceFromAttributes({ [SEMCONV.SERVICE_NAME]: 'claude-code' }).merge(
    detectResources({ detectors: [envDetector] }),
  );

  /** `sessions` are all that will be exported, so that a fork can leave its copies to their origin. */
  constructor(output: SpanExport, options: ReadOptions, sessions: Session[] = []) {
    this.#output = output;
    this.#options = { ...options, sessionIds: sessionIdsOf(sessions) };
  }

  /** The main paths of the sessions that may have more to export. */
  get running(): string[] {
    return [...this.#running.keys()];
  }

  /** Whether a session has begun work that is not yet exported. */
  isBusy(path: string): boolean {
    return this.#running.get(path)?.isBusy ?? false;
  }

  async export(session: Session, moment?: Moment): Promise<void> {
    const reader = this.#running.get(session.path) ?? new SessionReader(this.#options);
    for (const record of reader.read(session, moment)) {
      if (this.#output.wants(record.spanId) && this.#output.add(toSpan(record, this.#resource)))
        await this.#output.flush();
    }
    if (reader.isRunning) this.#running.set(session.path, reader);
    else this.#running.delete(session.path);
  }

  flush(): Promise<void> {
    return this.#output.flush();
  }
}

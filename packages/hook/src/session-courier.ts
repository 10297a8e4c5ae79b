import { readSettings, type Environment } from '@thinkspan/core';
import {
  BackendTarget,
  readDestination,
  SpanExport,
  thinkspanHome,
  type Destination,
} from '@thinkspan/exporter';
import { messageOf } from '@thinkspan/helpers';
import { agentNamed } from '@thinkspan/agents';
import { SessionExporter } from '@thinkspan/records/export';
import type { ReadTimes } from '@thinkspan/records';
import { PendingSessions, SkippedLines, type PendingSession } from './pending.js';

/** Exports one session for a hook, a step at a time, and leaves notes of what went wrong for `doctor`. */
export class SessionCourier {
  /** Whether the session has work that is not exported yet. */
  isBusy = true;
  failure: string | undefined;

  readonly #env: Environment;
  readonly #home: string;
  readonly #destination: Destination;
  readonly #problems = new Set<string>();
  #reportedProblems = 0;
  #exporter: SessionExporter | undefined;

  constructor(env: Environment) {
    this.#env = env;
    this.#home = thinkspanHome(env);
    this.#destination = readDestination(env);
  }

  async step(session: PendingSession, times: ReadTimes): Promise<void> {
    const { path, agent } = session;
    const pending = new PendingSessions(this.#home, this.#destination);
    try {
      const exporter = (this.#exporter ??= this.#open());
      const files = agentNamed(agent).store.sessionOf(path);
      await exporter.export(files, times);
      await exporter.flush();
      this.isBusy = exporter.isBusy(files.path);
    } catch (error) {
      this.failure = messageOf(error);
      // The reader is past the spans that were not sent, so the next step starts again.
      this.#exporter = undefined;
    }
    const [first] = this.#problems;
    if (first !== undefined && this.#problems.size > this.#reportedProblems)
      new SkippedLines(this.#home, this.#destination).put({ path, agent, count: this.#problems.size, first });
    this.#reportedProblems = this.#problems.size;

    const latest = pending.get(path) ?? session;
    if (this.failure === undefined && this.#exporter?.running === 0) pending.delete(session);
    else if (this.failure !== latest.failure) pending.put({ ...latest, failure: this.failure });
  }

  #open(): SessionExporter {
    this.failure = undefined;
    const target = new BackendTarget(this.#destination, this.#home, {
      skipPartlyTaken: true,
      onRefusal: (reason) => (this.failure = reason),
    });
    return new SessionExporter(new SpanExport(target), {
      settings: readSettings(this.#env),
      onProblem: ({ path, line, reason }) =>
        this.#problems.add(`${path}${line ? `:${String(line)}` : ''}: ${reason}`),
    });
  }
}

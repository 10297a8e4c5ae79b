import type { Agent } from '@thinkspan/agents';
import { readSettings, type Environment } from '@thinkspan/core';
import { exportStateFolder, HookJournal, SpanExport, type Target } from '@thinkspan/exporter';
import { messageOf } from '@thinkspan/helpers';
import type { ReadTimes } from '@thinkspan/records';
import { SessionExporter } from '@thinkspan/records/export';
import { PendingSessions, type PendingSession } from './pending.js';

/** One agent's hook, with the variables that it runs with. */
export interface Hook {
  agent: Agent;
  home: string;
  env: Environment;
  journal: HookJournal;
  pending: PendingSessions;
}

export function openHook(agent: Agent, home: string, env: Environment): Hook {
  const journal = new HookJournal(home, env);
  return {
    agent,
    home,
    env,
    journal,
    pending: new PendingSessions(exportStateFolder(home, journal.destination)),
  };
}

export function openExporter(
  { env, journal }: Hook,
  {
    resource,
    recording,
    target = journal,
    since,
  }: Partial<PendingSession> & { target?: Target; since?: number },
): SessionExporter {
  journal.endSegment();
  // OpenTelemetry reads the resource from the environment.
  process.env.OTEL_RESOURCE_ATTRIBUTES = resource ?? env.OTEL_RESOURCE_ATTRIBUTES ?? '';
  process.env.OTEL_SERVICE_NAME = env.OTEL_SERVICE_NAME ?? '';
  // `doctor` reads the recent logs, and tells of broken lines itself.
  const onProblem = () => undefined;
  return new SessionExporter(new SpanExport(target), {
    settings: readSettings({ ...env, ...recording }),
    allAreOwn: true,
    filters: { since },
    onProblem,
  });
}

/** Writes one session's spans to the journal, a step at a time, and clears its note once they are all there. */
export class SessionWriter {
  /** Whether the session has work that is not in the journal yet. */
  isBusy = true;
  #exporter: SessionExporter | undefined;

  constructor(
    private readonly hook: Hook,
    private readonly session: PendingSession,
  ) {}

  async step(times: ReadTimes): Promise<void> {
    const { hook, session } = this;
    try {
      const exporter = (this.#exporter ??= openExporter(hook, session));
      const logs = hook.agent.store.sessionOf(session.path);
      await exporter.export(logs, times);
      await exporter.flush();
      this.isBusy = exporter.isBusy(logs.path);
      if (exporter.running === 0) hook.pending.delete(session);
    } catch (error) {
      // The reader is past the spans that were not written, so the next step starts again.
      this.#exporter = undefined;
      this.isBusy = false;
      hook.pending.put({ ...(hook.pending.get(session.path) ?? session), failure: messageOf(error) });
    }
  }

  /** For a session that is known to have done work: if it has no log, `doctor` should say so. */
  noteIfLost(): void {
    const { hook, session } = this;
    if (!hook.agent.store.sessionOf(session.path).hasMain) hook.pending.put({ ...session, isLost: true });
  }
}

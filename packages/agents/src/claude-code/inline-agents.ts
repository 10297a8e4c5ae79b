import type { Entry } from './entry.js';
import { AgentThread, type ClaudeSession } from './agent-thread.js';

/** Sorts out the subagents that older versions write into the main file, where their lines interleave. */
export class InlineAgents {
  readonly #main: AgentThread;
  readonly #session: ClaudeSession;
  /** Each thread by its agent's id, or by the uuids of its lines, which the next line names as parent. */
  readonly #byKey = new Map<string, AgentThread>();
  readonly #callOf = new Map<AgentThread, string | undefined>();

  constructor(main: AgentThread, session: ClaudeSession) {
    this.#main = main;
    this.#session = session;
  }

  get threads(): Iterable<AgentThread> {
    return this.#callOf.keys();
  }

  threadOf(entry: Entry): AgentThread {
    const key = entry.agentId ?? entry.uuid ?? '';
    const thread =
      this.#byKey.get(key) ??
      this.#byKey.get(entry.parentUuid ?? key) ??
      this.#threadAfterGap(entry) ??
      this.#start(entry, key);
    this.#byKey.set(key, thread);
    return thread;
  }

  /** Finishes the agents whose calls have been answered. */
  finishAnswered(): void {
    for (const [thread, callId] of this.#callOf) {
      if (callId === undefined || this.#main.isPending(callId)) continue;
      thread.finish();
      this.#callOf.delete(thread);
      for (const [key, owner] of this.#byKey) if (owner === thread) this.#byKey.delete(key);
    }
  }

  /** A broken line breaks the chain of parents. The agent that started last is the best guess. */
  #threadAfterGap({ agentId, parentUuid }: Entry): AgentThread | undefined {
    return agentId === undefined && parentUuid !== undefined ? [...this.threads].at(-1) : undefined;
  }

  #start({ event, parentCallId }: Entry, id: string): AgentThread {
    const { links } = this.#session;
    const callId =
      parentCallId ??
      links.guess(
        () => (event?.kind === 'prompt' ? event.text : undefined),
        (each) => this.#main.isPending(each),
      );
    const thread = new AgentThread(links.claim({ id }, callId), this.#session);
    this.#callOf.set(thread, callId);
    return thread;
  }
}

import type { Entry } from '../transcript/entry.js';
import { Lane, type Shared } from './lane.js';

/** Sorts out the subagents that older versions write into the main file, where their lines interleave. */
export class InlineAgents {
  readonly #main: Lane;
  readonly #shared: Shared;
  /** Each lane by its agent's id, or by the uuids of its lines, which the next line names as parent. */
  readonly #byKey = new Map<string, Lane>();
  readonly #callOf = new Map<Lane, string | undefined>();

  constructor(main: Lane, shared: Shared) {
    this.#main = main;
    this.#shared = shared;
  }

  get lanes(): Iterable<Lane> {
    return this.#callOf.keys();
  }

  laneOf(entry: Entry): Lane {
    const key = entry.agentId ?? entry.uuid ?? '';
    const lane =
      this.#byKey.get(key) ??
      this.#byKey.get(entry.parentUuid ?? key) ??
      this.#laneAfterGap(entry) ??
      this.#start(entry, key);
    this.#byKey.set(key, lane);
    return lane;
  }

  /** Finishes the agents whose calls have been answered. */
  finishAnswered(): void {
    for (const [lane, callId] of this.#callOf) {
      if (callId === undefined || this.#main.isPending(callId)) continue;
      lane.finish();
      this.#callOf.delete(lane);
      for (const [key, owner] of this.#byKey) if (owner === lane) this.#byKey.delete(key);
    }
  }

  /** A broken line breaks the chain of parents. The agent that started last is the best guess. */
  #laneAfterGap({ agentId, parentUuid }: Entry): Lane | undefined {
    return agentId === undefined && parentUuid !== undefined ? [...this.lanes].at(-1) : undefined;
  }

  #start({ event }: Entry, id: string): Lane {
    const { links } = this.#shared;
    const callId = links.guess(event?.kind === 'prompt' ? event.text : undefined, (each) =>
      this.#main.isPending(each),
    );
    const lane = new Lane(links.claim({ id }, callId), this.#shared);
    this.#callOf.set(lane, callId);
    return lane;
  }
}

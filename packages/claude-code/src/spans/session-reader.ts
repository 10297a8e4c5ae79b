import { win32 } from 'node:path';
import type { Settings, SpanRecord } from '@thinkspan/core';
import { IdSet, type OnProblem } from '@thinkspan/helpers';
import type { Entry } from '../transcript/entry.js';
import { readAgentFacts, type Session } from '../transcript/sessions.js';
import { TranscriptFile } from '../transcript/transcript-file.js';
import { AgentLinks } from './agent-links.js';
import { InlineAgents } from './inline-agents.js';
import { Lane, type Shared } from './lane.js';
import type { Agent } from './run.js';

/** A session with no line this recent is taken to be over, and its open calls to be unanswered. */
export const IDLE_MS = 30 * 60_000;

export interface ReadOptions {
  settings: Settings;
  onProblem: OnProblem;
  /** Leaves out the prompts made before this time, with all their work, so that no trace is cut in two. */
  since?: number;
  /** The sessions that are read too. What was copied from one of them is left to it. */
  sessionIds?: ReadonlySet<string>;
}

export interface Moment {
  now?: number;
  /** The session is known to have ended at this time. A later line means that it was resumed. */
  endedAt?: number;
}

interface Strand {
  file: TranscriptFile;
  lane: Lane;
  inline?: InlineAgents;
}

/** Reads a session's files into spans, and goes on from there at each further call. */
export class SessionReader {
  /** Whether more may come, as of the last read. */
  isRunning = false;

  readonly #options: ReadOptions;
  readonly #shared: Shared;
  readonly #strands = new Map<string, Strand>();
  readonly #ready: SpanRecord[] = [];

  constructor(options: ReadOptions) {
    const { settings, since = -Infinity } = options;
    this.#options = options;
    this.#shared = {
      settings,
      links: new AgentLinks(),
      seen: new IdSet(),
      project: undefined,
      emit: (run, span) => {
        if (span && run.promptedAt >= since) this.#ready.push(span);
      },
    };
  }

  get isBusy(): boolean {
    return (
      this.isRunning && [...this.#strands.values()].some(({ lane, file }) => lane.isBusy || file.isMidLine)
    );
  }

  *read(session: Session, { now = Date.now(), endedAt }: Moment = {}): Generator<SpanRecord, void> {
    const { links } = this.#shared;
    const waiting = new Map(
      session.agents.filter((path) => !this.#strands.has(path)).map((path) => [path, readAgentFacts(path)]),
    );
    for (const { callId } of waiting.values()) if (callId) links.namedCalls.add(callId);
    if (session.hasMain && !this.#strands.has(session.path)) this.#add(session.path);
    for (const strand of this.#strands.values()) yield* this.#readStrand(strand);

    const isRunning = (ended = endedAt ?? -Infinity) =>
      [...this.#strands.values()].some(({ file }) => {
        const lastAt = file.lastActivity();
        return Math.abs(now - lastAt) < IDLE_MS && lastAt > ended;
      });

    // An agent is read once its call is known, and an agent's own calls can start further ones.
    while (waiting.size > 0) {
      const linked = [...waiting].filter(([, facts]) => links.named(facts));
      if (linked.length === 0 && isRunning()) break;
      for (const [path, facts] of linked.length > 0 ? linked : [...waiting].slice(0, 1)) {
        waiting.delete(path);
        const callId = links.named(facts) ?? links.guess(firstPrompt(path));
        yield* this.#readStrand(this.#add(path, links.claim(facts, callId)));
      }
    }

    this.isRunning = isRunning();
    for (const { file, lane, inline } of this.#strands.values()) {
      for (const each of [...(inline?.lanes ?? []), lane]) {
        if (!this.isRunning) each.finish();
        else if (!file.isMidLine) each.settle(now);
      }
      if (!isRunning(-Infinity)) file.giveUpOnLine();
    }
    yield* this.#ready.splice(0);
  }

  #add(path: string, agent?: Agent): Strand {
    const lane = new Lane(agent ?? {}, this.#shared);
    const file = new TranscriptFile(path, this.#options.onProblem);
    const strand = { file, lane, inline: agent ? undefined : new InlineAgents(lane, this.#shared) };
    this.#strands.set(path, strand);
    return strand;
  }

  *#readStrand({ file, lane: own, inline }: Strand): Generator<SpanRecord, void> {
    for (const entry of file.read()) {
      const { event, cwd } = entry;
      if (cwd !== undefined) this.#shared.project ??= projectName(cwd);
      const lane = inline && entry.isSidechain ? inline.laneOf(entry) : own;
      if (!event) continue;
      if (!this.#isReadElsewhere(entry)) lane.read(entry, event);
      else if (event.kind === 'answer') lane.skip(entry, event);
      if (event.kind === 'results' && lane === own) inline?.finishAnswered();
      if (this.#ready.length > 0) yield* this.#ready.splice(0);
    }
  }

  #isReadElsewhere({ isCopy, sessionId = '', event }: Entry): boolean {
    return isCopy && event?.kind !== 'prompt' && this.#options.sessionIds?.has(sessionId) === true;
  }
}

function firstPrompt(path: string): string | undefined {
  for (const { event } of new TranscriptFile(path, () => undefined).read()) {
    if (event) return event.kind === 'prompt' ? event.text : undefined;
  }
  return undefined;
}

/** A home folder's name is the user's name. */
const HOME_FOLDER = /^(\/root|(\/mnt\/\w|\/var|\w:)?[\\/](home|Users)[\\/][^\\/]+)[\\/]?$/i;

/** The transcript can come from any platform, and Windows' rules split on both separators. */
function projectName(cwd: string): string {
  return HOME_FOLDER.test(cwd) ? '~' : win32.basename(cwd);
}

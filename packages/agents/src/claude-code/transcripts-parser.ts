import { IdSet, type JsonObject } from '@thinkspan/helpers';
import { modifiedAt } from '@thinkspan/helpers/files';
import { firstOf } from '../files/log-file.js';
import type { FileParser, SessionParser } from '../agent.js';
import { projectName } from '../engine/project.js';
import type { Actor, SessionContext } from '../engine/run.js';
import { AgentLinks } from './agent-links.js';
import { AgentThread, type ClaudeSession } from './agent-thread.js';
import { readEntry, type Entry } from './entry.js';
import { InlineAgents } from './inline-agents.js';
import { readAgentFacts, type AgentFacts } from './sessions.js';

export class ClaudeSessionParser implements SessionParser {
  readonly #session: ClaudeSession;
  readonly #expected = new Map<string, AgentFacts>();

  constructor(context: SessionContext) {
    this.#session = { context, links: new AgentLinks(), seen: new IdSet(), modes: new Map() };
  }

  expect(subagents: string[]): void {
    for (const path of subagents) {
      const facts = readAgentFacts(path);
      this.#expected.set(path, facts);
      if (facts.callId) this.#session.links.namedCalls.add(facts.callId);
    }
  }

  knowsCallOf(subagent: string): boolean {
    return this.#session.links.named(this.#expected.get(subagent) ?? { id: '' }) !== undefined;
  }

  openFile(path: string, isMain: boolean): FileParser {
    const { links } = this.#session;
    const facts = isMain ? undefined : this.#expected.get(path);
    const agent = facts && links.claim(facts, links.named(facts) ?? links.guess(() => firstPrompt(path)));
    return new TranscriptParser(path, agent, this.#session);
  }
}

class TranscriptParser implements FileParser {
  lastAt: number | undefined;

  readonly #path: string;
  readonly #context: SessionContext;
  readonly #own: AgentThread;
  readonly #inline: InlineAgents | undefined;
  #firstTime: number | undefined;

  constructor(path: string, agent: Actor | undefined, session: ClaudeSession) {
    this.#path = path;
    this.#context = session.context;
    this.#own = new AgentThread(agent ?? {}, session);
    this.#inline = agent ? undefined : new InlineAgents(this.#own, session);
  }

  get isBusy(): boolean {
    return this.#own.isBusy;
  }

  read(record: JsonObject): void {
    const entry = readEntry(record);
    const { event, cwd } = entry;
    this.lastAt = entry.at ?? this.lastAt;
    if (cwd !== undefined) this.#context.project ??= projectName(cwd);
    const thread = this.#inline && entry.isSidechain ? this.#inline.threadOf(entry) : this.#own;
    thread.permissionMode = entry.permissionMode ?? thread.permissionMode;
    if (!event) return;
    const at = this.lastAt ?? (this.#firstTime ??= firstTime(this.#path));
    if (!this.#isReadElsewhere(entry)) thread.read(entry, event, at);
    else if (event.kind === 'response') thread.skip(entry, event, at);
    if (event.kind === 'results' && thread === this.#own) this.#inline?.finishAnswered();
  }

  settle(now: number): void {
    for (const thread of this.#threads) thread.settle(now);
  }

  settleCalls(): void {
    for (const thread of this.#threads) thread.settleCalls();
  }

  finish(): void {
    for (const thread of this.#threads) thread.finish();
  }

  get #threads(): AgentThread[] {
    return [...(this.#inline?.threads ?? []), this.#own];
  }

  #isReadElsewhere({ isCopy, sessionId = '', event }: Entry): boolean {
    return isCopy && event?.kind !== 'prompt' && this.#context.sessionIds?.has(sessionId) === true;
  }
}

/** A message stream has a time on few of its lines, or on none. */
function firstTime(path: string): number {
  return firstOf(path, (record) => readEntry(record).at) ?? Math.round(modifiedAt(path) ?? Date.now());
}

function firstPrompt(path: string): string | undefined {
  const event = firstOf(path, (record) => readEntry(record).event);
  return event?.kind === 'prompt' ? event.text : undefined;
}

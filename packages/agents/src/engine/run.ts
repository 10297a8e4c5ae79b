import { hash } from 'node:crypto';
import {
  ATTR,
  SEMCONV,
  type Attributes,
  type LogPosition,
  type Settings,
  type SpanRecord,
  type Timing,
  type ToolTable,
} from '@thinkspan/core';
import type { Fetches } from './fetches.js';
import { repositoryUrl } from './repository-url.js';

/** What the files of one session share. */
export interface SessionContext {
  settings: Settings;
  format: { name: string; provider?: string; tools: ToolTable };
  project: string | undefined;
  /** Where the record that is being read ends. */
  position: LogPosition | undefined;
  fetches: Fetches;
  /** By thread id, those whose call has been read. */
  subagents: Map<string, Actor>;
  /** The sessions that are read too. A record that was copied from one of them is skipped here. */
  sessionIds?: Pick<ReadonlySet<string>, 'has'>;
  emit(span: SpanRecord): void;
}

/** Which session and version of the agent made a record. */
export interface Origin {
  sessionId?: string;
  version?: string;
  branch?: string;
  /** The repository's remote, as the log has it. */
  remote?: string;
  /** The record was copied into this log from that session's. */
  isCopy?: boolean;
}

/** The span that a subagent's work goes under. */
export interface Parent {
  traceId: string;
  spanId: string;
  sessionId?: string;
}

export interface Actor {
  id?: string;
  type?: string;
  parent?: Parent;
}

export interface SpanFacts extends Pick<SpanRecord, 'isIncompleteCopy' | 'line'> {
  /** An id from the log. The span's id is its digest, so that every export gives the same one. */
  key: string;
  /** The key of the span that this one goes under, if that is not its run's. */
  parentKey?: string;
  name: string;
  start: number;
  end: number;
  timing: Timing;
  origin: Origin;
  attributes: Attributes;
  failed?: boolean;
}

export function spanIdOf(key: string): string {
  return hash('sha256', key).slice(0, 16);
}

/** One agent's work on one prompt: an `invoke_agent` span, and the spans under it. */
export class Run {
  readonly traceId: string;
  readonly spanId: string;
  /** Background agents that have yet to report, which keep the run going past a final answer. */
  readonly awaitedAgents = new Set<string>();

  readonly #key: string;
  readonly #agent: Actor;
  readonly #context: SessionContext;
  readonly #content: Attributes | undefined;
  #start: number;
  #end: number;
  #firstChild: SpanFacts | undefined;
  #lastLine: LogPosition | undefined;
  #closed = false;

  constructor(key: string, start: number, agent: Actor, context: SessionContext, content?: Attributes) {
    this.#key = `run ${key}`;
    this.spanId = spanIdOf(this.#key);
    this.traceId = agent.parent?.traceId ?? hash('sha256', `trace ${key}`).slice(0, 32);
    this.#start = this.#end = start;
    this.#agent = agent;
    this.#context = context;
    this.#content = content;
  }

  /** Notes a line of the log, by default the one being read, as the last of this run so far. */
  extendTo(position = this.#context.position): void {
    this.#lastLine = position;
  }

  emit(child: SpanFacts): SpanRecord {
    const span = this.#span(child, child.parentKey ? spanIdOf(child.parentKey) : this.spanId);
    this.#firstChild ??= child;
    this.#start = Math.min(this.#start, span.start);
    this.#end = Math.max(this.#end, span.end);
    this.#context.emit(span);
    return span;
  }

  /**
   * Emits the run's own span, once, and only if it has children. It ends where the agent first stopped
   * working on the prompt, so that it is the same span however much has been added to the file since.
   */
  close(end = this.#end, lastLine = this.#lastLine): void {
    if (this.#closed || !this.#firstChild) return;
    this.#closed = true;
    const { origin, isIncompleteCopy } = this.#firstChild;
    const { id, parent, type = id ? 'subagent' : this.#context.format.name } = this.#agent;
    const attributes: Attributes = {
      [SEMCONV.OPERATION]: 'invoke_agent',
      [SEMCONV.AGENT_NAME]: type,
      [SEMCONV.AGENT_ID]: id,
      [SEMCONV.PROVIDER]: this.#firstChild.attributes[SEMCONV.PROVIDER],
      ...this.#content,
    };
    if (!parent && this.#context.settings.recordsIdentity) {
      attributes[SEMCONV.VCS_BRANCH] = origin.branch;
      attributes[SEMCONV.VCS_REPOSITORY] = repositoryUrl(origin.remote);
    }
    const facts: SpanFacts = {
      timing: 'inferred',
      key: this.#key,
      name: `invoke_agent ${type}`,
      start: this.#start,
      end,
      origin,
      attributes,
      isIncompleteCopy,
    };
    const span = this.#span(facts, parent?.spanId);
    // A copy names the session that it came from, whose log is another file.
    if (!origin.isCopy) span.logPosition = lastLine;
    this.#context.emit(span);
  }

  #span(
    { key, name, start, end, timing, origin, attributes, failed, isIncompleteCopy, line }: SpanFacts,
    parentSpanId?: string,
  ): SpanRecord {
    const { format, project } = this.#context;
    attributes[SEMCONV.PROVIDER] ??= format.provider;
    attributes[SEMCONV.CONVERSATION_ID] = attributes[SEMCONV.SESSION_ID] = origin.sessionId;
    attributes[ATTR.SOURCE] = format.name;
    // A clock can run backwards, and a span that was straightened out is not a measured one.
    attributes[ATTR.TIMING] = start <= end ? timing : 'inferred';
    attributes[ATTR.PROJECT] = project;
    attributes[ATTR.CLIENT_VERSION] = origin.version;
    return {
      traceId: this.traceId,
      spanId: spanIdOf(key),
      parentSpanId,
      name,
      start: Math.min(start, end),
      end,
      attributes,
      failed,
      isIncompleteCopy,
      line,
    };
  }
}

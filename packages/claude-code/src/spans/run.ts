import { hash } from 'node:crypto';
import { ATTR, SEMCONV, type Attributes, type SpanRecord, type Timing } from '@thinkspan/core';
import type { Entry } from '../transcript/entry.js';

/** The span that a subagent's work goes under. */
export interface Parent {
  traceId: string;
  spanId: string;
  /** When the user's prompt was made. */
  promptedAt: number;
}

export interface Agent {
  id?: string;
  type?: string;
  parent?: Parent;
}

export interface SpanFacts {
  /** An id from the transcript. The span's id is its digest, so that every export gives the same one. */
  key: string;
  name: string;
  start: number;
  end: number;
  timing: Timing;
  /** The line that says which session and version made the span. */
  origin: Entry;
  attributes: Attributes;
  failed?: boolean;
}

export function spanIdOf(key: string): string {
  return hash('sha256', key).slice(0, 16);
}

/** One agent's work on one prompt: an `invoke_agent` span, and the spans under it. */
export class Run {
  readonly traceId: string;
  readonly promptedAt: number;
  /** Background agents that have yet to report, which keep the run going past a final answer. */
  readonly awaitedAgents = new Set<string>();

  readonly #key: string;
  readonly #spanId: string;
  readonly #agent: Agent;
  readonly #project: string | undefined;
  readonly #content: Attributes | undefined;
  #start: number;
  #end: number;
  #origin: Entry | undefined;
  #closed = false;

  constructor(key: string, start: number, agent: Agent, project: string | undefined, content?: Attributes) {
    this.#key = `run ${key}`;
    this.#spanId = spanIdOf(this.#key);
    this.traceId = agent.parent?.traceId ?? hash('sha256', `trace ${key}`).slice(0, 32);
    this.promptedAt = agent.parent?.promptedAt ?? start;
    this.#start = this.#end = start;
    this.#agent = agent;
    this.#project = project;
    this.#content = content;
  }

  child(facts: SpanFacts): SpanRecord {
    const span = this.span(facts, this.#spanId);
    this.#origin ??= facts.origin;
    this.#start = Math.min(this.#start, span.start);
    this.#end = Math.max(this.#end, span.end);
    return span;
  }

  /**
   * The run's own span, once, and only if it has children. It ends where the work first came to
   * rest, so that it is the same span however much has been added to the file since.
   */
  close(end = this.#end): SpanRecord | undefined {
    if (this.#closed || !this.#origin) return undefined;
    this.#closed = true;
    const { id, parent, type = id ? 'subagent' : 'claude-code' } = this.#agent;
    const attributes = {
      [SEMCONV.OPERATION]: 'invoke_agent',
      [SEMCONV.AGENT_NAME]: type,
      [SEMCONV.AGENT_ID]: id,
      ...this.#content,
    };
    const name = `invoke_agent ${type}`;
    return this.span(
      { key: this.#key, name, start: this.#start, end, timing: 'inferred', origin: this.#origin, attributes },
      parent?.spanId,
    );
  }

  span(
    { key, name, start, end, timing, origin, attributes, failed }: SpanFacts,
    parentSpanId?: string,
  ): SpanRecord {
    attributes[SEMCONV.PROVIDER] = 'anthropic';
    attributes[SEMCONV.CONVERSATION_ID] = attributes[SEMCONV.SESSION_ID] = origin.sessionId;
    attributes[ATTR.SOURCE] = 'claude-code';
    // A clock can run backwards, and a span that was straightened out is not a measured one.
    attributes[ATTR.TIMING] = start <= end ? timing : 'inferred';
    attributes[ATTR.PROJECT] = this.#project;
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
    };
  }
}

import { hash } from 'node:crypto';
import { asObject, asString, type JsonObject } from '@thinkspan/helpers';
import type { AgentFacts } from '../transcript/sessions.js';
import { toolKey } from './facts.js';
import { spanIdOf, type Agent, type Run } from './run.js';

const AGENT_TOOLS = new Set<unknown>(['Task', 'Agent']);

interface Launch extends Agent {
  promptDigest: string;
}

/** Finds the tool call that started a subagent. Each version of Claude Code leaves a different trail. */
export class AgentLinks {
  /** Calls that a subagent's `.meta.json` names, which can be of any tool. */
  readonly namedCalls = new Set<string>();

  readonly #byCall = new Map<string, Launch>();
  readonly #callByAgent = new Map<string, string>();
  readonly #unclaimed = new Set<string>();

  /** Notes a `tool_use` block, if it can start an agent. */
  called({ id, name, input }: JsonObject, run: Run): void {
    if (typeof id !== 'string' || !(AGENT_TOOLS.has(name) || this.namedCalls.has(id))) return;
    this.#remember(id, run, asObject(input));
    this.#unclaimed.add(id);
  }

  /** Notes a result that names the agent that did the work. A resumed agent stays with its first call. */
  answered(callId: string, agentId: string, run: Run): void {
    if (!this.#byCall.has(callId)) this.#remember(callId, run, {});
    if (!this.#callByAgent.has(agentId)) this.#callByAgent.set(agentId, callId);
    this.#unclaimed.delete(callId);
  }

  /** The call that the transcript names for this agent. */
  named({ id, callId = this.#callByAgent.get(id) }: AgentFacts): string | undefined {
    return callId !== undefined && this.#byCall.has(callId) ? callId : undefined;
  }

  /** The oldest call with no agent yet that gave this prompt, or else that `mayBe` accepts. */
  guess(prompt: string | undefined, mayBe: (callId: string) => boolean = () => false): string | undefined {
    const calls = [...this.#unclaimed];
    const digest = prompt === undefined ? undefined : hash('sha256', prompt);
    return calls.find((id) => this.#byCall.get(id)?.promptDigest === digest) ?? calls.find(mayBe);
  }

  /** The agent as its spans show it. With no call, it gets a trace of its own. */
  claim({ id, type }: AgentFacts, callId = ''): Agent {
    this.#unclaimed.delete(callId);
    const launch = this.#byCall.get(callId);
    return { id, type: type ?? launch?.type, parent: launch?.parent };
  }

  #remember(callId: string, { traceId, promptedAt }: Run, input: JsonObject): void {
    this.#byCall.set(callId, {
      parent: { traceId, promptedAt, spanId: spanIdOf(toolKey(callId)) },
      type: asString(input.subagent_type),
      promptDigest: hash('sha256', asString(input.prompt) ?? ''),
    });
  }
}

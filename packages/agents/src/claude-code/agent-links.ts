import { hash } from 'node:crypto';
import type { ToolCall } from '@thinkspan/core';
import { asObject, asString } from '@thinkspan/helpers';
import { spanIdOf, type Actor, type Run } from '../engine/run.js';
import { canNameCall } from './ids.js';
import type { AgentFacts } from './sessions.js';

const AGENT_TOOLS = new Set<unknown>(['Task', 'Agent']);

interface AgentCall extends Actor {
  promptDigest: string;
}

/** Finds the tool call that started a subagent. Each version of Claude Code leaves a different trail. */
export class AgentLinks {
  /** Calls that a subagent's `.meta.json` names, which can be of any tool. */
  readonly namedCalls = new Set<string>();

  readonly #byCall = new Map<string, AgentCall>();
  readonly #unclaimed = new Set<string>();

  /** Notes a call, if it can start an agent. `key` is that of its span. */
  called({ id, name, input }: ToolCall, key: string, run: Run): void {
    if (id === undefined || !(AGENT_TOOLS.has(name) || this.namedCalls.has(id))) return;
    this.#byCall.set(id, launchOf(key, run, input));
    this.#unclaimed.add(id);
  }

  /** Notes a result that names the agent that did the work. A resumed agent stays with its first call. */
  answered({ id = '' }: ToolCall, key: string, agentId: string, run: Run): void {
    // The id may be used again, so the agent's own name stands for this call from here on.
    const callId = `agent ${agentId}`;
    if (!this.#byCall.has(id)) this.#byCall.set(id, launchOf(key, run, {}));
    if (!this.#byCall.has(callId)) this.#byCall.set(callId, this.#byCall.get(id) ?? launchOf(key, run, {}));
    this.#unclaimed.delete(id);
  }

  /** The call that the transcript names for this agent. */
  named({ id, callId }: AgentFacts): string | undefined {
    const names = callId !== undefined && canNameCall(callId) ? [callId] : [`agent ${id}`, callId];
    return names.find((name) => name !== undefined && this.#byCall.has(name));
  }

  /** The oldest call with no agent yet that gave this prompt, or else that `mayBe` accepts. */
  guess(
    readPrompt: () => string | undefined,
    mayBe: (callId: string) => boolean = () => false,
  ): string | undefined {
    const calls = [...this.#unclaimed];
    const prompt = calls.length > 0 ? readPrompt() : undefined;
    const digest = prompt === undefined ? undefined : hash('sha256', prompt);
    return calls.find((id) => this.#byCall.get(id)?.promptDigest === digest) ?? calls.find(mayBe);
  }

  /** The agent as its spans show it. With no call, it gets a trace of its own. */
  claim({ id, type }: AgentFacts, callId = ''): Actor {
    this.#unclaimed.delete(callId);
    const launch = this.#byCall.get(callId);
    return { id, type: type ?? launch?.type, parent: launch?.parent };
  }
}

function launchOf(key: string, { traceId }: Run, input: unknown): AgentCall {
  const { subagent_type: type, prompt } = asObject(input);
  return {
    parent: { traceId, spanId: spanIdOf(key) },
    type: asString(type),
    promptDigest: hash('sha256', asString(prompt) ?? ''),
  };
}

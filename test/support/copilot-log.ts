// Made-up logs of Copilot CLI.

import { randomUUID } from 'node:crypto';

export const item = (text = '') => ({
  type: 'reasoning',
  summary: text ? [{ type: 'summary_text', text }] : [],
  encrypted_content: 'c2VhbGVk',
});

export const request = (name = 'bash', input: unknown = { command: 'ls' }, more = {}) => ({
  toolCallId: randomUUID(),
  name,
  arguments: input,
  ...more,
});

export class Events {
  readonly id = randomUUID();
  readonly path = `session-state/${this.id}/events.jsonl`;
  records = [];
  /** The subagent that events are logged for. */
  agentId;

  constructor(public now = Date.parse('2026-03-02T10:00:00Z')) {
    this.add('session.start', {
      sessionId: this.id,
      copilotVersion: '1.0.102',
      startTime: new Date(now).toISOString(),
      selectedModel: 'gpt-5.6',
      reasoningEffort: 'low',
      context: { cwd: '/srv/shop' },
    });
  }

  get text() {
    return this.records.map((record) => `${JSON.stringify(record)}\n`).join('');
  }

  add(type, data = {}) {
    const timestamp = new Date((this.now += 100)).toISOString();
    this.records.push({ type, data, agentId: this.agentId, id: randomUUID(), timestamp });
    return this;
  }

  prompt(content = 'Begin.', more = {}) {
    return this.add('user.message', { content, ...more });
  }

  /** A response in one message for each part, up to the start of its calls. `usage: null` is an older log's. */
  ask({ blocks = [], calls = [], usage = {}, parts = [{ reasoningBlocks: { blocks } }], ...more } = {}) {
    const apiCallId = randomUUID();
    this.add('assistant.turn_start');
    const counts = { inputTokens: 100, outputTokens: 20, providerType: 'openai', reasoningEffort: 'high' };
    if (usage) this.add('session.usage_record', { usage: { apiCallId, ...counts, ...usage } });
    for (const part of parts) {
      const toolRequests = part === parts.at(-1) ? calls : [];
      this.add('assistant.message', { apiCallId, model: 'gpt-5.6', toolRequests, ...part, ...more });
    }
    for (const { toolCallId } of calls) this.add('tool.execution_start', { toolCallId });
    return this;
  }

  result({ toolCallId }, more = {}) {
    return this.add('tool.execution_complete', { toolCallId, success: true, ...more });
  }

  turn({ result = {}, ...response } = {}) {
    this.ask(response);
    for (const call of response.calls ?? []) this.result(call, result);
    return this.add('assistant.turn_end');
  }

  /** Starts a subagent, whose events `work` adds. */
  delegate(work, { inBackground = false } = {}) {
    const [call, above] = [request('task', {}), this.agentId];
    this.ask({ calls: [call] });
    if (inBackground) this.result(call);
    this.agentId = randomUUID();
    this.add('subagent.started', { toolCallId: call.toolCallId, agentName: 'explore' });
    work(this.prompt('Look.', { source: `agent-${this.id}` }));
    this.add('subagent.completed', { toolCallId: call.toolCallId }).agentId = above;
    return (inBackground ? this : this.result(call)).add('assistant.turn_end');
  }

  fork() {
    const fork = new Events(this.now + 1000);
    fork.records.push(...this.records.slice(1));
    return fork;
  }
}

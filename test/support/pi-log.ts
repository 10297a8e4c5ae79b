// Made-up logs of pi.

import { randomUUID } from 'node:crypto';

export const thinking = (text, thinkingSignature = undefined, more = {}) => ({
  type: 'thinking',
  thinking: text,
  thinkingSignature:
    typeof thinkingSignature === 'object' ? JSON.stringify(thinkingSignature) : thinkingSignature,
  ...more,
});

/** A reasoning item of the Responses API, as pi keeps it. */
export const item = (text = '', more = {}) =>
  thinking(text, {
    type: 'reasoning',
    summary: text ? [{ type: 'summary_text', text }] : [],
    encrypted_content: 'c2VhbGVk',
    ...more,
  });

export const text = (words = 'Done.', more = {}) => ({ type: 'text', text: words, ...more });

export const toolCall = (name = 'bash', input: unknown = { command: 'ls' }, more = {}) => ({
  type: 'toolCall',
  id: `call_${randomUUID()}|fc_1`,
  name,
  arguments: input,
  ...more,
});

export const bash = (command) => toolCall('bash', { command });

/** The fields of a result whose tool made these calls. */
export const nested = (calls, complete = true) => ({
  nestedCalls: { calls: calls.map((call) => ({ status: 'ok', durationMs: 5, ...call })), complete },
});

export const NO_USAGE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export class Entries {
  readonly id = randomUUID();
  readonly path = `sessions/--srv-shop--/2026-03-02T10-00-00-000Z_${this.id}.jsonl`;
  records = [];

  constructor(
    public now = Date.parse('2026-03-02T10:00:00Z'),
    header = {},
  ) {
    const timestamp = new Date(now).toISOString();
    this.records.push({ type: 'session', version: 3, id: this.id, timestamp, cwd: '/srv/shop', ...header });
  }

  get text() {
    return this.records.map((record) => `${JSON.stringify(record)}\n`).join('');
  }

  add(type, fields = {}) {
    const parentId = this.records.length > 1 ? this.records.at(-1).id : null;
    const timestamp = new Date((this.now += 100)).toISOString();
    this.records.push({ type, id: randomUUID().slice(0, 8), parentId, timestamp, ...fields });
    return this;
  }

  message(role, fields = {}) {
    return this.add('message', { message: { role, timestamp: this.now + 10, ...fields } });
  }

  prompt(words = 'Begin.') {
    return this.message('user', { content: [text(words)] });
  }

  /** A response, without its calls' results. */
  ask(content = [text()], more = {}) {
    return this.message('assistant', {
      content,
      api: 'openai-responses',
      provider: 'openai-codex',
      model: 'gpt-5.6',
      usage: { input: 70, output: 20, cacheRead: 25, cacheWrite: 5 },
      stopReason: content.some(({ type }) => type === 'toolCall') ? 'toolUse' : 'stop',
      responseId: `resp_${randomUUID()}`,
      ...more,
    });
  }

  result({ id, name }, more = {}) {
    const fields = { toolCallId: id, toolName: name, content: [text('Output.')], isError: false };
    return this.message('toolResult', { ...fields, ...more });
  }

  turn(content = [text()], { result = {}, ...more } = {}) {
    this.ask(content, more);
    for (const call of content.filter(({ type }) => type === 'toolCall')) this.result(call, result);
    return this;
  }

  /** A request that got no response. */
  fail(errorMessage = 'Connection error.', stopReason = 'error') {
    return this.ask([], { stopReason, errorMessage, responseId: undefined, usage: NO_USAGE });
  }

  fork() {
    const fork = new Entries(this.now + 1000, { parentSession: this.path });
    fork.records.push(...this.records.slice(1));
    return fork;
  }
}

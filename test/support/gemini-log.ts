import { randomUUID } from 'node:crypto';
import { newId } from '../../examples/scripted-api.js';
import { LONG_AGO, toLines } from './transcripts.js';

/** A call as it ends. With no `status`, it never does. */
export const toolCall = (
  name = 'run_shell_command',
  { error = undefined, ...fields } = { status: 'success' },
) => ({
  id: newId(name),
  name,
  args: {},
  result: [{ functionResponse: { name, response: error ? { error } : { output: 'Fine.' } } }],
  ...fields,
});

/** Writes lines as Gemini CLI does, one second apart. */
export class Chat {
  id = randomUUID();

  constructor({ start = LONG_AGO, parent = undefined } = {}) {
    this.now = start;
    const startTime = new Date(start).toISOString();
    const name = parent
      ? `${parent.id}/${this.id}`
      : `session-${startTime.slice(0, 16).replace(':', '-')}-${this.id.slice(0, 8)}`;
    this.path = `tmp/shop/chats/${name}.jsonl`;
    this.records = [
      { sessionId: this.id, projectHash: 'abc', startTime, kind: parent ? 'subagent' : 'main' },
    ];
  }

  #tick() {
    return new Date((this.now += 1000)).toISOString();
  }

  add(type, content, fields = {}) {
    const timestamp = this.#tick();
    this.records.push(
      { id: randomUUID(), timestamp, type, content, ...fields },
      { $set: { lastUpdated: timestamp } },
    );
    return this;
  }

  prompt(text = 'Go on.') {
    return this.add('user', [{ text }]);
  }

  /** One response, which is written again as its calls are scheduled, and as each ends. */
  turn({
    thought = undefined,
    billed = thought ? 40 : 0,
    calls = [],
    text = calls.length > 0 ? '' : 'Done.',
    ...fields
  } = {}) {
    this.add('gemini', text, {
      thoughts: thought ? [{ subject: 'Planning', description: thought }] : [],
      tokens: { input: 100, cached: 20, tool: 3, output: 20, thoughts: billed },
      model: 'gemini-3.1-pro-preview',
      ...fields,
    });
    if (calls.length === 0) return this;
    const message = this.records.at(-2);
    let toolCalls = calls.map(({ id, name, args }) => ({ id, name, args, status: 'scheduled' }));
    this.records.push({ ...message, toolCalls });
    const ended = calls.filter(({ status }) => status);
    for (const call of ended) {
      toolCalls = toolCalls.with(calls.indexOf(call), { ...call, timestamp: this.#tick() });
      this.records.push({ ...message, toolCalls });
    }
    return ended.length > 0
      ? this.add(
          'user',
          ended.flatMap(({ result }) => result),
        )
      : this;
  }

  /** A prompt, a turn that calls a tool, and a final answer: four spans. */
  exchange(thought = undefined) {
    return this.prompt()
      .turn({ thought, billed: 40, calls: [toolCall()] })
      .turn();
  }

  /** A turn that starts a subagent. Returns the subagent's log, which is empty. */
  spawn() {
    const child = new Chat({ start: this.now + 1000, parent: this });
    this.turn({
      calls: [
        toolCall('invoke_agent', { status: 'success', agentId: child.id, args: { agent_name: 'helper' } }),
      ],
    });
    return child;
  }

  /** The last form of each message. */
  get messages() {
    return [...new Map(this.records.filter(({ id }) => id).map((message) => [message.id, message])).values()];
  }

  get text() {
    return toLines(this.records);
  }

  /** The same chat as the one `.json` file that older versions rewrite. */
  get document() {
    return JSON.stringify({ ...this.records[0], messages: this.messages }, null, 2);
  }
}

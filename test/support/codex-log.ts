import { randomUUID } from 'node:crypto';
import { newId } from '../../examples/scripted-api.js';
import { LONG_AGO, toLines } from './transcripts.js';

/** Where each version puts the usage of a response. */
export const USAGE_ORDERS = {
  '0.45.0': ['count', 'items', 'results'],
  '0.104.0': ['items', 'count', 'results'],
  '0.140.0': ['items', 'results', 'count'],
  '0.177.3': ['items', 'record', 'results', 'count'],
};

const uuidV7 = (at) =>
  at.toString(16).padStart(12, '0').replace(/^.{8}/, '$&-') + `-7${randomUUID().slice(15)}`;

export const reasoning = (summary = '', fields = {}) => ({
  type: 'reasoning',
  summary: summary ? [{ type: 'summary_text', text: summary }] : [],
  encrypted_content: newId('blob'),
  ...fields,
});
export const answer = (text = 'Done.') => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text }],
});
export const call = (name = 'shell') => ({
  type: 'function_call',
  name,
  call_id: newId('call'),
  arguments: '{}',
});

/** Writes lines as a version of Codex does, one second apart. */
export class Rollout {
  records = [];
  #total = 0;

  constructor({ start = LONG_AGO, version = '0.177.3', ...meta } = {}) {
    this.now = start;
    this.id = uuidV7(start);
    this.version = version;
    const time = new Date(start).toISOString();
    this.path = `sessions/${time.slice(0, 10).replaceAll('-', '/')}/rollout-${time.slice(0, 19).replaceAll(':', '-')}-${this.id}.jsonl`;
    this.add('session_meta', { id: this.id, cli_version: version, cwd: '/home/someone/shop', ...meta });
  }

  add(type, payload) {
    const timestamp = new Date((this.now += 1000)).toISOString();
    this.records.push({ timestamp, ordinal: this.records.length, type, payload });
    return this;
  }

  event(type, fields = {}) {
    return this.add('event_msg', { type, ...fields });
  }

  items(...items) {
    for (const item of items) this.add('response_item', item);
    return this;
  }

  /** The oldest versions do not mark where the work on a prompt begins and ends. */
  get #marksTasks() {
    return this.version !== '0.45.0';
  }

  prompt(text = 'Go on.') {
    const user = (words) => ({
      type: 'message',
      role: 'user',
      content: [{ type: 'input_text', text: words }],
    });
    if (this.#marksTasks) this.event('task_started', { turn_id: uuidV7(this.now) });
    return this.items(user('<environment_context></environment_context>'), user(text)).add('turn_context', {
      model: 'gpt-6',
      summary: 'auto',
    });
  }

  complete(fields = {}) {
    return this.#marksTasks ? this.event('task_complete', fields) : this;
  }

  result({ call_id }, output = 'Process exited with code 0') {
    return this.items({ type: 'function_call_output', call_id, output });
  }

  /** One response. `onCall` writes what follows each of its calls. */
  turn(
    items,
    {
      tokens = items.some(({ type }) => type === 'reasoning') ? 40 : 0,
      onCall = (each) => this.result(each),
    } = {},
  ) {
    const usage = {
      input_tokens: 100,
      cached_input_tokens: 20,
      output_tokens: 20 + tokens,
      reasoning_output_tokens: tokens,
    };
    const info = { total_token_usage: { input_tokens: (this.#total += 100) }, last_token_usage: usage };
    const steps = {
      items: () => this.items(...items),
      results: () => items.filter((item) => item.call_id).forEach((item) => onCall(item)),
      count: () => this.event('token_count', { info }),
      record: () => this.add('token_usage_record', { response_id: newId('resp'), usage }),
    };
    for (const step of USAGE_ORDERS[this.version]) steps[step]();
    return this;
  }

  /** Writes the last `token_count` again, as Codex does when its rate limits change. */
  repeatCount() {
    return this.event(
      'token_count',
      this.records.findLast(({ payload }) => payload.info)?.payload ?? { info: null },
    );
  }

  /** A prompt, a turn that calls a tool, and a final answer: four spans. */
  exchange(summary = '') {
    return this.prompt()
      .turn([reasoning(summary), call()])
      .turn([answer()])
      .complete();
  }

  /** A turn that starts a subagent. Returns the subagent's log, which is empty. */
  spawn(meta = {}) {
    let child;
    const onCall = (spawning) => {
      child = new Rollout({ start: this.now, version: this.version, parent_thread_id: this.id, ...meta });
      const item = { type: 'SubAgentActivity', id: spawning.call_id, agent_thread_id: child.id };
      if (this.version === '0.177.3') this.event('item_completed', { item });
      else this.event('collab_agent_spawn_end', { call_id: spawning.call_id, new_thread_id: child.id });
      this.result(spawning, '{}');
    };
    this.turn([call('spawn_agent')], { onCall });
    return child;
  }

  /** Copies another log's records under new times, as a fork or a subagent can. */
  replay(parent, count = parent.records.length) {
    for (const { type, payload } of parent.records.slice(0, count)) this.add(type, payload);
    this.#total = parent.#total;
    return this;
  }

  get text() {
    return toLines(this.records);
  }
}

/** One zstd frame that stores its bytes as they are, since Node.js 20 cannot compress to zstd. */
export function zstdFrame(text, blockBytes = 1000) {
  const bytes = Buffer.from(text);
  const pieces = [Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38])];
  for (let at = 0; at < bytes.length; at += blockBytes) {
    const [header, block] = [Buffer.alloc(3), bytes.subarray(at, at + blockBytes)];
    header.writeUIntLE(block.length * 8 + Number(at + blockBytes >= bytes.length), 0, 3);
    pieces.push(header, block);
  }
  return Buffer.concat(pieces);
}

// Makes logs in the format of today's Codex, with the prompts, turns and sizes of the transcripts.

import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { CODE, Filler, LISTING, PROSE, SIGNATURES } from './filler.js';

const USAGE = {
  input_tokens: 60_905,
  cached_input_tokens: 60_000,
  output_tokens: 300,
  reasoning_output_tokens: 120,
  total_tokens: 61_205,
};

class Writer {
  turns = 0;
  readonly #filler = new Filler();
  #ordinal = 0;
  #turnsBefore = 0;
  #now: number;

  constructor(start: number) {
    this.#now = start;
  }

  /** Writes one session of about this size. */
  session(home: string, bytes: number): void {
    const [id, time] = [this.#filler.id(), new Date(this.#now).toISOString()];
    const folder = join(home, 'sessions', ...time.slice(0, 10).split('-'));
    const path = join(folder, `rollout-${time.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`);
    mkdirSync(folder, { recursive: true });
    this.#ordinal = 0;
    this.#turnsBefore = this.turns;
    const meta = {
      id,
      cwd: '/srv/shop',
      cli_version: '0.177.3',
      base_instructions: { text: PROSE.slice(0, 20_000) },
    };
    appendFileSync(path, this.#line('session_meta', meta));
    for (let written = 0; written < bytes;) {
      const lines = this.#prompt(id).join('');
      appendFileSync(path, lines);
      written += Buffer.byteLength(lines);
    }
  }

  #prompt(threadId: string): string[] {
    const filler = this.#filler;
    const ids = { thread_id: threadId, turn_id: filler.id() };
    const event = (type: string, fields = {}) => this.#line('event_msg', { type, ...ids, ...fields });
    const item = (fields: object) => this.#line('response_item', fields);
    // Codex writes most things twice: as an event, and as an item.
    const message = (role: string, type: string, text: string) => [
      event('item_completed', {
        item: { type: role === 'user' ? 'UserMessage' : 'AgentMessage', content: [{ text }] },
      }),
      item({ type: 'message', role, content: [{ type, text }] }),
    ];
    const lines = [
      event('task_started'),
      this.#line('turn_context', { ...ids, cwd: '/srv/shop', model: 'gpt-6.3-astra' }),
      ...message('user', 'input_text', filler.text(PROSE, 200)),
    ];
    for (let left = 8; left >= 0; left--) {
      const [id, callId] = [filler.id(), `call_${filler.id()}`];
      const summary = this.turns++ % 4 ? [] : [{ type: 'summary_text', text: filler.text(PROSE, 400) }];
      lines.push(
        event('item_completed', {
          item: { type: 'Reasoning', id, summary_text: summary.map(({ text }) => text) },
        }),
        item({
          type: 'reasoning',
          id,
          summary,
          encrypted_content: id + SIGNATURES.slice(0, filler.size(1000)),
        }),
        ...(left
          ? [item({ type: 'custom_tool_call', call_id: callId, name: 'exec', input: filler.text(CODE, 300) })]
          : message('assistant', 'output_text', filler.text(PROSE, 600))),
        this.#line('token_usage_record', { ...ids, response_id: `resp_${id}`, usage: USAGE }),
      );
      if (left) {
        const output = filler.text(left % 4 ? CODE : LISTING, 1500);
        lines.push(
          event('item_completed', {
            item: { type: 'CommandExecution', id: `exec-${id}`, aggregated_output: output },
          }),
          item({
            type: 'custom_tool_call_output',
            call_id: callId,
            output: `Script completed\nOutput:\n${output}`,
          }),
        );
      }
      const turns = this.turns - this.#turnsBefore;
      const total = Object.fromEntries(Object.entries(USAGE).map(([name, count]) => [name, count * turns]));
      lines.push(event('token_count', { info: { total_token_usage: total, last_token_usage: USAGE } }));
    }
    return [...lines, event('task_complete')];
  }

  #line(type: string, payload: object): string {
    const timestamp = new Date(this.#now++).toISOString();
    return `${JSON.stringify({ timestamp, ordinal: this.#ordinal++, type, payload })}\n`;
  }
}

/** Fills a Codex home with lines a millisecond apart, and returns how many turns it holds. */
export function writeRollouts(
  home: string,
  megabytes: number,
  sessionMegabytes = 2.5,
  start = Date.parse('2026-01-01T00:00:00Z'),
): number {
  const writer = new Writer(start);
  for (let index = 0; index < megabytes / sessionMegabytes; index++)
    writer.session(home, sessionMegabytes * 1e6);
  return writer.turns;
}

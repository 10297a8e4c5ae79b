// Makes transcripts in today's format, the same for the same arguments. docs/benchmarks.md describes the mix.

import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CODE, Filler, LISTING, PROSE, SIGNATURES } from './filler.js';

const TOOLS = ['Read', 'Bash', 'Edit', 'Grep'];
const BYTES_A_CALL = 8000;

class Writer {
  turns = 0;
  readonly #filler = new Filler();
  #sessionId = '';
  #now = Date.parse('2026-01-01T00:00:00Z');

  /** Writes one session of about this size, or a subagent of the session before. */
  session(folder: string, bytes: number, isSidechain = false): void {
    const id = this.#filler.id();
    if (!isSidechain) this.#sessionId = id;
    const path = join(folder, isSidechain ? `${this.#sessionId}/subagents/agent-${id}.jsonl` : `${id}.jsonl`);
    mkdirSync(dirname(path), { recursive: true });
    for (let written = 0; written < bytes;) {
      const calls = Math.min(8, Math.floor(bytes / BYTES_A_CALL));
      const lines = this.#prompt(this.#sessionId, calls, isSidechain).join('');
      appendFileSync(path, lines);
      written += Buffer.byteLength(lines);
    }
  }

  #prompt(sessionId: string, calls: number, isSidechain: boolean): string[] {
    let parentUuid: string | null = null;
    const line = (fields: object) => {
      const [uuid, timestamp] = [this.#filler.id(), new Date((this.#now += 2000)).toISOString()];
      const record = {
        parentUuid,
        isSidechain,
        ...fields,
        uuid,
        timestamp,
        userType: 'external',
        cwd: '/srv/shop',
        sessionId,
        version: '2.1.358',
        gitBranch: 'main',
      };
      parentUuid = uuid;
      return `${JSON.stringify(record)}\n`;
    };
    const lines = [line({ type: 'user', message: { role: 'user', content: this.#filler.text(PROSE, 200) } })];
    for (let left = calls; left >= 0; left--) {
      const [id, callId] = [`msg_${this.#filler.id()}`, `toolu_${this.#filler.id()}`];
      const tool = TOOLS[left % TOOLS.length];
      const thinking = {
        type: 'thinking',
        thinking: this.turns++ % 4 ? '' : this.#filler.text(PROSE, 400),
        signature: id + SIGNATURES.slice(0, this.#filler.size(1000)),
      };
      const action = left
        ? { type: 'tool_use', id: callId, name: tool, input: { text: this.#filler.text(CODE, 300) } }
        : { type: 'text', text: this.#filler.text(PROSE, 600) };
      const usage = {
        input_tokens: 5,
        cache_creation_input_tokens: 900,
        cache_read_input_tokens: 60_000,
        output_tokens: 300,
        output_tokens_details: { thinking_tokens: 120 },
        service_tier: 'standard',
        cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: 900 },
      };
      for (const block of [thinking, action]) {
        const message = {
          id,
          type: 'message',
          role: 'assistant',
          model: 'claude-opus-5-6',
          content: [block],
          stop_reason: left ? 'tool_use' : 'end_turn',
          stop_sequence: null,
          usage,
        };
        lines.push(line({ message, requestId: `req_${id}`, type: 'assistant' }));
      }
      if (!left) break;
      const output = this.#filler.text(tool === 'Read' ? LISTING : CODE, 1500);
      const message = {
        role: 'user',
        content: [{ tool_use_id: callId, type: 'tool_result', content: output }],
      };
      lines.push(
        line({ type: 'user', message, toolUseResult: { stdout: output, stderr: '', interrupted: false } }),
      );
    }
    return lines;
  }
}

/** Fills a Claude Code config folder, and returns how many turns it holds. */
export function writeTranscripts(config: string, megabytes: number, sessionMegabytes = 2.5): number {
  const writer = new Writer();
  for (let index = 0; index < megabytes / sessionMegabytes; index++) {
    writer.session(join(config, 'projects', `project-${String(index % 10)}`), sessionMegabytes * 1e6);
  }
  return writer.turns;
}

/** As real folders are: most files are small, half are subagents', and a few hold most of the bytes. */
export function writeSmallTranscripts(config: string, files: number): number {
  const [writer, sizes] = [new Writer(), new Filler()];
  for (let index = 0; index < files; index++) {
    const project = join(config, 'projects', `project-${String(Math.floor(index / 40))}`);
    writer.session(project, sizes.size(125) ** 2, index % 2 === 1);
  }
  return writer.turns;
}

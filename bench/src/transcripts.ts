// Makes transcripts in today's format, the same for the same arguments. docs/benchmarks.md describes the mix.

import { hash } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';

const TOOLS = ['Read', 'Bash', 'Edit', 'Grep'];
const repeated = (make: (line: string) => string) =>
  Array.from({ length: 4000 }, (_, line) => make(String(line))).join('');
const CODE = repeated((line) => `  const name${line} = await load("items/${line}", { retries: 3 });\n`);
// Text outside ASCII costs several times as much to decode, so the mix has its share.
const LISTING = repeated(
  (line) => `${line.padStart(6)}→  const name${line} = await load("items/${line}");\n`,
);
const PROSE = repeated(
  (line) => `Step ${line} reads the items — and then checks that each of them is there.\n`,
);
const SIGNATURES = Array.from({ length: 200 }, (_, index) =>
  hash('sha512', String(index), 'base64').slice(0, 84),
).join('');

class Writer {
  turns = 0;
  #count = 0;
  #seed = 1;
  #now = Date.parse('2026-01-01T00:00:00Z');

  /** Writes one session of about this size. */
  session(folder: string, bytes: number): void {
    const sessionId = this.#id();
    mkdirSync(folder, { recursive: true });
    for (let written = 0; written < bytes;) {
      const lines = this.#prompt(sessionId).join('');
      appendFileSync(join(folder, `${sessionId}.jsonl`), lines);
      written += Buffer.byteLength(lines);
    }
  }

  #prompt(sessionId: string): string[] {
    let parentUuid: string | null = null;
    const line = (fields: object) => {
      const [uuid, timestamp] = [this.#id(), new Date((this.#now += 2000)).toISOString()];
      const record = {
        parentUuid,
        isSidechain: false,
        ...fields,
        uuid,
        timestamp,
        userType: 'external',
        cwd: '/work/shop',
        sessionId,
        version: '2.1.358',
        gitBranch: 'main',
      };
      parentUuid = uuid;
      return `${JSON.stringify(record)}\n`;
    };
    const lines = [line({ type: 'user', message: { role: 'user', content: this.#text(PROSE, 200) } })];
    for (let left = 8; left >= 0; left--) {
      const [id, callId] = [`msg_${this.#id()}`, `toolu_${this.#id()}`];
      const tool = TOOLS[left % TOOLS.length];
      const thinking = {
        type: 'thinking',
        thinking: this.turns++ % 4 ? '' : this.#text(PROSE, 400),
        signature: id + SIGNATURES.slice(0, this.#size(1000)),
      };
      const action = left
        ? { type: 'tool_use', id: callId, name: tool, input: { text: this.#text(CODE, 300) } }
        : { type: 'text', text: this.#text(PROSE, 600) };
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
      const output = this.#text(tool === 'Read' ? LISTING : CODE, 1500);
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

  #id(): string {
    return hash('md5', String(this.#count++)).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  }

  /** Half are below `median`, and a few are thirty times that. */
  #size(median: number): number {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    const share = 0.001 + (0.998 * this.#seed) / 2_147_483_647;
    return Math.round(median * Math.sqrt(share / (1 - share)));
  }

  #text(source: string, median: number): string {
    return source.slice(0, this.#size(median));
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
